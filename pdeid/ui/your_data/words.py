"""The Your data tab's text. Whatever comes from a file is escaped."""

from typing import Any

from pdeid import fields
from pdeid.equations.latex import latex_of
from pdeid.examples import EXAMPLES
from pdeid.inference.model import Model
from pdeid.inference.result import Identification
from pdeid.readers import labelled
from pdeid.reports import verdict
from pdeid.reports.method import method as paragraph
from pdeid.reports.page import Html, html, tag
from pdeid.reports.ranking import with_u
from pdeid.ui.your_data.desk import OPTIONS
from pdeid.ui.your_data.state import YourDataState
from pdeid.ui.your_data.work import Preview


def for_the_tab(message: str) -> str:
    """The command line's options, by the labels that they have here."""
    labels = {name: str(YourDataState.param[name].label) for name in OPTIONS}
    message = message.replace("(0 if it reads nothing) or an image", "(0 if it reads nothing)")  # Not here.
    return labelled(message, labels | {"reference": "Reference image"})


def equation(found: Identification | None, model: Model | None) -> Html:
    """The only text that is typeset, so that a dollar sign in a user's unit stays one."""
    if found is None:
        return Html()
    headline = tag("h3", verdict.headline(found, model), kind="holds" if model and model.holds else "doubt")
    if model is None:
        return headline
    lines = [with_u(model, one) if model is found.model else one for one in model.shown.equations]
    return html(headline, *(tag("p", rf"$\displaystyle {latex_of(one)}$", kind="equation") for one in lines))


def figures(found: Identification | None, model: Model | None, example: str) -> Html:
    if found is None:
        return Html()
    truth = (
        [tag("p", "In this example ", verdict.formula(EXAMPLES[example].truth), ".", kind="soft")]
        if example in EXAMPLES
        else []
    )
    assumed = [tag("li", for_the_tab(sentence)) for sentence in verdict.assumptions(found, model)]
    return html(
        verdict.figures_table(found, model),
        tag("p", verdict.reason(found, model)),
        *truth,
        *([tag("h4", "Assumed"), tag("ul", *assumed)] if assumed else []),
        _folded("Evidence", verdict.evidence_list(found)) if found.evidence and model is found.model else "",
    )


def method(state: YourDataState) -> Html:
    if not state.runs:
        return Html()
    model = state.runs.model
    text = paragraph(model, model is state.found.model, state.replay, state.runs.repeat)
    return _folded("Method, to paste into a paper", tag("p", for_the_tab(text), kind="method"))


def _folded(title: str, content: Html) -> Html:
    return tag("details", tag("summary", title), content)


def clash(spacings: tuple[str, str] | None) -> Html:
    if spacings is None:
        return Html()
    return html(
        tag("p", "The file gives ", tag("b", spacings[0]), "."),
        tag("p", "Your settings, which were there before it, give ", tag("b", spacings[1]), "."),
    )


def size(preview: Preview | None, u: Any) -> str:
    if preview is None:
        return ""
    sizes = " × ".join(str(preview.sizes[axis]) for axis in "xyzt" if axis in preview.sizes)
    count = len(fields.repeats_of(u)) if u is not None else 1
    return f"{preview.name}, {sizes}" + f", the first of {count} repeats" * (count > 1)
