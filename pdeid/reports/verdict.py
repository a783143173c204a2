"""A verdict as text, as a line of JSON, and as the pieces of HTML that the report and the dashboard share."""

import json
import re
from typing import TYPE_CHECKING

from pdeid.equations import TERM_TEXT
from pdeid.reports.page import Html, html, table, tag

if TYPE_CHECKING:
    from pdeid.inference.result import Identification

PRESENCE = {True: "present", False: "absent", None: "cannot tell"}


def printable(text: str) -> str:
    """Text from a file, without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def as_text(path: str, found: "Identification") -> str:
    return printable(f"{path}\n{found}")


def as_json(path: str, found: "Identification") -> str:
    return json.dumps({"path": path} | found.to_dict(), allow_nan=False)


def formula(text: str) -> Html:
    """An equation's text with its subscripts lowered, which needs no typesetter."""
    return Html(re.sub(r"u_([txy]+)", r"u<sub>\1</sub>", html(text)))


def figures_table(found: "Identification") -> Html:
    """The numbers of the equation that was singled out, or else the equations that fit."""
    if found.model:
        return table(
            [(tag("b", name), value, tag("span", note, kind="soft")) for name, value, note in found.rows]
        )
    return table((model.name or "", formula("; ".join(model.shown.equations))) for model in found.models)


def evidence_list(found: "Identification") -> Html:
    if not found.evidence:
        return tag("p", "No equation could be fitted, so no term was weighed.", kind="soft")
    terms = []
    for term, evidence in found.evidence.items():
        bar = Html(f'<meter value="{evidence.share:.3f}" title="share of the balance"></meter>')
        name = tag("b", formula(TERM_TEXT[term]), f": {PRESENCE[evidence.present]} ")
        terms.append(tag("p", name, bar, Html("<br>"), formula(evidence.sentence)))
    return html(*terms)


def assumptions_list(found: "Identification") -> Html:
    return (
        tag("ul", *(tag("li", sentence) for sentence in found.assumptions)) if found.assumptions else Html()
    )
