import asyncio
import itertools
import threading
from unittest.mock import Mock

import param
import pytest
from bokeh.document import Document
from panel.io.state import set_curdoc

from pdeid import InputError
from pdeid.ui.jobs import Cancelled, Job
from pdeid.ui.parts import card
from tests.ui.library import in_own_thread


class Owner(param.Parameterized):
    value = param.Parameter()


@pytest.fixture
def owner():
    return Owner()


@pytest.fixture
def job(owner):
    return Job(owner)


class Held:
    """Work that waits to be released, and notes whether it was then cancelled."""

    def __init__(self, value):
        self.value, self.release, self.ended, self.cancelled = (
            value,
            threading.Event(),
            threading.Event(),
            False,
        )

    def __call__(self, progress):
        self.release.wait()
        try:
            progress(0.5)
        except Cancelled:
            self.cancelled = True
            raise
        finally:
            self.ended.set()
        return {"value": self.value}

    def finish(self):
        self.release.set()
        self.ended.wait()


def test_the_picture_is_stale_until_the_result_arrives(owner, job):
    job.start(work := Held(1))
    assert (job.running, job.stale, owner.value) == (True, True, None)
    work.finish()
    job.wait()
    assert (job.running, job.stale, owner.value) == (False, False, 1)


def test_the_newest_work_wins_without_waiting_and_cancels_the_older(owner, job):
    job.start(older := Held("older"))
    job.start(lambda progress: {"value": "newer"})
    job.wait()
    older.finish()
    job.wait()
    assert older.cancelled
    assert owner.value == "newer"


def test_a_result_that_was_already_on_its_way_is_dropped(owner, job):
    sent = threading.Event()

    def work(progress):
        yield {"value": "older"}
        sent.set()

    job.start(work)
    sent.wait()
    job.start(newer := Held("newer"))
    job.glance(0)
    assert (owner.value, job.stale) == (None, True)
    newer.finish()


def test_equal_work_is_not_done_again_unless_it_was_cancelled(job):
    calls = []
    for step in ("a", "a", "b", "cancel", "b"):
        if step == "cancel":
            job.cancel()
        else:
            job.start(lambda progress, step=step: calls.append(step) or {}, key=step)
            job.wait()
    assert calls == ["a", "b", "b"]


@pytest.mark.parametrize(
    ("error", "sentence"),
    [(InputError("Too few."), "Too few."), (KeyError("/private"), "could not be computed")],
)
def test_an_error_becomes_a_sentence_and_the_old_result_stays_stale(owner, job, error, sentence):
    def work(progress):
        raise error

    owner.value = "old"
    job.start(work)
    job.wait()
    assert sentence in job.message
    assert "private" not in job.message
    assert (owner.value, job.stale, job.running) == ("old", True, False)


@in_own_thread
def test_results_reach_a_running_loop_on_its_own_thread_first_then_refined(owner, job):
    async def watch():
        seen, arrivals = threading.Event(), asyncio.Queue()
        owner.param.watch(lambda event: arrivals.put_nowait((event.new, threading.get_ident())), "value")

        def work(progress):
            yield {"value": "first"}
            seen.wait()
            yield {"value": "full"}

        job.start(work)
        first = await arrivals.get()
        assert (job.running, job.stale) == (True, False)
        seen.set()
        return first, await arrivals.get(), threading.get_ident()

    first, full, loop = asyncio.run(watch())
    assert [first, full] == [("first", loop), ("full", loop)]


@in_own_thread
def test_a_result_for_a_page_that_has_just_closed_is_dropped(owner):
    async def leave():
        document, context, errors = Document(), Mock(), []
        document._session_context = lambda: context
        asyncio.get_running_loop().set_exception_handler(lambda _, error: errors.append(error))
        with set_curdoc(document):
            job = Job(owner)
        job._loaded()
        job.start(lambda progress: {"value": 1})
        job._thread.join()
        document.on_change(session := lambda event: None)
        document.destroy(session)
        await asyncio.sleep(0)
        return errors

    assert asyncio.run(leave()) == []
    assert owner.value is None


def test_cancelling_the_work_of_a_closed_page_touches_none_of_its_cards(owner):
    document, context = Document(), Mock()
    document._session_context = lambda: context
    with set_curdoc(document):
        job = Job(owner)
    shown = card("Result", job=job)
    document.add_root(shown.get_root(document))
    job.start(lambda progress: (progress(0) or {} for _ in itertools.count()))
    thread = job._thread
    document.on_change(session := lambda event: None)
    document.destroy(session)
    job.cancel()
    thread.join(60)
    assert shown.running and not thread.is_alive()


@in_own_thread
def test_work_that_outlasts_its_event_loop_is_still_delivered(owner, job):
    async def start():
        job.start(work)

    work = Held(1)
    asyncio.run(start())
    work.finish()
    job.wait()
    assert (owner.value, job.message) == (1, "")
