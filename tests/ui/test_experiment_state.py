import gc
import weakref
from types import SimpleNamespace

import pytest
import xarray as xr
from bokeh.document import Document

import pdeid
from pdeid.plots.style import in_percent
from pdeid.ui.experiment import work
from pdeid.ui.experiment.state import ExperimentState
from tests.ui.library import in_own_thread, library_features, library_result


def test_a_first_result_comes_before_the_whole_studys(monkeypatch):
    monkeypatch.setattr(work, "FIRST_SAMPLES", 2)
    trial = work.Trial(pdeid.Study(samples=3, seed=41), ("motion",), None)

    def samples_shown():
        return [
            int(each["scores"].result.confusion[0].sum()) for each in work.scores(trial, lambda share: None)
        ]

    assert samples_shown() == [2, 3]
    assert samples_shown() == [3]  # The next visitor gets the whole at once.


@pytest.mark.parametrize(
    "settings",
    [
        {"held_out": 5, "noise": 0.05, "damping": (100, 120), "seed": 3, "protocol": "split"},
        {
            "setup": "varied",
            "noise": 0.0,
            "families": ["balance", "motion"],
            "detail": "samples",
            "true": 3,
            "predicted": 3,
            "example": 2,
        },
        {"setup": "wide", "samples": 2, "decay": (30, 40), "held_out": 20},
    ],
)
def test_copy_as_python_gives_what_the_screen_shows(settings):
    state, names = ExperimentState(**{"samples": 5} | settings).wait(), {}
    exec(state.python(), names)
    xr.testing.assert_allclose(names["result"].predictions, state.result.predictions)
    if state.detail == "families":
        xr.testing.assert_allclose(names["ablation"], state.ablation)
        xr.testing.assert_allclose(names["importance"], state.importance)
    elif state.detail == "transfer":
        xr.testing.assert_allclose(names["transfer"], state.transfer)
    else:
        xr.testing.assert_allclose(names["u"], state.sample.field.u)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"families": []}, "No feature family"),
        ({"damping": (300, 100)}, "is empty"),
        ({"solver_points": 21, "peclet": (8, 30)}, "too steep"),
        ({"held_out": 20}, "only in the wide study"),
    ],
)
def test_impossible_settings_get_a_sentence_and_can_be_undone(settings, words):
    state = ExperimentState(samples=4).wait()
    with state.param.update(**settings):
        assert words in state.settle().matrix_job.message
        assert state.matrix_job.stale
        assert words in state.python()
        assert state.result is None
        for read in (state.wait, lambda: state.ablation, lambda: state.robustness):
            with pytest.raises(pdeid.InputError, match=words):
                read()
    assert (state.settle().matrix_job.message, state.matrix_job.stale) == ("", False)


def test_results_that_are_not_on_the_screen_belong_to_the_settings_too():
    state = ExperimentState(samples=4).wait()
    before = state.ablation
    state.param.update(detail="samples", noise=0.3)
    features = library_features(state.study)
    xr.testing.assert_allclose(
        state.wait().ablation, pdeid.ablation(features).sel(protocol=["leave_one_out"])
    )
    xr.testing.assert_allclose(state.importance, pdeid.importance(features))
    assert not state.ablation.equals(before)


@pytest.mark.parametrize("protocol", ["leave_one_out", "split"])
def test_the_python_runs_on_one_sample_and_prints_the_ablation(protocol, capsys):
    exec(ExperimentState(samples=1, protocol=protocol).python(), {})
    assert ("without" in capsys.readouterr().out) == (protocol != "split")


@pytest.mark.parametrize(
    ("right", "text"), [(3072, "100.0"), (3071, "99.97"), (3070, "99.9"), (1, "0.03"), (0, "0.0")]
)
def test_no_share_is_rounded_to_all_or_none(right, text):
    assert in_percent(right / 3072, 1) == text


def test_a_preset_sets_the_ranges_but_not_over_what_is_given_with_it():
    state = ExperimentState(samples=1)
    state.setup = "varied"
    assert state.study == pdeid.Study.varied(samples=1)
    state.param.update(setup="paper", noise=0.1)
    assert state.study == pdeid.Study(samples=1, noise=0.1)
    state.stop()


def test_a_change_of_view_recomputes_no_matrix():
    state = ExperimentState(samples=4).wait()
    state.open_cell(3, 3)
    assert not state.matrix_job.running
    first = state.wait().sample
    state.open_cell(3, 3)
    assert (first.place, state.wait().sample.place) == (1, 2)


def test_a_cell_opens_a_sample_that_was_so_confused():
    study = pdeid.Study(samples=4, noise=0.1)
    counts = library_result(study).confusion.stack(cell=["true", "predicted"])
    true, predicted = counts.cell[(counts > 0) & (counts.true != counts.predicted)].values[0]
    state = ExperimentState(samples=4, noise=0.1)
    state.open_cell(true, predicted)
    sample = state.wait().sample
    assert (sample.field.equation, sample.prediction.predicted) == (true, predicted)
    assert sample.count == counts.sel(cell=(true, predicted))


def test_an_empty_cell_says_so():
    state = ExperimentState(samples=4, held_out=1, detail="samples", true=1, predicted=8).wait()
    assert "No sample of equation 1" in state.sample_job.message
    state.held_out = 3
    assert state.wait().sample.field.equation == 3


@in_own_thread
def test_closing_stops_the_work_and_frees_the_state():
    board = pdeid.dashboard(link="seed=77")
    board.__panel__()
    job, state = board.experiment.matrix_job, weakref.ref(board.experiment)
    threads = [each._thread for each in state()._jobs if each.running]
    board.close()
    assert threads
    assert not job.running
    for thread in threads:
        thread.join()
    del board, job
    gc.collect()
    assert state() is None


@in_own_thread
def test_a_page_that_was_drawn_is_freed_in_the_order_that_a_server_closes_it():
    board, document = pdeid.dashboard(link="samples=2"), Document()
    state = weakref.ref(board.experiment.wait())
    frame = board.__panel__()
    frame.server_doc(document, location=False)
    document.models.destroy()
    frame._server_destroy(SimpleNamespace(_document=document))
    board.close()
    del board, frame, document
    gc.collect()
    assert state() is None


@in_own_thread
def test_clearing_the_last_cell_that_shows_the_dashboard_stops_its_work():
    board = pdeid.dashboard(link="seed=78")
    frame = board.__panel__()
    cells = [frame.get_root(Document()) for _ in range(2)]
    for cell, running in zip(cells, (True, False), strict=True):
        frame._cleanup(cell)
        assert board.experiment.matrix_job.running == running


def test_the_wide_preset_sets_what_it_needs_and_takes_it_back():
    state = ExperimentState(seed=2)
    before = {name: getattr(state, name) for name in state.settings}
    state.param.update(setup="wide", held_out=20, samples=129)
    assert (state.families, state.detail, state.held_out) == (["balance"], "transfer", 20)
    assert state.study == pdeid.Study.wide(samples=129, seed=2)
    assert "at most 128" in state.settle().problem
    state.setup = "paper"
    state.stop()
    assert {name: getattr(state, name) for name in state.settings} == before
