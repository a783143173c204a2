"""The lessons, read from the files in `texts`."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pdeid.ui.lessons.readings import Readings

# For each reading, the least and the most that it may be.
Claim = dict[str, list[float]]
# These may be raised further than a step asks.
SLIDERS = ("e", "d", "c", "bx", "by", "noise", "samples")
# These are the reader's own work, so any change counts.
FREE = ("trial", "patches")


@dataclass(frozen=True)
class Step:
    title: str
    tab: str
    settings: dict[str, Any]  # Those that differ from the tab's defaults.
    intro: str
    question: str
    choices: list[str]
    answer: int  # Counted from 1.
    request: str
    action: dict[str, Any]  # The settings that the reader is to change. Only their controls show.
    explanation: str  # Names in double angle brackets are figures on the screen, as in «accuracy».
    after: Claim
    before: Claim = field(default_factory=dict)  # Empty only where there is no result before the action.
    panels: list[str] = field(default_factory=list)  # The Playground's, beside its movie.

    def is_done(self, settings: dict[str, Any]) -> bool:
        return all(
            settings[name] not in (self.settings[name], "")
            if name in FREE
            else _reached(name, settings[name], wanted)
            for name, wanted in self.action.items()
        )

    def explained(self, readings: Readings) -> str:
        return re.sub("«(.*?)»", lambda name: readings["shown"][name[1]], self.explanation)


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: list[Step]


def _reached(name: str, value: Any, wanted: Any) -> bool:
    if name == "values":  # A typed equation's sliders. The last is the one to raise.
        *_, raised = wanted
        return value.get(raised, 0) >= wanted[raised]
    if name in SLIDERS:
        return value >= wanted - 1e-9  # A browser's steps of 0.1 may fall just short.
    return set(value) == set(wanted) if isinstance(wanted, list) else value == wanted


def holds(claim: Claim, readings: Readings) -> bool:
    return all(least <= readings[name] <= most for name, (least, most) in claim.items())


def _read(path: Path) -> Lesson:
    """A lesson's `[settings.TAB]` are shared by its steps on that tab."""
    text = tomllib.loads(path.read_text(encoding="utf-8"))
    steps = [
        Step(
            **step
            | {"settings": text["settings"][step["tab"]] | step.get("settings", {})}
            # TOML has no None.
            | {"action": {name: None if value == "none" else value for name, value in step["action"].items()}}
        )
        for step in text["step"]
    ]
    return Lesson(text["title"], steps)


LESSONS = dict(enumerate(map(_read, sorted((Path(__file__).parent / "texts").glob("*.toml"))), start=1))
