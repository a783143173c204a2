"""Each lesson's claims against what the product computes, and the way through the lessons."""

import re
from urllib.parse import quote

import holoviews as hv
import panel as pn
import pytest

import pdeid
from pdeid.ui.lessons.course import LESSONS, SLIDERS, holds
from pdeid.ui.lessons.readings import READERS
from pdeid.ui.lessons.state import STEPS, LessonsState
from pdeid.ui.lessons.view import VIEWS
from pdeid.ui.lessons.words import UNUSUAL, outcome
from pdeid.ui.parts import Card
from pdeid.ui.playground.typed.presets import preset_for


def figures_beside(state):
    """The text of the cards that a step shows, with the numbers written in their plots."""
    view = VIEWS[state.current.tab](state.stage, only=[])
    if state.current.tab == "playground":
        view.show_panels(state.current.panels)
    texts = []
    for card in (card for card in view.__panel__().select(Card) if card.visible):
        texts += [card.note, *(re.sub("<.*?>", " ", pane.object) for pane in card.select(pn.pane.HTML))]
        for pane in card.select(pn.pane.HoloViews):
            texts += [" ".join(labels["text"]) for labels in pane.object[()].traverse(specs=hv.Labels)]
    return " ".join(texts)


@pytest.mark.parametrize(("lesson", "place"), STEPS)
def test_a_step_shows_what_it_claims(lesson, place):
    state = LessonsState(lesson=lesson, step=place)
    step = state.current
    state.prediction = step.answer
    assert not state.done
    readings = READERS[step.tab](state.wait().stage)
    assert bool(step.before) == bool(readings), "A claim of change needs the reading before it."
    assert holds(step.before, readings), readings
    state.act()
    assert step.after
    assert holds(step.after, state.wait().readings), state.readings
    assert "As you predicted" in outcome(state)
    screen = figures_beside(state)
    for name in re.findall("«(.*?)»", step.explanation):
        quoted = re.escape(state.readings["shown"][name].removesuffix("%"))
        assert re.search(rf"(?<![\d.]){quoted}(?![\d.]\d)", screen), name

    # "Or more" must hold to the slider's end. The CNN's would take minutes.
    for name in set(step.action) & set(SLIDERS) - {"samples"}:
        setattr(state.stage, name, state.stage.param[name].bounds[1])
        assert holds(step.after, state.wait().readings), state.readings
    if values := step.action.get("values"):
        *_, name = values
        state.stage.values = values | {name: preset_for(state.stage.equation).sliders[name][-1]}
        assert holds(step.after, state.wait().readings), state.readings
    state.close()


def test_an_explanation_has_no_figure_of_its_own():
    for step in (step for lesson in LESSONS.values() for step in lesson.steps):
        prose = re.sub(r"«.*?»|\$.*?\$|(lesson|equation) \d", "", step.intro + step.explanation)
        assert not re.search(r"\d", prose), step.title


def test_the_explanation_waits_for_both_the_prediction_and_the_action():
    state = LessonsState().wait()
    state.stage.c = 500
    assert "once you have predicted" in outcome(state.wait())
    state.prediction = 2
    assert "The answer: “Blur it sooner”" in outcome(state)
    state.stage.c = 100
    assert "Now try it" in outcome(state.wait())


def test_a_claim_that_fails_is_not_passed_off():
    assert UNUSUAL in outcome(
        LessonsState(prediction=1, playground={"c": 400, "duration": 0.01, "e": 2}).wait()
    )


def test_a_new_step_starts_afresh_an_old_one_as_it_was_left_and_other_tabs_stay():
    board = pdeid.dashboard(link="tab=lessons&step=5&prediction=1&playground.c=300")
    state = board.lessons
    state.act()
    state.turn(1)
    assert (state.place, state.prediction, state.playground) == ((2, 1), 0, {})
    assert (state.stage.bx, state.stage.edges, board.playground.c) == (0, "raised", 300)
    state.turn(1)
    state.lesson = 1
    assert state.place == (1, 1)
    state.step = 5
    assert (state.prediction, state.stage.bx) == (1, 1000)
    board.close()


def test_a_link_reproduces_the_step():
    board = pdeid.dashboard(link="tab=lessons&lesson=5&step=3&prediction=2")
    board.lessons.act()
    board.lessons.stage.param.update(samples=4, held_out=2)
    again = pdeid.dashboard(link=board.link)
    assert (
        again.lessons.wait().stage.study == board.lessons.wait().stage.study == pdeid.Study.varied(samples=4)
    )
    assert outcome(again.lessons) == outcome(board.lessons)
    exec(again.python(), names := {})
    assert names["result"].accuracy == again.lessons.readings["accuracy"]


@pytest.mark.parametrize(
    "changes", ['{"c":1e9}', '{"nothing":1}', '{"take":1}', '{"theme":"dark"}', "[1]", "null"]
)
def test_a_link_with_bad_changes_opens_on_the_defaults(changes):
    assert "could not be used" in pdeid.dashboard(link=f"tab=lessons&playground={quote(changes)}").notice
