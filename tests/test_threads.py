import subprocess
import sys
import threading
from concurrent.futures import wait

import pytest

from pdeid.threads import CORES, background, pool, thread_map


def test_first_results_go_ahead_of_background_work():
    gates, started, order = [threading.Event() for _ in range(CORES)], threading.Semaphore(0), []
    for gate in gates:
        pool.submit(lambda gate=gate: (started.release(), gate.wait()))
    for _ in gates:
        started.acquire()
    with background():
        late = pool.submit(order.append, "refinement")
    pool.submit(order.append, "first result")
    gates[0].set()
    late.result()
    for gate in gates:
        gate.set()
    assert order == ["first result", "refinement"]


def test_background_work_also_waits_between_a_first_results_maps():
    with background(0):
        with background():
            late = pool.submit(abs, -1)
        assert thread_map(abs, [-2]) == [2] and wait([late], 0.2).not_done
    assert late.result(60) == 1


def test_progress_cancels_by_raising():
    release, done = threading.Event(), []

    def cancel(share):
        raise KeyError

    with pytest.raises(KeyError):
        thread_map(lambda item: done.append(item) or (item and release.wait()), range(10 * CORES), cancel)
    release.set()
    thread_map(abs, range(CORES))
    assert len(done) <= CORES + 1


def test_blas_is_serial_during_a_map_and_the_users_again_after():
    # In a fresh process, so that NumPy's is the only BLAS.
    code = """if True:
        import numpy, threadpoolctl
        from pdeid.threads import thread_map
        def threads():
            return threadpoolctl.ThreadpoolController().select(user_api="blas").info()[0]["num_threads"]
        threadpoolctl.threadpool_limits(2)
        thread_map(abs, [0], lambda share: print(threads()))
        print(threads())
    """
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["1", "2"]


def test_nested_maps_do_not_wait_for_each_other():
    assert thread_map(lambda n: sum(thread_map(abs, range(n))), [4] * 4 * CORES) == [6] * 4 * CORES


def test_the_library_loads_neither_panel_nor_torch():
    code = "import sys; from pdeid import identify, leave_one_out, load; "
    code += "print({'panel', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
