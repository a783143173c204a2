"""A verdict as text, as a line of JSON, and as the pieces of HTML that the report and the dashboard share."""

import re
from typing import TYPE_CHECKING

from pdeid.equations import TERM_TEXT
from pdeid.reports.page import Html, html, table, tag

if TYPE_CHECKING:
    from pdeid.inference.model import Model
    from pdeid.inference.result import Identification

PRESENCE = {True: "present", False: "absent", None: "cannot tell"}
_SIGNS = (
    (r"\blap\(lap\((\w+)\)\)", r"∇⁴\1"),
    (r"\blap(?:\((\w+)\)|(?=\())", r"∇²\1"),
    (r"\bgrad(?:\((\w+)\)|(?=\())", r"∇\1"),
    (r"\bdiv(?=\()", "∇·"),
    (r"\*\*", "^"),
    (r"\*", "·"),
    (r"-", "−"),
)


def printable(text: str) -> str:
    """Text from a file, without the control characters that a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def formula(text: str) -> Html:
    """An equation's text with its subscripts lowered, which needs no typesetter."""
    return Html(re.sub(r"\b([uv])_([txyz]+)\b", r"\1<sub>\2</sub>", html(text)))


def with_signs(equation: str) -> str:
    """The text that `fit` takes, with its operators as a book has them."""
    for pattern, written in _SIGNS:
        equation = re.sub(pattern, written, equation)
    return equation


def typeset(equation: str) -> Html:
    """The same with its powers raised and its subscripts lowered."""
    raised = re.sub(r"\^([\d.]+)", r"<sup>\1</sup>", html(with_signs(equation)))
    return Html(re.sub(r"_([txyz]+|\d+)\b", r"<sub>\1</sub>", raised))


def headline(found: "Identification | None", model: "Model | None") -> str:
    """The `model` is the one that was `found`, or else the user's own."""
    if found and found.status != "outside" and model is found.model:
        return found.headline
    assert model
    if found and model is found.model:
        return f"Found: {model.name or f'an equation with {found.rival}'}"
    return f"{model.name or 'Your equation'} {'holds' if model.holds else 'does not hold'}"


def reason(found: "Identification | None", model: "Model | None") -> Html:
    if found and model is found.model:
        return formula(found.shown.verdict)
    assert model
    return formula(model.shown.verdict.partition(". ")[2])  # The headline says whether it holds.


def assumptions(found: "Identification | None", model: "Model | None") -> tuple[str, ...]:
    if found and model is found.model:
        return found.assumptions
    assert model
    return model.assumptions


def figures_table(found: "Identification | None", model: "Model | None") -> Html:
    """The fitted numbers, those that follow from them, and then the bounds on absent terms."""
    rows = found.rows if found and model is found.model else model.shown.rows if model else []
    rows = sorted(
        (row for row in rows if row[2] != "by convention" and row[1:] != ("absent", "")),
        key=lambda row: row[1] == "absent",
    )
    functions = model.law.unknowns if model else {}
    rows = [
        (name, "varies", value) if name in functions else (name, value, note) for name, value, note in rows
    ]
    return table((tag("b", name), value, tag("span", note, kind="soft")) for name, value, note in rows)


def evidence_list(found: "Identification") -> Html:
    if not found.evidence:
        return tag("p", "No equation could be fitted, so no term was weighed.", kind="soft")
    terms = []
    for term, evidence in found.evidence.items():
        bar = Html(f'<meter value="{evidence.share:.3f}" title="share of the balance"></meter>')
        name = tag("b", formula(TERM_TEXT[term]), f": {PRESENCE[evidence.present]} ")
        terms.append(tag("p", name, bar, Html("<br>"), formula(evidence.sentence)))
    return html(*terms)
