"""The Playground's state, without a browser."""

import holoviews as hv
import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

import pdeid
from pdeid.equations import EQUATIONS
from pdeid.plots.style import GREY
from pdeid.simulation.scenery import painted, walled
from pdeid.ui.playground import words
from pdeid.ui.playground.panels import PANELS
from pdeid.ui.playground.quiz import mystery
from pdeid.ui.playground.scene import EDGES, MOST_PAINT, SETTINGS_OF_SCENES
from pdeid.ui.playground.script import script
from pdeid.ui.playground.state import PlaygroundState

SQUARE = SETTINGS_OF_SCENES["Paper's square"]


@pytest.mark.parametrize("scene", SETTINGS_OF_SCENES)
def test_every_preset_is_identified_in_every_scene(scene):
    state = PlaygroundState()
    for number in EQUATIONS:
        state.choose_scene(scene)
        state.choose_preset(number)
        assert state.wait().found.equation == number
        assert state.take.movie["limits"] == [state.u.min(), state.u.max()]
        if scene == "Paper's square":
            assert [int(each.predicted) for each in state.predictions.values()] == [number, number]


@settings(max_examples=25)
@given(
    st.fixed_dictionaries(
        {
            "e": st.sampled_from([0, 1e-9, 0.1, 2]),
            "d": st.sampled_from([0, 1e-9, 100, 400]),
            "c": st.floats(50, 600),
            "bx": st.sampled_from([0, -3000, 3000]),
            "edges": st.sampled_from(list(EDGES)),
            "paint": st.sampled_from(["", "h0,0o50,50", "w50,0,50,100h20,30"]),
            "grid": st.sampled_from([0, 41]),
            "noise": st.sampled_from([0, 1]),
        }
    )
)
def test_any_setting_gives_a_checked_movie_or_a_reason(chosen):
    state = PlaygroundState(**chosen).settle()
    assert "could not be computed" not in state.movie_job.message + state.features_job.message
    if not state.movie_job.message:
        assert np.isfinite([*state.take.movie["limits"], state.take.grid_change]).all()
        assert "differs by" in words.verdict(state.take, None)


@pytest.mark.parametrize(("grid", "warned"), [(41, True), (0, False)])
def test_a_movie_far_from_a_fine_solution_says_so(grid, warned):
    state = PlaygroundState(**SETTINGS_OF_SCENES["Pond"] | {"grid": grid}).wait()
    error = float((state.u - state.scene.simulated(refine=8)).std() / state.u.std())
    assert (error > 0.05) == warned == ("Under-resolved" in words.verdict(state.take, None))


@pytest.mark.parametrize(
    ("chosen", "reason"),
    [
        ({"e": 0, "d": 0, "edges": "insulated", "paint": ""}, "Hold a side"),
        ({"e": 1e-6}, "too fast"),
        ({"paint": "".join(f"w{x},0,{x},100" for x in range(0, 101, 4))}, "whole square"),
    ],
)
def test_a_setting_with_no_movie_gets_a_sentence_and_recovers(chosen, reason):
    state = PlaygroundState(**SQUARE).wait()
    state.param.update(chosen)
    assert reason in state.settle().movie_job.message
    assert state.features_job.stale
    state.param.update(SQUARE, e=1)
    assert state.wait().found.equation == 5
    assert not (state.movie_job.message or state.features_job.stale)


def test_the_bars_of_a_pipeline_are_grey_where_it_never_saw_such_a_movie():
    def fills(state):
        bars = PANELS["terms"][2](state.wait().predictions).traverse(specs=hv.Rectangles)
        return [bar.opts.get("style").kwargs["fill_color"] == GREY for bar in bars]

    state = PlaygroundState(**SQUARE)
    assert (fills(state), words.terms_note(state.predictions)) == ([False, False], "")
    state.choose_scene("Pond")
    assert fills(state) == [True, False]
    assert "never saw such a movie" in words.terms_note(state.predictions)


