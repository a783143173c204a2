import os
from pathlib import Path

import numpy  # noqa: F401 (loads BLAS)
import pytest
from hypothesis import HealthCheck, settings
from threadpoolctl import threadpool_limits
from xdist.scheduler import LoadFileScheduling

# BLAS rounds differently on two threads, and tests compare their numbers with a server's, which has one.
os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
threadpool_limits(1, "blas")

# The first example may compile a kernel, so time is no sign of a fault.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=30, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

WITH_OWN_SERVERS = ("test_jupyterlab", "test_teaching_in_lab", "test_serve")


class ByServer(LoadFileScheduling):
    """File by file, but the tests that share the dashboard's server go to one process, so it starts once."""

    def _split_scope(self, nodeid):
        file = super()._split_scope(nodeid)
        shares = file.startswith("tests/browser/") and Path(file).stem not in WITH_OWN_SERVERS
        return "tests/browser" if shares else file


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_make_scheduler(config, log):
    config.option.loadscopereorder = False  # It would leave the files of a few long tests to the end.
    return ByServer(config, log)


def pytest_collection_modifyitems(items):
    """The long tests first, so that both processes end together."""
    items.sort(key=lambda item: not item.nodeid.startswith(("tests/browser/", "tests/test_notebooks.py")))
