"""What a tab is: a state that computes, and a view that only shows it."""

from collections.abc import Callable, Collection
from typing import Any, ClassVar, Self

import panel as pn
import param
from panel.viewable import Viewable, Viewer

from pdeid.errors import InputError
from pdeid.ui.jobs import Job
from pdeid.ui.layout import FILLING, Scroller


def follow(owner: param.Parameterized, names: Collection[str], show: Callable[[], object]) -> None:
    """Call `show` now, and whenever one of these parameters changes."""
    owner.param.watch(lambda *_: show(), list(names))
    show()


class State(param.Parameterized):
    """A tab's settings and results. Setting a parameter is all that a widget, a link or a notebook does."""

    # The parameters that the user chooses. A link holds them, so their values are bounded and fit in JSON.
    settings: ClassVar[tuple[str, ...]] = ()

    refusal = param.String(doc="Why what was last typed into a box was not taken.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._jobs: list[Job] = []
        self._open = False
        # After the state's own watchers, which may change further settings.
        self.param.watch(lambda *_: self._changed(), list(self.settings), precedence=1)

    def refresh(self) -> None:
        """Start the jobs that the settings call for. Called on opening, and after each change of settings."""

    def python(self) -> str:
        """The library calls that give what is on the screen."""
        raise NotImplementedError

    def defaults(self) -> dict[str, Any]:
        """The value that each setting takes where a link leaves it out."""
        return {name: type(self).param[name].default for name in self.settings}

    def new_job(self) -> Job:
        self._jobs.append(Job(self))
        return self._jobs[-1]

    def open(self) -> None:
        """Start work, and take results that are ready at once, so that a view can open on them."""
        if not self._open:
            self._changed()
            for job in self._jobs[:1]:  # The first job gives the main result.
                job.glance(0.03)

    @property
    def problem(self) -> str:
        """Why the settings have no result, once the work has ended."""
        return next((job.message for job in self._jobs if job.message), "")

    def settle(self) -> Self:
        """Block until the work has ended, with results or with a `problem`."""
        self.open()
        while running := [job for job in self._jobs if job.running]:
            running[0].wait()
        return self

    def wait(self) -> Self:
        """Block until the results belong to the settings. Raises InputError if these have none."""
        if problem := self.settle().problem:
            raise InputError(problem)
        return self

    def stop(self) -> None:
        """Cancel unfinished work. Opening again takes it up."""
        self._open = False
        for job in self._jobs:
            if job.running:
                job.cancel()

    def close(self) -> None:
        """The visitor has left for good: release whatever the garbage collector would not."""
        self.stop()

    def _changed(self) -> None:
        self._open = True
        self.refresh()


class Tab(Viewer):
    """Controls beside the results, or below them on a phone. A state may have several views at once."""

    title: ClassVar[str]
    state_class: ClassVar[type[State]]
    # Panel's extensions that the view needs. A page can only load them as it opens.
    extensions: ClassVar[tuple[str, ...]] = ()

    def __init__(self, state: Any, only: Collection[str] | None = None) -> None:
        super().__init__()
        self.state = state
        state.open()
        self._controls = self.controls()
        self._shown_controls = pn.Column(sizing_mode="stretch_width", margin=0, css_classes=["controls"])
        self._sidebar = Scroller(content=self._shown_controls, css_classes=["sidebar"], **FILLING)
        self._main = Scroller(**FILLING)
        self._main.content = self.results()
        self._view = pn.Row(self._sidebar, self._main, css_classes=["spaced", "tab"], **FILLING)
        self.show_only(only)

    def controls(self) -> dict[str, Viewable]:
        """The controls from top to bottom, by the names that `only` takes: mostly those of their settings."""
        return {}

    def results(self) -> Viewable:
        raise NotImplementedError

    def show_only(self, names: Collection[str] | None) -> None:
        """Hide every other control. None shows them all."""
        shown = [control for name, control in self._controls.items() if names is None or name in names]
        self._shown_controls.objects, self._sidebar.visible = shown, bool(shown)

    def __panel__(self) -> Viewable:
        return self._view
