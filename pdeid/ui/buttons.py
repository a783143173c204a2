"""Buttons that act on a state."""

from collections.abc import Callable, Mapping
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.ui.tab import State, follow

Action = Callable[[], Any]


def button(label: str, action: Action, **options: Any) -> pn.widgets.Button:
    made = pn.widgets.Button(label=label, **{"sizing_mode": "stretch_width", "margin": 0} | options)
    made.on_click(lambda _: action())
    return made


def shortcuts(state: State, actions: Mapping[str, Action], matches: Callable[[str], bool]) -> Viewable:
    """Buttons in two columns, by their labels. One is lit while the settings match it."""
    buttons = [
        button(label, action, css_classes=["slim", "tight"], height=26) for label, action in actions.items()
    ]

    def light() -> None:
        for each in buttons:
            each.color = "primary" if matches(each.label) else "default"

    follow(state, state.settings, light)
    grid = {"display": "grid", "grid-template-columns": "1fr 1fr", "gap": "3px"}
    return pn.Column(*buttons, styles=grid, sizing_mode="stretch_width", margin=(4, 12))
