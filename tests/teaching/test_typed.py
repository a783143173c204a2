"""The Playground with a typed equation, without a browser."""

from urllib.parse import urlencode

import numpy as np
import pytest
import xarray as xr

import pdeid
from pdeid.ui.playground.quiz import HARDER, harder_mystery
from pdeid.ui.playground.state import PlaygroundState
from pdeid.ui.playground.typed import words
from pdeid.ui.playground.typed.presets import PRESETS, preset_for


def said(state):
    return words.verdict(state.wait().rediscovery, state.shot.film)


def test_the_movie_is_the_closed_form_on_the_square_that_was_asked_for():
    settings = {
        "start": "cos(pi*x/L) + a*cos(2*pi*y/L)",
        "size": 3,
        "until": 0.5,
        "values": {"a": 2, "k": 0.3},
    }
    u = PlaygroundState(equation="u_t = a*lap(u) - k*u", **settings).wait().u.u
    modes = ((1, 1, u.x), (2, 2, u.y))
    exact = sum(
        a * np.cos(n * np.pi * s / 3) * np.exp(-(2 * (n * np.pi / 3) ** 2 + 0.3) * u.t) for a, n, s in modes
    )
    assert (u.t[-1], u.x[-1]) == (0.5, 3)
    assert abs(u - exact).max() < 1e-6


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_is_rediscovered(name):
    state = PlaygroundState()
    state.choose_equation(name)
    assert "Rediscovered" in said(state)
    assert state.rediscovery.error < 0.01
    assert not (state.shot.film.offered or state.shot.film.under_resolved)


def test_a_painted_map_comes_back_where_it_was_painted():
    own = {"equation": "u_t = 2*div(D(x,y)*grad(u))", "patches": "", "values": {"D": 0.5}, "until": 1}
    state = PlaygroundState(**PRESETS["Heat, paint c"].settings | own)
    for state.map_brush, place in {"hill": [0.3, 0.7], "hollow": [0.7, 0.3]}.items():
        state.add_stroke([place], on_map=True)
    found = state.wait().rediscovery.map.interp
    assert state.rediscovery.right
    assert [found(x=6, y=14), found(x=14, y=6), found(x=4, y=4)] == pytest.approx([0.94, 0.27, 0.5], abs=0.02)
    state.undo(on_map=True)
    assert state.patches == "h30,70"
    assert state.found is None
    state.close()


@pytest.mark.parametrize(
    ("equation", "more", "expected"),
    [
        ("w_tt = lap(w) - sin(w)", {}, ["Rediscovered", r"offered $\mathrm{sin}"]),
        ("lap(u) = u/50", {"boundary": "held", "start": "sin(x/10) + y/40"}, ["Rediscovered"]),
        ("u_t = lap(m); m = u**3 - u - lap(u)", {"start": "random/2"}, ["Rediscovered: Cahn"]),
        ("u_t = -u", {}, ["Undetermined", "Yours is one of them"]),
        ("u_t = lap(u) - u**3/1e6", {"noise": 0.1}, ["another equation: diffusion", "too little of $u^{3}$"]),
        ("u_t = lap(u)", {"strokes": ""}, ["Nothing happens yet"]),
    ],
)
def test_the_verdict_finds_what_was_typed_or_says_why_not(equation, more, expected):
    verdict = said(PlaygroundState(equation=equation, **more))
    assert [part for part in expected if part not in verdict] == []


