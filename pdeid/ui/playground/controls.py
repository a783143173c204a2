"""The Playground's controls: for exploring, for the quiz, and for the brush."""

from functools import partial
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.equations import EQUATIONS
from pdeid.ui.buttons import Action, button, shortcuts
from pdeid.ui.inputs import control, number_box
from pdeid.ui.layout import line
from pdeid.ui.parts import heading, short_name, typeset
from pdeid.ui.playground import words
from pdeid.ui.playground.quiz import LETTERS
from pdeid.ui.playground.scene import SETTINGS_OF_SCENES, Scene
from pdeid.ui.playground.state import PlaygroundState
from pdeid.ui.tab import follow

GENERAL = r"e\,u_{tt} + d\,u_t - c\nabla^2 u + \mathbf{B}\cdot\nabla u = 0"


def exploring(state: PlaygroundState) -> dict[str, Viewable]:
    setting = state.param
    equations = {short_name(each): each for each in EQUATIONS.values()}
    presets = {label: partial(state.choose_preset, each.number) for label, each in equations.items()}
    scenes = {name: partial(state.choose_scene, name) for name in SETTINGS_OF_SCENES}

    def is_equation(label: str) -> bool:
        return isinstance(scene := state.scene, Scene) and scene.equation == equations[label]

    def is_scene(name: str) -> bool:
        return all(getattr(state, key) == value for key, value in SETTINGS_OF_SCENES[name].items())

    slider = partial(control, live=True, margin=(2, 12))
    return {
        "preset": shortcuts(state, presets, is_equation),
        "equation": typeset(f"${GENERAL}$", margin=(2, 12), height=22),
        **{name: slider(setting[name]) for name in ("e", "d", "c", "bx", "by")},
        "scene": pn.Column(heading("Scene"), shortcuts(state, scenes, is_scene), sizing_mode="stretch_width"),
        "edges": control(setting.edges, css_classes=["half"]),
        "grid": control(setting.grid, css_classes=["half"]),
        "duration": slider(setting.duration),
    }


def noising(state: PlaygroundState) -> dict[str, Viewable]:
    return {
        "noise": control(state.param.noise, live=True, percent=True, margin=(2, 12), css_classes=["half"]),
        "seed": number_box(state, "seed", css_classes=["half"]),
    }


def quizzing(state: PlaygroundState) -> Viewable:
    standing = pn.pane.HTML(margin=(8, 12), sizing_mode="stretch_width")
    guess = control(state.param.guess, styles={"font-size": "18px", "line-height": "1.8"})
    task: Any = heading("")
    picks = {letter: partial(setattr, state, "pick", number) for number, letter in enumerate(LETTERS, 1)}
    pick: Any = shortcuts(state, picks, lambda letter: state.pick == LETTERS.index(letter) + 1)
    # Two buttons that keep their places, so that a double click does no more than a single one.
    check = button(
        "Check my guess", state.hand_in, color="primary", css_classes=["tight"], styles={"flex": "4 1 0"}
    )
    onward = button(
        "Next movie", state.next_question, color="primary", css_classes=["tight"], styles={"flex": "3 1 0"}
    )
    explore = button("Play with this movie", state.explore_mystery, margin=(4, 12))
    again = button("New quiz", state.new_quiz, color="primary", margin=(4, 12))

    def show() -> None:
        standing.object = words.standing(state.score, len(state.answers), state.over)
        guess.visible, pick.visible = not state.typed, state.typed
        task.object = "Pick its equation" if state.typed else "Tick the terms that it has"
        for choice in (guess, *pick):
            choice.disabled = not state.secret
        check.disabled = not state.secret or (state.typed and not state.pick)
        explore.disabled = state.secret
        onward.disabled, again.visible = state.secret or state.over, state.over

    follow(state, ["mode", "question", "answers", "quiz_seed", "level", "pick"], show)
    return pn.Column(
        *(control(state.param.level), task, guess, pick, line(check, onward, margin=(4, 12)), explore),
        *(standing, again, number_box(state, "quiz_seed")),
        sizing_mode="stretch_width",
    )


def brushes(state: PlaygroundState, on_map: bool = False) -> pn.Row:
    actions: dict[str, Action] = {
        "Dab": partial(state.add_dab, on_map),
        "Undo": partial(state.undo, on_map),
        "Clear": partial(state.clear, on_map),
    }
    return line(
        control(
            state.param.map_brush if on_map else state.param.brush,
            pn.widgets.RadioButtonGroup,
            margin=0,
            css_classes=["tight"],
            styles={"flex": "3 1 0"},
        ),
        *(button(label, action, css_classes=["tight"]) for label, action in actions.items()),
        styles={"gap": "4px"},
    )
