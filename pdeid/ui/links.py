"""A screen as the query of a URL, and back. A setting left out has its default.

`?tab=playground&c=3&experiment.noise=0.1`: a bare name is a setting of the open tab.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlencode

import param

from pdeid.errors import InputError
from pdeid.ui.tab import State

MAX_LENGTH = 20_000
THEMES = ("auto", "light", "dark")


@dataclass(frozen=True)
class Screen:
    tab: str
    theme: str = "auto"
    only: list[str] | None = None
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)  # By tab, then by name.


def write_link(screen: Screen) -> str:
    query = {"tab": screen.tab}
    for tab, settings in screen.settings.items():
        for name, value in settings.items():
            text = value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))
            query[name if tab == screen.tab else f"{tab}.{name}"] = text
    if screen.only is not None:
        query["only"] = ",".join(screen.only) or "none"
    if screen.theme != "auto":
        query["theme"] = screen.theme
    return "?" + urlencode(query, safe=",[]")


def chosen_settings(state: State) -> dict[str, Any]:
    """The settings that differ from their defaults, and any seed."""
    values = {name: getattr(state, name) for name in state.settings}
    defaults = state.defaults()
    return {name: value for name, value in values.items() if name == "seed" or value != defaults[name]}


def read_link(link: str, states: Mapping[str, type[State]]) -> tuple[Screen, list[str]]:
    """The screen, and the names that are no setting: mail and course sites add their own."""
    if len(link) > MAX_LENGTH:
        raise InputError(f"it is longer than {MAX_LENGTH:,} characters")
    query = dict(parse_qsl(link.partition("?")[2] or link, keep_blank_values=True))
    open_tab = _choice(query, "tab", tuple(states))
    theme = _choice(query, "theme", THEMES)
    only = query.pop("only", None)
    names = None if only is None else [name for name in only.split(",") if name not in ("", "none")]
    screen, unknown = Screen(open_tab, theme, names), []
    for key, text in query.items():
        tab, _, name = key.rpartition(".")
        tab = tab or open_tab
        if tab in states and name in states[tab].settings:
            screen.settings.setdefault(tab, {})[name] = _value(states[tab], name, text)
        else:
            unknown.append(key)
    return screen, unknown


def _choice(query: dict[str, str], name: str, choices: tuple[str, ...]) -> str:
    choice = query.pop(name, choices[0])
    if choice not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}")
    return choice


def _value(state: type[State], name: str, text: str) -> Any:
    parameter = state.param[name]
    try:
        if isinstance(parameter, param.String) or text in getattr(parameter, "objects", ()):
            value: Any = text
        else:
            value = json.loads(text, parse_float=_finite, parse_constant=_finite)
        if _other_kind(parameter, value):
            raise ValueError
        value = parameter.deserialize(value)
        state(**{name: value})
    except (ValueError, TypeError, OverflowError, RecursionError):
        bounds = getattr(parameter, "bounds", None)
        hint = f"; it goes from {bounds[0]:g} to {bounds[1]:g}" if bounds and None not in bounds else ""
        raise InputError(f"{name} cannot be “{text[:40]}”{hint}") from None
    return value


def _other_kind(parameter: param.Parameter, value: Any) -> bool:
    """Param takes true for the number 1, and 1.0 for the choice 1."""
    if type(parameter) is param.Selector:
        return not any(type(value) is type(choice) for choice in parameter.objects)
    parts = value if isinstance(value, list) else [value]
    return isinstance(parameter, param.Number | param.Range) and any(isinstance(part, bool) for part in parts)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number
