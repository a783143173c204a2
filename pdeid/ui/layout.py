"""Where the parts go. `web/layout.css` adapts this to the room that there is."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import panel as pn
from panel.custom import Child
from panel.viewable import Viewable

from pdeid.ui.overrides import Container

WEB = Path(__file__).parent / "web"
FILLING = {"sizing_mode": "stretch_both", "margin": 0}


def web(*names: str) -> str:
    """These scripts or style sheets, as one."""
    return "\n".join((WEB / name).read_text(encoding="utf-8") for name in names)


def share(parts: int, stacked: int | None = None) -> dict[str, str]:
    """The styles of what takes these `parts` of its row or column.

    Where there is no room for a row, it is `stacked` pixels high, or else as high as its content.
    """
    return {"flex": f"{parts} 1 0", "--stacked": f"{stacked}px" if stacked else "auto"}


def row(*parts: Any, **options: Any) -> pn.Row:
    """Cards side by side, or one below the other on a narrow screen."""
    return pn.Row(*parts, **FILLING | {"css_classes": ["spaced", "stacks"]} | options)


def column(*parts: Any, **options: Any) -> pn.Column:
    return pn.Column(*parts, **FILLING | {"css_classes": ["spaced", "stacks"]} | options)


def line(*parts: Any, **options: Any) -> pn.Row:
    """Controls side by side, on any screen."""
    return pn.Row(*parts, **{"sizing_mode": "stretch_width", "margin": 0, "styles": {"gap": "8px"}} | options)


class Scroller(Container):
    """Scrolls its content, and says so while there is more below."""

    content = Child()

    _esm = web("scroller.js")
    _stylesheets = [web("scroller.css")]  # noqa: RUF012

    def reveal(self, tag: str) -> None:
        """Bring into view the part that has this among its `tags`."""
        self._send_msg(tag)


def scrolling(*parts: Any) -> Scroller:
    """Text that may be longer than its card."""
    return Scroller(
        content=pn.Column(*parts, sizing_mode="stretch_width", margin=0), css_classes=["text"], **FILLING
    )


class Pages:
    """Shows one page at a time. Each is built when it is first asked for, and then kept."""

    def __init__(self, build: Callable[[Any], Any], **options: Any) -> None:
        self._build = build
        self._pages: dict[Any, Any] = {}
        self._stack = pn.Column(**FILLING | options)

    def show(self, name: Any) -> None:
        if name not in self._pages:
            self._pages[name] = pn.panel(self._build(name))
        with pn.io.hold():
            if len(self._pages) > len(self._stack):
                self._stack.append(self._pages[name])
            for other, page in self._pages.items():
                page.visible = other == name

    def __panel__(self) -> Viewable:
        return self._stack
