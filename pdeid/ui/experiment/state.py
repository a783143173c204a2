"""The Experiment tab's settings, and which work each of them calls for."""

from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import Any, Self

import param

from pdeid.equations import ALL_EQUATIONS
from pdeid.errors import InputError
from pdeid.features import FAMILIES, PAPER_FAMILIES
from pdeid.plots.experiments import PROTOCOL_LABELS
from pdeid.simulation import Study
from pdeid.ui.experiment import work
from pdeid.ui.experiment.script import script
from pdeid.ui.tab import State

# Per equation: one visitor must not take the whole server.
MOST_SAMPLES, MOST_IF_WIDE = 1024, 128
PAPER = Study()
PRESETS = {"paper": PAPER, "varied": Study.varied(), "wide": Study.wide()}
# The wide study opens on as many movies as the paper's, and on what it is there to show.
IF_WIDE = {"samples": 96, "families": ["balance"], "detail": "transfer"}
RANGES = ("diffusivity", "stiffness", "damping", "peclet", "direction", "edge_value", "decay", "anisotropy")
PRESET_SETTINGS = (*RANGES, "noise")
STUDY_SETTINGS = (*PRESET_SETTINGS, "samples", "seed", "solver_points")
NUMBERS = {str(equation): number for number, equation in ALL_EQUATIONS.items()}


def _preset(setup: str) -> dict[str, Any]:
    ranges = {name: getattr(PRESETS.get(setup, PAPER), name) for name in PRESET_SETTINGS}
    return ranges | IF_WIDE if setup == "wide" else ranges


