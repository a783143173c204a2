"""The dashboard: a bar of tabs, each built when it is first opened."""

from typing import Any
from urllib.parse import urlencode

import panel as pn
import param
from panel.viewable import Viewable, Viewer

from pdeid.errors import InputError
from pdeid.ui.frame import Frame
from pdeid.ui.layout import Pages, web
from pdeid.ui.links import THEMES, Screen, chosen_settings, read_link, write_link
from pdeid.ui.tab import State, Tab
from pdeid.ui.tabs import TABS


class Dashboard(Viewer):
    """`board.experiment`, `board.playground` and so on are the tabs' states, to read and to set."""

    tab: Any = param.Selector(objects=list(TABS), doc="The open tab.")
    theme: Any = param.Selector(objects=list(THEMES), doc="Auto follows the system, or JupyterLab.")
    only = param.List(None, item_type=str, doc="The controls to show. None shows them all.")
    link = param.String(doc="The query of a URL that reproduces the screen.")
    notice = param.String(doc="What was wrong with the link, or with what was last typed.")

    def __init__(self, tabs: tuple[str, ...], link: str = "") -> None:
        super().__init__()
        self._states: dict[str, State] = {}
        self._views: dict[str, Tab] = {}
        self._pages = Pages(self._add_view)
        self._frame: Frame | None = None
        self.param.tab.objects = list(tabs)
        self._follow(link)
        self.param.watch(lambda *_: self._write_link(), ["tab", "theme", "only"])
        self._write_link()

    def state(self, name: str) -> Any:
        return self._states.get(name) or self._add_state(name)

    def __getattr__(self, name: str) -> Any:
        if name not in TABS:
            raise AttributeError(f"A dashboard has no {name!r}. Its tabs are {', '.join(TABS)}.")
        return self.state(name)

    def python(self) -> str:
        """The library calls that give what the open tab shows."""
        return self.state(self.tab).python()

    def close(self) -> None:
        """Stop all work and release the visitor's data."""
        for state in self._states.values():
            state.close()
        self._states.clear()
        self._views.clear()

    def _add_state(self, name: str, **settings: Any) -> State:
        self._states[name] = state = TABS[name].state_class(**settings)
        state.param.watch(lambda event: self.param.update(notice=event.new), "refusal")
        state.param.watch(lambda *_: self._write_link(), list(state.settings))
        return state

    def _follow(self, link: str) -> None:
        names = [*self.param.tab.objects, *TABS]
        try:
            screen, unknown = read_link(link, {name: TABS[name].state_class for name in names})
        except InputError as error:
            screen, unknown = Screen(names[0]), []
            self.notice = f"This link could not be used: {error}. These are the default settings."
        if unknown:
            self.notice = f"The link names settings that do not exist: {', '.join(unknown)[:80]}."
        if screen.tab not in self.param.tab.objects:
            self.param.tab.objects.append(screen.tab)
        self.param.update(tab=screen.tab, theme=screen.theme, only=screen.only)
        for name, settings in screen.settings.items():
            self._add_state(name, **settings)

    def _write_link(self) -> None:
        self.state(self.tab)
        settings = {name: chosen_settings(state) for name, state in self._states.items()}
        self.link = write_link(Screen(self.tab, self.theme, self.only, settings))

    def _add_view(self, name: str) -> Tab:
        self._views[name] = TABS[name](self.state(name), self.only)
        return self._views[name]

    def _show_tab(self) -> None:
        self._pages.show(self.tab)
        self._views[self.tab].show_only(self.only)

    def __panel__(self) -> Viewable:
        if self._frame is None:
            self._show_tab()
            self.param.watch(lambda *_: self._show_tab(), ["tab", "only"])
            self._frame = self._framed()
        return self._frame

    def _framed(self) -> Frame:
        frame = Frame(
            self._pages,
            titles={name: TABS[name].title for name in self.param.tab.objects},
            query=self.param.link,
            **{name: self.param[name] for name in ("tab", "theme", "notice")},
        )
        frame.on_msg(lambda event: self._answer(frame, event.data))
        if not frame.served:
            frame.param.watch(lambda event: self._set_working(event.new), "shown")
        return frame

    def _answer(self, frame: Frame, request: dict[str, str]) -> None:
        if "python" in request:
            frame._send_msg({"python": self.python()})
        if "dismiss" in request:
            self.notice = self.state(self.tab).refusal = ""
        self.param.update({name: value for name, value in request.items() if name in ("tab", "theme")})

    def _set_working(self, shown: bool) -> None:
        for name, state in self._states.items():
            if not shown:
                state.stop()
            elif name in self._views:
                state.open()


def dashboard(*tabs: str, link: str | None = None) -> Dashboard:
    """The dashboard, for a notebook cell or a server.

    tabs: the names of those to show; by default all.
    link: one copied from a dashboard. A served one follows the address of its page.

    >>> board = pdeid.dashboard("playground", "lessons")
    >>> board.tab
    'playground'
    >>> board.close()
    """
    if unknown := set(tabs) - set(TABS):
        raise InputError(f"There is no tab {unknown.pop()!r}. The tabs are {', '.join(TABS)}.")
    extensions = sorted({"katex", *(name for tab in TABS.values() for name in tab.extensions)})
    pn.extension(*extensions, raw_css=[web("theme.css", "layout.css")], inline=True)
    if pn.state.curdoc:
        # Panel reads `theme` from the link too, and would restyle the plots.
        pn.config.theme = "default"  # type: ignore[misc]
    if link is None:
        link = urlencode({name: values[-1] for name, values in pn.state.session_args.items()}, safe=",[]")
    board = Dashboard(tabs or tuple(TABS), link)
    if pn.state.curdoc and pn.state.curdoc.session_context:
        pn.state.on_session_destroyed(lambda _: board.close())
    return board
