"""A page's use of the worker processes that all pages share."""

from threading import Semaphore
from typing import Any

from pdeid.simulation import simulate
from pdeid.threads import Progress
from pdeid.ui.playground.typed.presets import PRESETS
from pdeid.ui.playground.typed.rediscovery import rediscovered
from pdeid.ui.playground.typed.sketch import filmed
from pdeid.ui.workers import Call, Workers


def rehearse() -> None:
    """Load or compile all that a first visitor would otherwise wait for, and pay for from their budget."""
    for e in (0, 1):
        simulate(e=e, d=1, frames=2, refine=1)
    sketch = PRESETS["Fisher"].sketch()
    rediscovered(sketch, filmed(sketch))


workers = Workers(rehearse)


class Crew:
    """It has two workers at most, so that there is always one for the other pages."""

    def __init__(self) -> None:
        self._turns = Semaphore(2)

    def run(self, call: Call, seconds: float, progress: Progress) -> Any:
        with self._turns:
            progress(0)  # The settings may have moved on during the wait.
            return workers.run(call, seconds, progress)
