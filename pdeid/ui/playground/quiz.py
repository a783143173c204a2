"""The quiz: its mystery movies, and where the player stands."""

from typing import Any

import numpy as np
import param

from pdeid.equations import EQUATIONS, TERMS, equation_with
from pdeid.ui.playground.scene import PRESETS, SETTINGS_OF_SCENES, Scene
from pdeid.ui.tab import State

ROUND = len(EQUATIONS)
MOST_QUESTIONS = 200
MOST_SEED = 999_999_999


def mystery(seed: int, question: int) -> Scene:
    """Each round of eight questions has every equation once. All play on the paper's square."""
    round_number, turn = divmod(question - 1, ROUND)
    number = int(np.random.default_rng([seed, round_number]).permutation(list(EQUATIONS))[turn])
    rng, preset = np.random.default_rng([seed, round_number, turn + 1]), PRESETS[number]
    # On the sliders' steps, so that the movie can be taken over and played with.
    e, d, c, bx, by = (
        step * round(preset[name] * rng.uniform(0.8, 1.3) / step)
        for name, step in (("e", 1), ("d", 10), ("c", 10), ("bx", 100), ("by", 100))
    )
    return Scene(e, d, c, bx, by, **SETTINGS_OF_SCENES["Paper's square"], noise=0, seed=seed)  # type: ignore[arg-type]


class QuizState(State):
    """The quiz's part of the Playground's state. Each action does nothing when it is repeated."""

    mode: Any = param.Selector(objects={"Explore": "explore", "Quiz": "quiz"})
    seed = param.Integer(0, bounds=(0, MOST_SEED), doc="Of the noise, and of a quiz that has no answer yet.")
    quiz_seed = param.Integer(0, bounds=(0, MOST_SEED), label="Quiz number", doc="Another starts a new quiz.")
    question = param.Integer(1, bounds=(1, MOST_QUESTIONS))
    guess = param.ListSelector(
        [], objects={"uₜₜ, inertia": "u_tt", "uₜ, drag": "u_t", "B·∇u, flow": "convection"}
    )
    answers = param.String(
        regex=rf"\A[1-8]{{0,{MOST_QUESTIONS}}}\Z", doc="The equation guessed in each question."
    )

    def __init__(self, **params: Any) -> None:
        super().__init__(**{"quiz_seed": params.get("seed", 0)} | params)
        self.param.watch(self._reseed, ["seed", "quiz_seed"])

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | {"quiz_seed": self.seed}

    @property
    def asked(self) -> int:
        """The open question. None can be skipped."""
        return min(self.question, len(self.answers) + 1)

    @property
    def last(self) -> int:
        """The question that ends the quiz: a link may lead into a later round."""
        return ROUND * -(-self.asked // ROUND)

    @property
    def answer(self) -> int | None:
        """The equation guessed in this question, once the guess is handed in."""
        given = self.answers[self.asked - 1 : self.asked]
        return int(given) if given and self.mode == "quiz" else None

    @property
    def secret(self) -> bool:
        return self.mode == "quiz" and self.answer is None

    @property
    def over(self) -> bool:
        return self.answer is not None and self.asked == self.last

    @property
    def score(self) -> int:
        truths = (mystery(self.quiz_seed, k + 1).equation.number for k in range(len(self.answers)))
        return sum(int(answer) == truth for answer, truth in zip(self.answers, truths, strict=True))

    def hand_in(self) -> None:
        if self.secret:
            self.answers += str(equation_with(*(term in self.guess for term in TERMS)).number)

    def next_question(self) -> None:
        if self.answer is not None and not self.over:
            self.param.update(question=self.asked + 1, guess=[])

    def new_quiz(self) -> None:
        if self.over:
            self.quiz_seed = (self.quiz_seed + 1) % (MOST_SEED + 1)

    def _reseed(self, *events: param.parameterized.Event) -> None:
        if any(event.name == "quiz_seed" for event in events):
            self.param.update(question=1, guess=[], answers="")
        elif not self.answers:
            self.quiz_seed = self.seed
