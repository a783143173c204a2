"""The sentences about a typed equation. Those with tags in them are HTML."""

from html import escape
from itertools import groupby

import numpy as np

from pdeid.equations.latex import latex_of
from pdeid.inference.model import Model
from pdeid.ui.playground.quiz import HARDER, LETTERS
from pdeid.ui.playground.typed.presets import PRESETS
from pdeid.ui.playground.typed.rediscovery import Rediscovery, Row
from pdeid.ui.playground.typed.sketch import Film

HINT = "Press Enter to run it."
GRAMMAR = "Use u_t, u_tt, u_x, lap, grad, div, sin, exp, c(x,y), and ; before a second field."


def formula(text: str) -> str:
    """Typeset, or nothing if it is only half typed."""
    try:
        return _displayed(latex_of(text))
    except (ValueError, ArithmeticError):
        return ""


def clues() -> str:
    rows = (
        f"<tr><th>{letter}</th><td>${escape(latex_of(PRESETS[name].equation))}$</td></tr>"
        for letter, name in zip(LETTERS, HARDER, strict=True)
    )
    return (
        "<p>The movie shows $u$. Does it level off, and where? Does it swing, or lean to one side? "
        f"Look at the colour scale too.</p><table>{''.join(rows)}</table>"
    )


def marked(answer: int, truth: int) -> str:
    name, said = f"{LETTERS[truth - 1]}, {HARDER[truth - 1]}", LETTERS[answer - 1 : answer] or "another"
    if answer == truth:
        return f'<p><b data-figure="answer">✓ Your guess is right: {name}.</b></p>'
    return f'<p><b data-figure="answer" class="warning">✗ You said {said}, but it is {name}.</b></p>'


def verdict(result: Rediscovery, film: Film) -> str:
    model, has_map = result.found.model, result.map is not None
    parts = [f'<p><b data-figure="rediscovery">{escape(_headline(result))}</b></p>']
    if model:
        parts += [_displayed(model.latex), "" if has_map else _tables(result.rows)]
    remarks = [_why(result, film)]
    if film.offered:
        remarks.append(f"The search was offered {_listed(film.offered)}, which its library lacks.")
    if has_map and not result.right:
        remarks.append("The map below comes from a fit that was told the equation.")
    parts.append(f'<p class="soft">{" ".join(remarks)}</p>')
    if not model:
        parts += [_displayed(rival.latex) for rival in result.found.models[:3]]
    return "".join(parts)


def _headline(result: Rediscovery) -> str:
    model = result.found.model
    if not model:
        return "Undetermined"
    name = f": {model.name}" if model.name else ""
    if result.right:
        return f"Rediscovered{name} ✓"
    if result.map is not None and model.law.unknowns:
        return "Found a map, in an equation of another form"
    return "The right terms, but not their sizes" if result.same_terms else f"Found another equation{name} ✗"


def _why(result: Rediscovery, film: Film) -> str:
    found = result.found
    if not any(float(one.std()) for one in film.u.values()):
        return "Nothing happens yet. Paint a hill, or add random to the start."
    if not found.model:
        return escape(found.reason) + " Yours is one of them." * result.among_rivals
    if result.right:
        return "The search saw only the movie." + (
            f" Every number is within {max(result.error, 0.001):.1%}." * (result.map is None)
        )
    if result.same_terms:
        return f"One is off by {result.error:.0%}. Try less noise, a smaller square or a shorter movie."
    if not result.rows or result.map is not None:
        return "This equation fits the movie too."
    missed = [row.term for row in result.rows if not row.found]
    added = [row.term for row in result.rows if not row.typed]
    if missed and added:
        return f"In this movie, {_listed(added)} can pass for {_listed(missed)}. Try a livelier start."
    if missed:
        return f"This movie shows too little of {_listed(missed)} to count it."
    return f"The noise, or the coarse grid and frames, can pass for {_listed(added)}."


def _tables(rows: list[Row]) -> str:
    def table(lead: str, own: list[Row]) -> str:
        cells = (
            f'<tr class="{"" if row.typed and row.found else "warning"}"><td>{_term(row.term)}</td>'
            f"<td>{_number(row.typed)}</td><td>{_number(row.found)}</td></tr>"
            for row in own
        )
        head = f'<tr class="soft"><td>{_term(lead)} =</td><td>typed</td><td>found</td></tr>'
        return f"<table>{head}{''.join(cells)}</table>"

    tables = (table(lead, list(own)) for lead, own in groupby(rows, lambda row: row.lead))
    return f'<div class="tables">{"".join(tables)}</div>'


def map_note(result: Rediscovery | None) -> str:
    if not result or result.map is None:
        return "Drag on it to paint."
    if np.isnan(result.map_error):
        return "This movie measures it nowhere."
    return f"Measured on {measured(result)} of the square, to within {map_error(result)}. Drag to paint."


def measured(result: Rediscovery) -> str:
    return f"{result.coverage:.0%}"


def map_error(result: Rediscovery) -> str:
    return f"{result.map_error:.1%}"


def misfit(model: Model) -> str:
    return f"{model.misfit:.0%}"


def attempt(model: Model) -> str:
    said = "✓ It holds." if model.holds else "✗ It does not hold."
    reason = f' <span class="soft">{escape(model.reason)}</span>' * (not model.holds)
    return f'{_displayed(model.latex)}<p><b data-figure="trial">{said}</b>{reason}</p>'


def _displayed(latex: str) -> str:
    return f'<div class="formula">${escape(latex)}$</div>'


def _term(text: str) -> str:
    return f"${escape(latex_of(f'{text} = 0').removesuffix(' = 0'))}$"


def _listed(terms: list[str]) -> str:
    return " and ".join(map(_term, terms))


def _number(value: float) -> str:
    return f"{value:.4g}".replace("-", "−") if value else "–"
