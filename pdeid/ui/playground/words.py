"""The Playground's sentences. Those with tags in them are HTML."""

from collections.abc import Mapping
from html import escape

import numpy as np
import xarray as xr

from pdeid.equations import EQUATIONS, TERM_LATEX, TERMS
from pdeid.equations.paper_form import equation_latex
from pdeid.inference.result import Identification
from pdeid.ui.playground.scene import POINTS
from pdeid.ui.playground.work import Take

# A larger change on the neighbouring solver grid shows to the eye.
UNDER_RESOLVED = 0.08

TOO_FINE = "⚠ Under-resolved: the field grows details too fine for the grid. Try a smaller square."
CLUES = r"""
<p>The left and bottom edges are raised at once. Which terms shape what follows?</p>
<p><b>$u_{tt}$</b> gives the field inertia. Does a sharp front march on at one speed?</p>
<p><b>$u_t$</b> alone lets the field creep in, fast at first and then ever more slowly.
Beside $u_{tt}$ it is friction: the front fades as it goes.</p>
<p><b>$\mathbf{B}\cdot\nabla u$</b> pushes one way. Does a dye reach far across and pile up against the other
edges? Does a wave grow as it travels? Look at the colour scale too.</p>
<p>If nothing moves, the field is steady and has neither term in time.</p>"""


def verdict(take: Take | None, answer: int | None) -> str:
    if not take:
        return ""
    found, truth = take.found, take.scene.equation
    given = take.scene.coefficients._asdict()
    true_latex = equation_latex({name: value / given[truth.coefficients[0]] for name, value in given.items()})
    mark = "&nbsp;✓" if found.equation == truth.number else "&nbsp;✗" * (found.status != "undetermined")
    rows = {"found": _found_latex(found), "true": true_latex}
    parts = [
        f'<b data-figure="verdict">{found.headline}{mark}</b>',
        *(f'<span class="soft label">{name}</span> ${latex}$' for name, latex in rows.items() if latex),
    ]
    if answer:
        parts.insert(0, _marked(answer, truth.number))
    elif remark := _remark(take):
        parts.append(f'<span class="soft">{remark}</span>')
    return "".join(f"<p>{part}</p>" for part in (*parts, _grid_check(take)))


def _found_latex(found: Identification) -> str | None:
    """Without the part of B that is zero within its interval."""
    if not (found.coefficients and found.intervals):
        return None
    certain = {name: not low <= 0 <= high for name, (low, high) in found.intervals.items()}
    return equation_latex(
        {name: float(f"{value:.4g}") * certain[name] for name, value in found.coefficients.items()}
    )


def _remark(take: Take) -> str:
    found, truth = take.found, take.scene.equation
    if not take.movie["limits"][0] < take.movie["limits"][1]:
        return "Nothing happens yet. " + (
            "Raise two edges." if truth.steady else "Paint a hill, or shake an edge."
        )
    if found.equation is None:
        return escape(found.reason)
    missed = [f"${TERM_LATEX[term]}$" for term in truth.terms if term not in EQUATIONS[found.equation].terms]
    return f"This movie shows too little of {' and '.join(missed)} to count it." if missed else ""


def _marked(answer: int, truth: int) -> str:
    if answer == truth:
        return f'<b data-figure="answer">✓ Your guess is right: {EQUATIONS[truth].name}.</b>'
    slips = [
        f"{'has' if term in EQUATIONS[truth].terms else 'has no'} ${TERM_LATEX[term]}$"
        for term in TERMS
        if getattr(EQUATIONS[answer], term) != getattr(EQUATIONS[truth], term)
    ]
    guessed = EQUATIONS[answer].name
    return f'<b data-figure="answer" class="warning">✗ You said {guessed}, but it {" and ".join(slips)}</b>'


def standing(score: int, answered: int, over: bool) -> str:
    caption = "right. <b>That is the end of this quiz.</b>" if over else "right so far"
    return f'<div class="figure" data-figure="score">{score} of {answered}</div>{caption}'


def caution(take: Take | None) -> str:
    if take and take.scene.e and take.scene.edges == "raised":  # A jump: no grid resolves it.
        return "⚠ Sharp front, under-resolved"
    return "⚠ Under-resolved" if take and take.grid_change > UNDER_RESOLVED else ""


def _grid_check(take: Take) -> str:
    own, other = (f"{refine * (POINTS - 1) + 1}²" for refine in (take.scene.refine, take.other_refine))
    change = f"{take.grid_change:.1%}" if take.grid_change < 0.99 else "100% or more"
    tone, opening = ("warning", f"{caution(take)} on") if caution(take) else ("soft", "Solved on")
    return f'<span class="{tone}">{opening} {own}; {other} differs by {change}.</span>'


def brush_note(take: Take | None, brush: str, remark: str) -> str:
    if take and take.scene.equation.steady and brush != "wall":
        return remark or "A steady field has no start: only walls count."
    return remark or ("Drag on it to build a wall." if brush == "wall" else "Drag on it to paint the start.")


def strangers(predictions: Mapping[str, xr.Dataset]) -> list[str]:
    """The pipelines to which this movie is not familiar."""
    return [name for name, prediction in predictions.items() if not prediction.familiar]


def terms_note(predictions: Mapping[str, xr.Dataset]) -> str:
    return ("", "The grey one never saw such a movie.", "Neither ever saw such a movie.")[
        len(strangers(predictions))
    ]


def signal_note(portrait: xr.Dataset) -> str:
    if not portrait.signal.values.any():
        return "nothing changes"
    return "no ripple" if np.isnan(portrait.upper.values).all() else "dashed: envelopes"


def spectrum_note(portrait: xr.Dataset) -> str:
    return "of the time signal" if portrait.spectrum.values.any() else "nothing changes"


def motion_note(portrait: xr.Dataset) -> str:
    return f"orange: mean, {float(portrait.motion):.2f} cells"


def symmetry_note(portrait: xr.Dataset) -> str:
    return "dashed: mirrored" if portrait.profile.values.any() else "edges set no direction"
