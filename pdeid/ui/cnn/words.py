"""The contest's figures and sentences. Those with tags in them are HTML."""

from html import escape

from pdeid.equations import EQUATIONS
from pdeid.experiments import Result
from pdeid.plots.style import in_percent
from pdeid.plots.terms import SEEN, TERM_LABELS
from pdeid.ui.cnn.work import Contest, Test, commonest

ABOUT = (
    "Both learn one yes-or-no answer per term, from the same movies. XGBoost reads a few physical features; "
    "the paper's 3D CNN reads the movie itself. A held-out equation is one that neither has seen."
)


def headline(contest: Contest | None) -> str:
    if not contest:
        return '<div style="height: 58px"></div>'
    rules = contest.rules
    test = rules.tests[0]
    pending = "…" if test in rules.wanted and not contest.obstacle else "–"
    features = f"{in_percent(contest.features[test].accuracy)}%"
    cnn = f"{in_percent(contest.cnn[test].accuracy)}%" if test in contest.cnn else pending
    subject = (
        "right on new samples of the equations that they trained on."
        if test == SEEN
        else f"right on equation {test} ({EQUATIONS[rules.held_out].name}), after training on the others."
    )
    remark = (
        f'<b class="warning" role="alert">{escape(contest.obstacle)}</b>' if contest.obstacle else subject
    )
    return f"""
        <div style="display: flex; gap: 22px; align-items: center; min-height: 58px">
          <div><div class="figure" data-figure="features">{features}</div>features</div>
          <div><div class="figure" data-figure="cnn">{cnn}</div>CNN</div>
          <div style="font-size: clamp(14px, 2.4cqw, 16px)">{remark}</div>
        </div>"""


def status(contest: Contest | None) -> str:
    if not contest:
        return ""
    rules, behind = contest.rules, f"{contest.rules.study.samples} samples per equation"
    waiting = [test for test in rules.tests if test not in contest.cnn]
    if contest.obstacle or not waiting:
        return behind
    if not rules.train:
        return f"{behind}; stopped after {len(contest.cnn)} of the CNN's {len(rules.tests)} tests"
    return (
        f"{behind}; training the CNN for {_named(waiting[0])} ({len(contest.cnn) + 1} of {len(rules.tests)})"
    )


def _named(test: Test) -> str:
    return "the 80/20 split" if test == SEEN else f"held-out equation {test}"


def truth_note(contest: Contest | None) -> str:
    if not contest:
        return ""
    terms = ", ".join(TERM_LABELS[term] for term in EQUATIONS[contest.rules.held_out].terms)
    return f"equation {contest.rules.held_out} has {terms or 'none of these'}"


def answer(result: Result) -> str:
    number, count = commonest(result)
    return f"{EQUATIONS[number].name} in {count} of {result.predictions.sizes['sample']}"


def cnn_note(contest: Contest | None) -> str:
    result = contest and contest.cnn.get(contest.rules.held_out)
    return f"CNN: {answer(result)}" if result else ""