@pytest.mark.parametrize(
    ("chosen", "reason"),
    [
        ({"equation": "u_t = 2u"}, "cannot be read"),
        ({"equation": "u_t = __import__('os')"}, "no meaning"),
        ({"equation": ""}, "Give one to"),
        ({"equation": "u_t = lap(w)"}, "no equation of its own"),
        ({"equation": "u_t = lap(u) + f(u)"}, "Write f(u) out"),
        ({"equation": "u_t = u_zz"}, "no z axis"),
        ({"equation": "u_t = lap(u) + 9*u**2"}, "blows up"),
        ({"equation": "u_t = lap(u)/K", "values": {"K": 0}}, "zero"),
        ({"equation": "u_tt = 1e6*lap(u) - u**3", "until": 1000}, "one visitor may use"),
        ({"start": "paint +"}, "cannot be used"),
        ({"start": "1/x"}, "not finite"),
        ({"start": "paint_x"}, "no derivatives"),
        ({"trial": "u_t = <b>"}, "no meaning"),
    ],
)
def test_what_cannot_run_gets_one_sentence_and_the_tab_recovers(chosen, reason):
    state = PlaygroundState(mode="any", **chosen).settle()
    assert reason in state.problem
    assert "\n" not in state.problem
    assert "trial" in chosen or state.u is state.found is None
    compile(state.python(), "copied", "exec")
    state.choose_equation("Fisher")
    assert "Rediscovered: Fisher" in said(state)


@pytest.mark.parametrize(
    "bad",
    [
        'values={"D":"1"}',
        'values={"D":true}',
        'values={"D":1e13}',
        'values={"<b>":1}',
        "values=null",
        "size=0",
        "equation=" + "u" * 401,
    ],
)
def test_a_bad_link_opens_on_the_defaults(bad):
    board = pdeid.dashboard(link=f"tab=playground&mode=any&{bad}")
    assert "could not be used" in board.notice
    assert board.playground.mode == "explore"


def test_an_equation_in_a_link_opens_on_itself_and_each_mode_keeps_its_own_settings():
    equation = "u_t = D*lap(u) + 1 - u"
    board = pdeid.dashboard(link=urlencode({"tab": "playground", "equation": equation, "paint": "h9,9"}))
    state = board.playground
    state.refresh = lambda: None
    state.clear()
    state.choose_equation("Burgers")
    state.undo()
    assert (state.mode, state.equation, state.strokes, state.paint) == ("any", equation, "", "h9,9")
    for state.mode in ("any", "explore", "quiz"):
        assert pdeid.dashboard(link=board.link).playground.scene == state.scene
    state.mode = "explore"
    state.equation = "u_t = u_x"
    assert state.mode == "any"


@pytest.mark.parametrize(
    "chosen",
    [
        {"equation": "u_t = lambda*lap(u) + sin(u)", "noise": 0.05, "trial": "u_t = c*lap(u)"},
        {"equation": "u_t = (1 + 1j)*lap(u)", "boundary": "periodic", "start": "random", "noise": 0.01},
        PRESETS["Wave, paint c"].settings,
    ],
)
def test_the_python_gives_the_screen(chosen):
    state = PlaygroundState(**chosen).wait()
    code = state.python()
    exec(code if state.trial else code.partition("found =")[0], names := {})
    xr.testing.assert_allclose(names["u"], state.u)
    if state.trial:
        assert names["found"].model.latex == state.found.model.latex
        assert names["trial"].misfit == pytest.approx(state.attempt.model.misfit)


def test_text_stays_text_in_the_python():
    start = '\')\nraise SystemExit #"""\\'
    code = PlaygroundState(mode="any", start=start).settle().python()
    with pytest.raises(pdeid.InputError, match="cannot be used"):
        exec(code, {})


def test_a_round_of_the_harder_quiz_has_every_equation_and_keeps_the_score():
    state, asked = PlaygroundState(mode="quiz", level="harder", seed=4), []
    state.refresh = lambda: None
    for question in range(1, 7):
        state.hand_in()  # Nothing is picked yet.
        assert state.secret and "=" not in state.python()
        asked.append([PRESETS[name] for name in HARDER].index(preset_for(state.scene.equation)) + 1)
        state.pick = asked[-1] if question > 2 else asked[-1] % 6 + 1
        state.hand_in()
        assert ("guess is right" in words.marked(state.answer, state.truth)) == (question > 2)
        assert state.over == (question == 6)
        state.next_question()
    assert (sorted(asked), state.score) == ([1, 2, 3, 4, 5, 6], 4)
    state.explore_mystery()
    assert (state.mode, state.scene) == ("any", harder_mystery(4, 6))
    state.level = "eight"
    assert (state.answers, state.question) == ("", 1)
