"""Work in other processes: its results, its budget, and what it leaves behind."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psutil
import pytest

from pdeid.checks import whole
from pdeid.errors import InputError
from pdeid.ui import workers
from pdeid.ui.jobs import Cancelled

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
    def moved_on():
        raise Cancelled

    with pytest.raises(Cancelled):
        workers.Workers(partial(time.sleep, 0.5)).run(partial(os.mkdir, tmp_path / "made"), 5, moved_on)
    time.sleep(1)
    assert not (tmp_path / "made").exists()


def test_a_plain_script_is_not_run_again_and_leaves_no_process(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os\nfrom pdeid.ui.workers import Workers\nprint(Workers(int).run(os.getpid, 5))"
    )
    # The pipe closes only once the worker, which shares it, has ended too.
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=60, check=True)
    assert (done.stdout.strip().isdigit(), done.stderr) == (True, "")
