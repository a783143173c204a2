"""The quiz: its mystery movies, and where the player stands."""

from typing import Any

import numpy as np
import param

from pdeid.equations import EQUATIONS, TERMS, equation_with
from pdeid.ui.playground.scene import PRESETS, SETTINGS_OF_SCENES, Scene
from pdeid.ui.playground.typed import presets
from pdeid.ui.playground.typed.sketch import Sketch
from pdeid.ui.tab import State

# The harder level's equations, which go by letter. A map would give itself away.
HARDER = [name for name, preset in presets.PRESETS.items() if not preset.patches]
LETTERS = "ABCDEF"
ROUNDS = {"eight": len(EQUATIONS), "harder": len(HARDER)}
MOST_QUESTIONS = 200
MOST_SEED = 999_999_999


def _drawn(seed: int, question: int, level: str) -> tuple[int, np.random.Generator]:
    """The question's equation, counted from 1, and the stream for its details."""
    round_number, turn = divmod(question - 1, ROUNDS[level])
    order = np.random.default_rng([seed, round_number]).permutation(ROUNDS[level])
    return int(order[turn]) + 1, np.random.default_rng([seed, round_number, turn + 1])


def mystery(seed: int, question: int) -> Scene:
    """Each round of eight questions has every equation once. All play on the paper's square."""
    number, rng = _drawn(seed, question, "eight")
    preset = PRESETS[number]
    # On the sliders' steps, so that the movie can be taken over and played with.
    e, d, c, bx, by = (
        step * round(preset[name] * rng.uniform(0.8, 1.3) / step)
        for name, step in (("e", 1), ("d", 10), ("c", 10), ("bx", 100), ("by", 100))
    )
    return Scene(e, d, c, bx, by, **SETTINGS_OF_SCENES["Paper's square"], noise=0, seed=seed)  # type: ignore[arg-type]


def harder_mystery(seed: int, question: int) -> Sketch:
    """A preset with other values, and with three hills in place of its painting."""
    number, rng = _drawn(seed, question, "harder")
    preset = presets.PRESETS[HARDER[number - 1]]
    values = {
        name: round(first * rng.uniform(0.9, 1.1), 2) for name, first in preset.settings["values"].items()
    }
    strokes = "".join(f"h{x},{y}" for x, y in rng.integers(20, 81, (3, 2)))
    return preset.sketch(values=values, strokes=strokes, seed=int(rng.integers(1000)))


class QuizState(State):
    """The quiz's part of the Playground's state. Each action does nothing when it is repeated."""

    mode: Any = param.Selector(objects={"The eight": "explore", "Any equation": "any", "Quiz": "quiz"})
    level: Any = param.Selector(objects={"The eight equations": "eight", "Harder: six others": "harder"})
    seed = param.Integer(0, bounds=(0, MOST_SEED), doc="Of the noise, and of a quiz that has no answer yet.")
    quiz_seed = param.Integer(0, bounds=(0, MOST_SEED), label="Quiz number", doc="Another starts a new quiz.")
    question = param.Integer(1, bounds=(1, MOST_QUESTIONS))
    guess = param.ListSelector(
        [], objects={"uₜₜ, inertia": "u_tt", "uₜ, drag": "u_t", "B·∇u, flow": "convection"}
    )
    pick = param.Integer(0, bounds=(0, len(HARDER)), doc="The guess at the harder level; 0 for none yet.")
    answers = param.String(
        regex=rf"\A[1-8]{{0,{MOST_QUESTIONS}}}\Z", doc="The equation guessed in each question."
    )

    def __init__(self, **params: Any) -> None:
        super().__init__(**{"quiz_seed": params.get("seed", 0)} | params)
        self.param.watch(self._reseed, ["seed", "quiz_seed", "level"])

    def defaults(self) -> dict[str, Any]:
        return super().defaults() | {"quiz_seed": self.seed}

    @property
    def asked(self) -> int:
        """The open question. None can be skipped."""
        return min(self.question, len(self.answers) + 1)

    @property
    def last(self) -> int:
        """The question that ends the quiz: a link may lead into a later round."""
        return ROUNDS[self.level] * -(-self.asked // ROUNDS[self.level])

    @property
    def truth(self) -> int:
        """The right answer to this question."""
        return _drawn(self.quiz_seed, self.asked, self.level)[0]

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
        truths = (_drawn(self.quiz_seed, k + 1, self.level)[0] for k in range(len(self.answers)))
        return sum(int(answer) == truth for answer, truth in zip(self.answers, truths, strict=True))

    def hand_in(self) -> None:
        if self.secret and self.level == "harder":
            self.answers += str(self.pick or "")
        elif self.secret:
            self.answers += str(equation_with(*(term in self.guess for term in TERMS)).number)

    def next_question(self) -> None:
        if self.answer is not None and not self.over:
            self.param.update(question=self.asked + 1, guess=[], pick=0)

    def new_quiz(self) -> None:
        if self.over:
            self.quiz_seed = (self.quiz_seed + 1) % (MOST_SEED + 1)

    def _reseed(self, *events: param.parameterized.Event) -> None:
        if any(event.name != "seed" for event in events):
            self.param.update(question=1, guess=[], pick=0, answers="")
        elif not self.answers:
            self.quiz_seed = self.seed
