"""Work in other processes: its results, its budget, and what it leaves behind."""

import math
import operator
import os
import pickle
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import psutil
import pytest

from pdeid.checks import whole
from pdeid.errors import InputError
from pdeid.ui import workers
from pdeid.ui.jobs import Cancelled
from pdeid.ui.parcels import Parcel

ENDLESS = partial(sum, range(10**15))  # It never lets go of Python's lock.


@pytest.fixture
def pool():
    before = set(psutil.Process().children())
    yield workers.Workers(int)
    for child in set(psutil.Process().children()) - before:
        child.kill()


def test_results_and_errors_come_back_and_the_worker_stays(pool):
    first = pool.run(os.getpid, 5)
    with pytest.raises(InputError, match="samples"):
        pool.run(partial(whole, "samples", -1, 0, 9), 5)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        pool.run(partial(divmod, 1, 0), 5)
    assert pool.run(partial(print, "noise"), 5) is None
    assert first != os.getpid()
    assert psutil.Process(first).is_running()


def test_work_past_its_time_or_memory_is_ended_and_the_next_is_served(pool, monkeypatch):
    first = pool.run(os.getpid, 5)
    with pytest.raises(InputError, match=r"0\.2 seconds"):
        pool.run(ENDLESS, 0.2)
    assert not psutil.pid_exists(first)
    monkeypatch.setattr(workers, "MOST_BYTES", 10**8)
    with pytest.raises(InputError, match=r"0\.1 GB"):
        pool.run(partial(list, range(10**7)), 60)
    assert pool.run(partial(abs, -1), 5) == 1


def test_a_slow_job_holds_up_no_other_and_its_helper_then_leaves(pool, monkeypatch):
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.2)
    first = pool.run(os.getpid, 5)
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(pool.run, partial(time.sleep, 600), 5)
        while (second := pool.run(os.getpid, 5)) == first:
            pass
        assert not slow.done()
        psutil.Process(second).wait(60)
        psutil.Process(first).kill()
        assert slow.exception()


def test_a_job_that_nobody_waits_for_is_not_started(pool, tmp_path):
    def moved_on(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        workers.Workers(partial(time.sleep, 0.5)).run(partial(os.mkdir, tmp_path / "made"), 5, moved_on)
    time.sleep(1)
    assert not (tmp_path / "made").exists()


def test_a_running_job_reports_and_is_stopped_without_the_loss_of_its_worker(pool):
    def moved_on(share):
        if share == 0.25:
            raise Cancelled

    first = pool.run(os.getpid, 5)
    endless = partial(sum, map(partial(whole, "n", least=0), range(10**15)))
    with pytest.raises(Cancelled):
        pool.run(partial(list, map(operator.call, [partial(workers.report, 0.25), endless])), 30, moved_on)
    assert pool.run(os.getpid, 5) == first


def test_with_no_limit_on_time_there_is_none_on_memory(pool, monkeypatch):
    monkeypatch.setattr(workers, "MOST_BYTES", 0)
    assert pool.run(partial(time.sleep, 0.3), math.inf) is None
    with pytest.raises(InputError, match="memory"):
        pool.run(partial(time.sleep, 0.3), 5)


@pytest.mark.parametrize("mapped", [False, True])
def test_a_fields_values_keep_their_order_and_do_not_travel_back(pool, mapped, tmp_path):
    values = np.random.default_rng(0).random((40, 50, 60))
    np.save(tmp_path / "u.npy", values)
    whole_field = np.load(tmp_path / "u.npy", mmap_mode="r") if mapped else values
    view = whole_field[3:, ::-2].T
    assert pool.run(partial(getattr, view, "strides"), 5) == view.strides
    part, negated = (
        pool.run(partial(one, view), 5) for one in (operator.itemgetter(slice(5, 50)), np.negative)
    )
    assert np.shares_memory(part, whole_field) and np.array_equal(part, view[5:50])
    assert np.array_equal(negated, -view)
    assert (len(pickle.dumps(Parcel.of(view))) < 1000) == mapped


def test_a_plain_script_is_not_run_again_and_leaves_no_process(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\nfrom pdeid.ui.workers import Workers\nprint(Workers(int).run(os.getpid, 5))"
    )
    # The pipe closes only once the worker, which shares it, has ended too.
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60, check=True)
    assert (done.stdout.strip().isdigit(), done.stderr) == (True, "")