def test_the_brush_paints_where_it_is_dragged():
    state = PlaygroundState(edges="zero", paint="")
    for state.brush, path in {
        "hill": [[0.2, 0.8]],
        "hollow": [[0.8, 0.8]],
        "wall": [[0, 0.3], [0.5, 0.3]],
    }.items():
        state.add_stroke(path)
    start = state.wait().u[0].sel
    assert start(x=0.2, y=0.8) == state.u[0].max() > 0.5
    assert start(x=0.8, y=0.8) == state.u[0].min() < -0.5
    assert start(y=0.3, method="nearest").isnull().values[[0, 10, 20, 24]].tolist() == [True] * 3 + [False]
    state.undo()
    assert state.paint == "h20,80o80,80"


def test_paint_leaves_the_edges_level_and_a_wall_has_no_gaps():
    assert abs(painted([[0, 0, 0, 100]]).isel(x=0)).max() == 0
    assert not np.diagonal(walled([[0, 0, 100, 100]])).any()


def test_a_full_canvas_refuses_more_and_still_fits_a_link():
    board = pdeid.dashboard("playground")
    state = board.playground
    state.paint = full = "h50,50" * (MOST_PAINT // 6)
    state.add_dab()
    assert (state.paint, "no more paint" in state.remark) == (full, True)
    assert pdeid.dashboard(link=board.link).playground.paint == full
    board.close()


@pytest.mark.parametrize(
    "bad", ["paint=h50", "paint=h50,101", "paint=h1,1%0A", "answers=9", "c=0", "guess=[1]"]
)
def test_a_bad_link_opens_on_the_defaults(bad):
    board = pdeid.dashboard(link=f"tab=playground&e=2&{bad}")
    assert "could not be used" in board.notice
    assert board.playground.e == 1


def test_the_python_gives_the_screen():
    state = PlaygroundState(d=50, noise=0.1, seed=3, paint="w30,0,30,40h60,60o70,20").wait()
    exec(state.python(), names := {})
    xr.testing.assert_allclose(names["u"], state.u)
    xr.testing.assert_allclose(names["curves"], state.portrait, atol=1e-4)
    assert names["found"].text == state.found.text
    for name, prediction in state.predictions.items():
        xr.testing.assert_allclose(names["predictions"][name], prediction)


@pytest.mark.parametrize(("scene", "e"), [*((scene, 1) for scene in SETTINGS_OF_SCENES), ("Face", 0)])
def test_the_python_gives_each_scene(scene, e):
    made = PlaygroundState(**SETTINGS_OF_SCENES[scene], e=e).scene
    exec(script(made).partition("found =")[0], names := {})
    xr.testing.assert_equal(names["u"], made.simulated())


def test_a_round_of_the_quiz_has_every_equation_and_keeps_the_score():
    state, asked = PlaygroundState(mode="quiz", seed=5), []
    for question in range(1, 9):
        truth = state.scene.equation
        asked.append(truth.number)
        assert state.answer is None
        state.guess = list(truth.terms) if question > 3 else ["u_t"] * (not truth.u_t)
        state.hand_in()
        assert state.wait().found.equation == truth.number
        assert ("guess is right" in words.verdict(state.take, state.answer)) == (question > 3)
        assert state.over == (question == 8)
        state.next_question()
    assert (sorted(asked), state.score) == (list(EQUATIONS), 5)

    scene = state.scene
    state.explore_mystery()
    assert (state.mode, state.scene, state.score) == ("explore", scene, 5)
    assert mystery(5, 8) == scene != mystery(6, 8)


def test_a_link_into_a_later_round_keeps_its_score_and_ends_with_that_round():
    answers = "".join(str(mystery(3, question).equation.number) for question in range(1, 11))
    board = pdeid.dashboard(link=f"tab=playground&mode=quiz&seed=3&question=11&answers={answers}")
    board.playground.seed = 4
    again = pdeid.dashboard(link=board.link).playground
    assert (again.score, again.asked, again.last, again.seed) == (10, 11, 16, 4)
    board.close()


@given(st.lists(st.sampled_from(["add_dab", "clear", "explore_mystery", *SETTINGS_OF_SCENES]), max_size=6))
def test_undo_retraces_any_edits(edits):
    state = PlaygroundState(e=0)
    state.refresh = lambda: None
    scenes = [state.scene]
    for edit in edits:
        state.choose_scene(edit) if edit in SETTINGS_OF_SCENES else getattr(state, edit)()
        scenes += [state.scene] * (state.scene != scenes[-1])
    for scene in scenes[-2::-1]:
        state.undo()
        assert state.scene == scene
