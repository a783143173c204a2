"""The docstrings are whole and true, and docs/api.md is made from today's."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import pdeid
from docs import api

ROOT = Path(__file__).parents[1]
WITH_EXAMPLES = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted((ROOT / "pdeid").rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
METHODS = {f"Model.{name}": getattr(pdeid.Model, name) for name in vars(pdeid.Model) if name[0] != "_"}
CALLED = {name: one for name, one in (api.PUBLIC | METHODS).items() if api.arguments(one) is not None}


@pytest.mark.parametrize("name", CALLED)
def test_it_gives_its_arguments_and_an_example(name):
    words, _, example = inspect.getdoc(CALLED[name]).partition(">>> ")
    listed = {one for names in re.findall(r"(?m)^(\w+(?:, \w+)*): ", words) for one in names.split(", ")}
    assert not {one.name for one in api.arguments(CALLED[name])} - listed
    assert example


@pytest.mark.parametrize("module", WITH_EXAMPLES)
def test_the_examples_are_true(module, tmp_path, monkeypatch):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(
        import_module(module),
        verbose=False,
        optionflags=doctest.ELLIPSIS,
        extraglobs={"np": np, "xr": xr, "pdeid": pdeid},
    )
    assert tried
    assert not failed


def test_the_reference_is_current():
    assert api.PAGE.read_text("utf-8") == api.page(), "Run: python docs/api.py"
