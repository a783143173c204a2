"""A file with all that says how to read it. The tab has one for each example, and one for the user's own."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Self

from pdeid.examples import EXAMPLES
from pdeid.readers import Opened
from pdeid.ui.your_data.source import Source

OWN = "own"
CALIBRATION = ("dt", "dx", "dy", "dz", "times", "time_unit", "length_unit")
# Each goes to `load` under the same name.
OPTIONS = ("var", "dims", *CALIBRATION, "frames", "region", "dark", "level", "gamma")
# These belong to a file too, but have no part in reading it.
ON_THE_BENCH = ("equation", "ahead")
KEPT = (*OPTIONS, *ON_THE_BENCH)
NUMBERS = ("dt", "dx", "dy", "dz", "dark", "ahead")
BLANK: dict[str, Any] = {name: None if name in NUMBERS else "" for name in KEPT}


@dataclass(frozen=True)
class Desk:
    source: Source | None
    reference: Source | None
    settings: dict[str, Any]  # Each that is KEPT, as its box has it.
    # The calibration was there before the file, so it may have been meant for another.
    inherited: bool = False
    repeats: tuple[Source, ...] = ()  # Pooled with the source.

    @classmethod
    def of(cls, example: str) -> Self:
        if example == OWN:
            return cls(None, None, BLANK)
        lamp = EXAMPLES[example].reference
        reference = Source.of_example(f"{example}/{lamp}") if lamp else None
        return cls(Source.of_example(example), reference, BLANK | EXAMPLES[example].options)

    @property
    def options(self) -> dict[str, Any]:
        return {
            name: value.strip() or None if isinstance(value, str) else value
            for name, value in self.settings.items()
            if name in OPTIONS
        }

    @property
    def example(self) -> str:
        """The example that lies on it, if that is read just as it comes."""
        if not (self.source and (name := self.source.example)) or self.repeats:
            return ""
        plain = Desk.of(name)
        lamps = [desk.reference and desk.reference.example for desk in (self, plain)]
        return name if self.options == plain.options and lamps[0] == lamps[1] else ""

    def without(self, names: Collection[str]) -> Self:
        return replace(self, settings=self.settings | {name: BLANK[name] for name in names})

    @property
    def sources(self) -> tuple[Source, ...]:
        return (self.source, *self.repeats) if self.source else ()

    def open(self) -> list[Opened]:
        """One for each file that is pooled."""
        options = self.options | {"reference": self.reference and self.reference.find().paths}
        return [opened for source in self.sources for opened in source.open(**options)]
