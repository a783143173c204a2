"""The contest's settings."""

from functools import partial
from typing import Any

import param

from pdeid.equations import EQUATIONS
from pdeid.features.catalogue import FAMILY_SETS
from pdeid.plots.terms import SEEN
from pdeid.simulation import Study
from pdeid.ui.cnn import work
from pdeid.ui.tab import State


class CnnState(State):
    settings = ("held_out", "scope", "families", "samples", "seed", "train", "finished")

    held_out: Any = param.Selector(
        default=7,
        objects={str(equation): number for number, equation in EQUATIONS.items()},
        label="Held-out equation",
    )
    scope: Any = param.Selector(
        default="all",
        objects={
            "the 80/20 split only": "split",
            "this equation only": "one",
            "this one and the split": "both",
            "this one, then all": "all",
        },
        label="Test the CNN on",
    )
    families: Any = param.Selector(objects={"paper's five": "paper", "balance": "balance"}, label="Features")
    samples = param.Integer(32, bounds=(4, 384), step=4, label="Samples per equation")
    seed = param.Integer(0, bounds=(0, 999_999_999))
    train = param.Boolean(True, doc="False stops the CNN's training, and keeps the finished tests.")
    finished = param.ListSelector([], objects=[SEEN, *EQUATIONS], doc="Those tests, for the link to hold.")

    contest = param.Parameter(doc="Both models' results so far, by held-out equation and for the split.")
    movies = param.List()

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.job = self.new_job()
        self.param.watch(self._note_finished, ["train", "samples", "seed", "finished"], onlychanged=False)

    @property
    def rules(self) -> work.Rules:
        tests: dict[str, tuple[work.Test, ...]] = {
            "split": (SEEN,),
            "one": (self.held_out,),
            "both": (self.held_out, SEEN),
            "all": tuple(dict.fromkeys((self.held_out, SEEN, *EQUATIONS))),
        }
        study = Study(samples=self.samples, seed=self.seed)
        return work.Rules(
            study, self.families, self.held_out, tests[self.scope], self.train, tuple(self.finished)
        )

    @property
    def training(self) -> bool:
        return self.job.running and not set(self.rules.wanted) <= set(self._ended())

    def switch_training(self) -> None:
        self.train = not self.training

    def refresh(self) -> None:
        self.job.start(partial(work.contest, self.rules), key=self.rules)

    def python(self) -> str:
        rules, contest = self.rules, self.contest
        tests = list(contest.cnn) if contest and contest.obstacle else rules.wanted
        held_out = [test for test in tests if test != SEEN]
        lines = [
            "import pdeid",
            "",
            f"dataset = pdeid.make_dataset(pdeid.Study(samples={self.samples}, seed={self.seed}))",
            f"features = pdeid.extract_features(dataset, families={list(FAMILY_SETS[self.families])})",
            "by_features = pdeid.leave_one_out(features).by_equation",
            f"by_features[{SEEN!r}] = pdeid.split_test(features, seed={self.seed}).accuracy",
            "by_cnn = {}",
        ]
        if held_out:
            lines += [
                f"for number in {held_out}:",
                f"    result = pdeid.leave_one_out(dataset, 'cnn', held_out=number, seed={self.seed})",
                "    by_cnn[number] = result.accuracy",
            ]
        if SEEN in tests:
            lines += [f"by_cnn[{SEEN!r}] = pdeid.split_test(dataset, 'cnn', seed={self.seed}).accuracy"]
        return "\n".join([*lines, "print(by_features, by_cnn, sep='\\n')", ""])

    def _ended(self) -> list[work.Test]:
        return list(self.contest.cnn) if self.contest and self.contest.rules.study == self.rules.study else []

    def _note_finished(self, *events: param.parameterized.Event) -> None:
        if all(event.name != "finished" for event in events):
            self.finished = [] if self.train else self._ended()