class ExperimentState(State):
    settings = (
        "setup",
        *STUDY_SETTINGS,
        "held_out",
        "families",
        "detail",
        "protocol",
        "against",
        "true",
        "predicted",
        "example",
    )

    setup: Any = param.Selector(
        objects={"Paper's study": "paper", "Varied study": "varied", "Wide study": "wide"},
        doc="Choosing one also sets the ranges and the noise to its own.",
    )
    held_out: Any = param.Selector(objects={"each in turn": None} | NUMBERS, label="Held-out equation")
    families = param.ListSelector(list(PAPER_FAMILIES), objects=list(FAMILIES))
    diffusivity = param.Range(PAPER.diffusivity, bounds=(0.5, 30), label="Diffusivity c")
    stiffness = param.Range(PAPER.stiffness, bounds=(10, 2000), label="Wave stiffness c")
    damping = param.Range(PAPER.damping, bounds=(10, 1000), label="Damping d")
    peclet = param.Range(PAPER.peclet, bounds=(0.5, 40), label="Péclet number |B|/c")
    direction = param.Range(PAPER.direction, bounds=(0, 6.28), label="Direction of B, rad")
    edge_value = param.Range(PAPER.edge_value, bounds=(0, 20), label="Edge values")
    decay = param.Range(PAPER.decay, bounds=(1, 400), label="Decay k/c")
    anisotropy = param.Range(PAPER.anisotropy, bounds=(1.1, 8), label="Anisotropy ratio")
    noise = param.Number(PAPER.noise, bounds=(0, 1), step=0.01)
    samples = param.Integer(PAPER.samples, bounds=(1, MOST_SAMPLES), label="Samples each")
    seed = param.Integer(PAPER.seed, bounds=(0, 999_999_999))
    solver_points: Any = param.Selector(
        default=PAPER.solver_points, objects={f"{n}²": n for n in (21, 41, 61, 81)}, label="Solver grid"
    )

    detail: Any = param.Selector(
        objects={name.title(): name for name in ("families", "samples", "robustness", "transfer")},
        doc="What is beside the matrix.",
    )
    protocol: Any = param.Selector(objects={label: name for name, label in PROTOCOL_LABELS.items()})
    against: Any = param.Selector(
        objects={"noise": "noise", "solver grid": "solver_points", "movie grid": "points"}
    )
    true: Any = param.Selector(default=5, objects=NUMBERS, label="True equation", doc="The open cell's row.")
    predicted: Any = param.Selector(
        default=5, objects=NUMBERS, label="Predicted as", doc="The open cell's column."
    )
    example = param.Integer(
        1, bounds=(1, MOST_SAMPLES), label="Sample", doc="Which of the cell's samples; it wraps."
    )

    scores = param.Parameter(doc="The leave-one-out result, with the settings that it came from.")
    bars = param.Parameter(doc="The ablation on the screen.")
    gains = param.Parameter(doc="The importance on the screen.")
    bar_samples = param.Integer(doc="Samples per equation behind the ablation and the importance.")
    cell = param.Parameter((), doc="(true, predicted) while a cell is open.")
    sample = param.Parameter(doc="One sample of the open cell.")
    curves = param.Parameter(doc="The robustness on the screen.")
    learning = param.Parameter(doc="The transfer curve on the screen.")
    learning_samples = param.Integer(doc="Samples per equation behind that curve.")

    def __init__(self, **params: Any) -> None:
        super().__init__(**deepcopy(_preset(params.get("setup", "paper"))) | params)
        self.matrix_job, self.bars_job = self.new_job(), self.new_job()
        self.sample_job, self.robustness_job = self.new_job(), self.new_job()
        self.transfer_job, self._spare_job = self.new_job(), self.new_job()
        self._detail_jobs = {
            "families": self.bars_job,
            "robustness": self.robustness_job,
            "transfer": self.transfer_job,
        }
        self._setup = self.setup
        self.param.watch(self._load_preset, list(self.settings), onlychanged=False)
        self.param.watch(self._follow_held_out, ["held_out", "detail", "true"], onlychanged=False)
        self.param.watch(lambda _: self._refresh_sample(), "scores")

    @property
    def study(self) -> Study:
        return replace(PRESETS[self.setup], **{name: getattr(self, name) for name in STUDY_SETTINGS})

    @property
    def most_samples(self) -> int:
        return MOST_IF_WIDE if self.setup == "wide" else MOST_SAMPLES

    @property
    def result(self) -> Any:
        """The `leave_one_out` result on the screen, or None while that belongs to other settings."""
        return None if self.matrix_job.stale else self.scores and self.scores.result

    @property
    def ablation(self) -> Any:
        """Computed now unless it is on the screen, as are `importance`, `robustness` and `transfer`."""
        return self._completed("families").bars

    @property
    def importance(self) -> Any:
        return self._completed("families").gains

    @property
    def robustness(self) -> Any:
        return self._completed("robustness").curves

    @property
    def transfer(self) -> Any:
        return self._completed("transfer").learning

    @property
    def problem(self) -> str:
        return self.matrix_job.message

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | _preset(self.setup)

    def open_cell(self, true: int, predicted: int) -> None:
        """Show the cell's first sample, or its next if it is open."""
        example = self.example % MOST_SAMPLES + 1 if self.cell == (true, predicted) else 1
        self.param.update(detail="samples", true=true, predicted=predicted, example=example)

    def refresh(self) -> None:
        self.cell = (self.true, self.predicted) if self.detail == "samples" else ()
        try:
            trial = self._trial()
        except InputError as error:
            for job in self._jobs:
                job.cancel(str(error))
            return
        self.matrix_job.start(partial(work.scores, trial), key=trial)
        self._spare_job.start(partial(work.other_families, trial.first), key=trial.first)
        for detail, job in self._detail_jobs.items():
            if detail == self.detail:
                self._start(detail)
            elif job.running:
                job.cancel()
        self._refresh_sample()

    def python(self) -> str:
        try:
            return script(
                replace(self._trial(), protocol=self.protocol),
                self.detail,
                (self.true, self.predicted),
                self.example,
            )
        except InputError as error:
            return f"# {error}"

    def _trial(self) -> work.Trial:
        if not self.families:
            raise InputError("No feature family is chosen. Tick at least one.")
        if self.samples > self.most_samples:
            raise InputError(f"Here this study takes at most {self.most_samples} samples per equation.")
        if self.held_out not in (None, *PRESETS[self.setup].equations):
            raise InputError(f"Equation {self.held_out} is only in the wide study.")
        families = tuple(name for name in FAMILIES if name in self.families)
        return work.Trial(self.study, families, self.held_out)

    def _start(self, detail: str) -> None:
        trial = replace(self._trial(), protocol=self.protocol)
        if detail == "families":
            self.bars_job.start(partial(work.bars, trial), key=trial)
        elif detail == "transfer":
            whole = work.Trial(trial.study, trial.families, None)
            self.transfer_job.start(partial(work.learning, whole), key=whole)
        else:
            self.robustness_job.start(partial(work.curves, trial.first), key=trial.first)

    def _completed(self, detail: str) -> Self:
        self._start(detail)
        job = self._detail_jobs[detail]
        job.wait()
        if job.message:
            raise InputError(job.message)
        return self

    def _refresh_sample(self) -> None:
        if self.matrix_job.stale:
            self.sample_job.cancel(self.matrix_job.message)
            self.sample_job.stale = True
        elif self.detail == "samples" and self.scores:
            which = (self.true, self.predicted, self.example)
            self.sample_job.start(partial(work.sample, self.scores, *which), key=(self.scores.trial, which))

    def _follow_held_out(self, *events: param.parameterized.Event) -> None:
        """Only the held-out equation's row has samples to open, unless the reader names another."""
        named = any(event.name == "true" for event in events)
        if self.detail == "samples" and not named and self.held_out not in (None, self.true):
            self.param.update(true=self.held_out, predicted=self.held_out, example=1)

    def _load_preset(self, *events: param.parameterized.Event) -> None:
        if self.setup != self._setup:
            defaults, equations = self.defaults(), PRESETS[self.setup].equations
            absent = [
                name for name in ("held_out", "true", "predicted") if getattr(self, name) not in equations
            ]
            reset = {*_preset(self._setup), *_preset(self.setup), *absent} - {event.name for event in events}
            self._setup = self.setup
            self.param.update({name: deepcopy(defaults[name]) for name in reset})
