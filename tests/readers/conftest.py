import functools

import pytest

from testbed import saving


@pytest.fixture(scope="session")
def u():
    return saving.field()


@pytest.fixture(scope="session")
def saved(u, tmp_path_factory):
    """`saved("u.nc")` is that file of the field, and its options. Tests share the files, so leave them be."""
    return functools.cache(lambda name: saving.save(tmp_path_factory.mktemp("saved"), name, u))


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
