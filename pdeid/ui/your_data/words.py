"""The Your data tab's text. Whatever comes from a file is escaped."""

from pdeid.examples import EXAMPLES
from pdeid.inference.result import Identification
from pdeid.readers import labelled
from pdeid.reports import verdict
from pdeid.reports.page import Html, html, tag
from pdeid.ui.your_data.desk import OPTIONS
from pdeid.ui.your_data.state import YourDataState
from pdeid.ui.your_data.work import Preview


def for_the_tab(message: str) -> str:
    """The command line's options, by the labels that they have here."""
    labels = {name: str(YourDataState.param[name].label) for name in OPTIONS}
    return labelled(message, labels | {"reference": "Reference image"})


def equation(found: Identification | None) -> Html:
    """The only text that is typeset, so that a dollar sign in a user's unit stays one."""
    if found is None:
        return Html()
    latex = found.latex or (found.model and found.model.latex)
    return html(tag("h3", found.headline, kind=found.status), tag("p", f"${latex}$") if latex else "")


def figures(found: Identification | None, example: str) -> Html:
    if found is None:
        return Html()
    truth = (
        tag("p", f"In this example {EXAMPLES[example].truth}.", kind="soft") if example in EXAMPLES else ""
    )
    reason = tag("p", verdict.formula(found.reason))
    table = verdict.figures_table(found)
    assumed = [tag("li", for_the_tab(sentence)) for sentence in found.assumptions]
    return html(
        *((table, reason) if found.model else (reason, table)),
        truth,
        *([tag("h4", "Assumed"), tag("ul", *assumed)] if assumed else []),
    )


def evidence(found: Identification | None) -> Html:
    return Html() if found is None else verdict.evidence_list(found)


def clash(spacings: tuple[str, str] | None) -> Html:
    if spacings is None:
        return Html()
    return html(
        tag("p", "The file gives ", tag("b", spacings[0]), "."),
        tag("p", "Your settings, which were there before it, give ", tag("b", spacings[1]), "."),
    )


def size(preview: Preview | None) -> str:
    if preview is None:
        return ""
    frames = f" × {preview.sizes['t']}" if "t" in preview.sizes else ""
    return f"{preview.name}, {preview.sizes['x']} × {preview.sizes['y']}{frames}"
