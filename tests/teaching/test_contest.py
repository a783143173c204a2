"""The state of the Features or CNN tab, without a browser."""

import sys

import pytest

import pdeid.models
from pdeid.ui.cnn import words
from pdeid.ui.cnn.state import CnnState
from pdeid.ui.lessons.state import LessonsState
from pdeid.ui.lessons.words import outcome


def accuracies(results):
    return {test: result.accuracy for test, result in results.items()}


def test_the_python_gives_the_screen_and_visitors_share_the_training():
    chosen = {"samples": 4, "seed": 2, "held_out": 2, "scope": "both"}
    state = CnnState(**chosen).wait()
    exec(state.python(), names := {})
    assert names["by_features"] == accuracies(state.contest.features)
    assert names["by_cnn"] == accuracies(state.contest.cnn)
    assert list(names["by_cnn"]) == [2, "seen"]
    assert names["result"].predictions.equals(state.contest.cnn[2].predictions)
    assert CnnState(**chosen).wait().contest.cnn[2] is state.contest.cnn[2]

    state.train = False
    assert list(state.wait().contest.cnn) == [2, "seen"]
    assert list(CnnState(**chosen, train=False, finished=state.finished).wait().contest.cnn) == [2, "seen"]
    state.seed = 3
    assert state.wait().contest.cnn == {}
    assert CnnState(**chosen, train=False).wait().contest.cnn == {}


def test_stopping_keeps_the_features_and_trains_no_further():
    state = CnnState(samples=8, seed=3)
    state.open()
    state.train = False
    contest = state.wait().contest
    assert (len(contest.features), contest.cnn) == (9, {})
    assert "stopped after 0 of the CNN's 9 tests" in words.status(contest)
    assert "'cnn'" not in state.python()


@pytest.fixture
def without_torch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "pdeid.models.cnn", raising=False)
    monkeypatch.delattr(pdeid.models, "cnn", raising=False)


def test_without_torch_the_features_show_beside_how_to_add_it(without_torch):
    state = CnnState(samples=4, seed=4).wait()
    assert len(state.contest.features) == 9
    assert "pip install" in words.headline(state.contest)
    exec(state.python(), {})

    lesson = LessonsState(lesson=4, prediction=1, cnn={"train": True, "samples": 4, "seed": 4}).wait()
    assert "pip install" in outcome(lesson)
