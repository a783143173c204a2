"""The parts that views are made of."""

from collections.abc import Callable
from operator import is_
from typing import Any

import holoviews as hv
import panel as pn
import param
from markdown_it import MarkdownIt
from panel.custom import Child
from panel.io.resources import DIST_DIR
from panel.viewable import Viewable

from pdeid.equations import Equation
from pdeid.ui.jobs import Job
from pdeid.ui.layout import FILLING, WEB, web
from pdeid.ui.overrides import Container
from pdeid.ui.tab import follow

# Panel shows KaTeX's MathML, which is garbled without a mathematics font. Its HTML needs only a serif.
MATH_SHEETS = [
    sheet.read_text(encoding="utf-8")
    for sheet in (*DIST_DIR.glob("bundled/katex/*/*/*.css"), WEB / "math.css")
]


def short_name(equation: Equation) -> str:
    """For a list in which each equation with B follows the one without."""
    return f"{equation.number} … with B" if equation.convection else str(equation)


def heading(words: str) -> Viewable:
    """The title of a group of controls."""
    return pn.pane.HTML(words, css_classes=["heading"], margin=(8, 12, 0, 12))


def typeset(html: Any, **options: Any) -> pn.pane.LaTeX:
    """HTML, or a reference to some, with $LaTeX$ in it. Users' text must be escaped first."""
    sheets = [*MATH_SHEETS, *options.pop("stylesheets", [])]
    options = {"sizing_mode": "stretch_width", "margin": 0} | options
    return pn.pane.LaTeX(html, renderer="katex", stylesheets=sheets, **options)


def markdown(text: str) -> str:
    """Markdown as HTML for `typeset`. Backslashes are left for LaTeX, and tags stay text."""
    return MarkdownIt("js-default").disable("escape").render(text)


def live_plot(
    draw: Callable[..., Any],
    *parameters: param.Parameter,
    on_tap: Callable[[float, float], None] | None = None,
    **options: Any,
) -> pn.Column:
    """`draw` of the parameters' values, updated in place. It keeps its last picture while one is None.

    The parameters belong to one state, and `draw` returns the same kinds of element every time.
    """
    owner, names = parameters[0].owner, [str(parameter.name) for parameter in parameters]
    box = pn.Column(**FILLING | options)
    pipe = hv.streams.Pipe()
    taps = [hv.streams.Tap(transient=True)] if on_tap else []
    for tap in taps:
        tap.add_subscriber(on_tap)
    plot = hv.DynamicMap(lambda data, **_: data, streams=[pipe, *taps])

    drawn: list[Any] = []

    def update(*_: object) -> None:
        values = [getattr(owner, name) for name in names]
        if all(value is not None for value in values) and not (drawn and all(map(is_, values, drawn))):
            drawn[:] = values
            pipe.send(draw(*values))
            if not box.objects:
                box.append(pn.pane.HoloViews(plot, sizing_mode="stretch_both", margin=0, linked_axes=False))

    owner.param.watch(update, names)
    update()
    return box


class Card(Container):
    """A titled box. Its status changes in the browser without a new layout of the page."""

    title = param.String()
    note = param.String(doc="Plain text beside the title.")
    running = param.Boolean()
    progress = param.Number()
    stale = param.Boolean()
    message = param.String()
    content = Child()

    _esm = web("card.js")
    _stylesheets = [web("card.css")]  # noqa: RUF012


def card(title: Any, *content: Any, job: Job | None = None, **options: Any) -> Card:
    """With a job, the card shows its progress and its message, and fades while its content is stale."""
    body = pn.Column(*content, **FILLING, css_classes=["scrolls"])
    box = Card(title=title, content=body, **FILLING | options)
    if job:
        status = ["running", "progress", "stale", "message"]
        follow(job, status, lambda: box.param.update({name: getattr(job, name) for name in status}))
    return box
