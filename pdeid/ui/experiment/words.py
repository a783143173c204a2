"""The Experiment tab's figures and sentences, as HTML."""

from pdeid.equations import ALL_EQUATIONS, EQUATIONS, FURTHER, TERM_LATEX
from pdeid.experiments import published
from pdeid.models.terms import terms_in
from pdeid.plots.style import in_percent
from pdeid.plots.terms import TERM_LABELS
from pdeid.simulation import Study
from pdeid.ui.experiment.work import Sample, Scores
from pdeid.ui.parts import short_name

ROBUSTNESS_NOTE = (
    "Leave-one-out accuracy as one setting changes. The paper's features read the ripple that a sharp front "
    "makes as it crosses the grid, so they depend on noise and grids. "
    "<i>balance</i> tests the equation itself."
)
TRANSFER_NOTE = (
    "The models train on a few equations, which show each term both present and absent, and name all the "
    "others. The line is the mean of 20 random choices, and the band goes from the worst to the best."
)
_LATEX = TERM_LATEX | {term: further.latex.lstrip("+- ") for term, further in FURTHER.items()}


def headline(scores: Scores | None) -> str:
    ours = theirs = "–"
    tested, whose, remark = "accuracy", "published", ""
    if scores:
        study, held_out, counts = scores.trial.study, scores.trial.held_out, scores.result.confusion.values
        ours = f"{in_percent(scores.result.accuracy, 1)}%"
        theirs = f"{published.BY_EQUATION.get(held_out or 0, published.LEAVE_ONE_OUT):.1%}"
        tested = f"{counts.trace():,} of {counts.sum():,} right"
        if study != Study(samples=study.samples, seed=study.seed):
            whose = "published, paper's set-up"
        if study.samples == 1:
            remark = "One sample each is too few to learn from: this figure is mostly luck."
        elif study.further:
            remark = f"{len(study.equations)} equations. No model saw the one it names."
        elif study.setup == "varied":
            remark = "Random starts, edges and outlines."
        else:
            remark = "No model saw the equation that it names."
    # The paper has no figure to set beside a study with further terms.
    beside = f'<div class="soft"><div class="figure" data-figure="published">{theirs}</div>{whose}</div>'
    return f"""
        <div style="display: flex; flex-wrap: wrap; gap: 0 22px; align-items: center; min-height: 4.3em">
          <div><div class="figure" data-figure="accuracy">{ours}</div>{tested}</div>
          {"" if scores and scores.trial.study.further else beside}
          <div class="{"warning" if scores and scores.trial.study.samples == 1 else "soft"}"
               style="flex: 1 1 8em; line-height: 1.3">{remark}</div>
        </div>"""


def terms_right(scores: Scores) -> dict[str, float]:
    """For each term, the share of the samples in which its model was right."""
    predictions = scores.result.predictions
    terms = scores.trial.study.terms
    right = terms_in(predictions.equation.values, terms) == terms_in(predictions.predicted.values, terms)
    return dict(zip(terms, right.mean(axis=0), strict=True))


def footnote(scores: Scores | None) -> str:
    if not scores:
        return ""
    study, shares = scores.trial.study, terms_right(scores).items()
    right = ", ".join(f"{TERM_LABELS[term]}&nbsp;<b>{in_percent(share)}%</b>" for term, share in shares)
    coarse = f" The {study.solver_points}² grid under-resolves the waves' fronts." * (study.setup == "paper")
    return f"Right by term: {right}.<br>Click a cell for its samples.{coarse}{_worst_cell(scores)}"


def _worst_cell(scores: Scores) -> str:
    """In words, where the cells are small."""
    if not scores.trial.study.further or scores.result.accuracy == 1:
        return ""
    counts = scores.result.confusion
    wrong = (counts * (counts.true != counts.predicted)).to_series()
    true, predicted = wrong.idxmax()
    return f" Most often wrong: {true} taken for {predicted}."


def row_labels(scores: Scores | None) -> str:
    """The equations beside the matrix: each of eight in full, or the eight again under each further term."""
    if not (scores and scores.trial.study.further):
        rows = "".join(
            f"<div><div class=short>{short_name(equation)}</div><div class=long>"
            f"<b>{equation.number}</b> {equation.name}<br>"
            f"<span class=soft>${equation.latex}$</span></div></div>"
            for equation in EQUATIONS.values()
        )
        return f"<div class=eight>{rows}</div>"
    equations, blocks = list(scores.trial.study.equations.values()), []
    for first in range(0, len(equations), len(EQUATIONS)):
        further = equations[first].further
        title = "+ both" if len(further) == 2 else f"+ {', '.join(further)}" if further else "the eight"
        rows = "".join(
            f"<div><span>{'… with B' if plain.convection else plain.name}</span> "
            f"<b>{equation.number}</b></div>"
            for equation, plain in zip(equations[first:], EQUATIONS.values(), strict=False)
        )
        blocks.append(f"<div class=block><b class=title>{title}</b><div class=rows>{rows}</div></div>")
    return f"<div class=many>{''.join(blocks)}</div>"


def samples_behind(scores: Scores | None, wanted: int) -> str:
    if not scores:
        return ""
    count = scores.trial.study.samples
    refining = f", on the way to {wanted:,}" if count < wanted else ""
    return f"{count:,} {'sample' if count == 1 else 'samples'} per equation{refining}"


def sample_note(sample: Sample | None) -> str:
    if not sample:
        return ""
    names = ALL_EQUATIONS[int(sample.field.equation)].coefficients[1:]
    values = ", ".join(f"{name} = {float(sample.field[name]):.3g}" for name in names)
    return f"{sample.place} of {sample.count}" + (values and f": {values}")


def term_table(sample: Sample | None) -> str:
    """Each term's model against the truth."""
    if not sample:
        return ""
    true, predicted = (ALL_EQUATIONS[int(sample.prediction[name])] for name in ("equation", "predicted"))
    rows = "".join(
        f"<tr><td>${_LATEX[term]}$</td><td>{'present' if term in true.terms else 'absent'}</td>"
        f"<td>{float(sample.prediction.probability.sel(term=term)):.0%} present</td>"
        + (
            "<td>✓ right"
            if (term in true.terms) == (term in predicted.terms)
            else '<td class="warning"><b>✗ erred</b>'
        )
        + "</td></tr>"
        for term in sample.prediction.term.values
    )
    titles = "<tr><th>term</th><th>truth</th><th>its model says</th><th></th></tr>"
    return f'<table style="width: 100%">{titles}{rows}</table>'
