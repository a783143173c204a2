"""Imports point one way: up the layers of docs/architecture.md, and never in a circle."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = (
    ("errors", "checks", "threads", "progress", "cache", "outputs", "units", "fields"),
    ("equations",),
    ("readers",),
    ("preparation",),
    ("weak_form",),
    ("simulation",),
    ("plots",),
    ("inference",),
    ("features", "models", "experiments"),
    ("reports", "examples", "ui", "cli", "__main__"),
)
RANK = {part: rank for rank, parts in enumerate(LAYERS) for part in parts}


def modules(package):
    paths = (ROOT / package).rglob("*.py")
    return {".".join(p.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): p for p in paths}


def imported(path):
    """Each module and name that a file imports, inside its functions too."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)


@pytest.fixture(scope="module")
def graph():
    own = modules("pdeid")
    return {
        name: {f"{of}.{what}" if f"{of}.{what}" in own else of for of, what in imported(path)} & set(own)
        for name, path in own.items()
    }


def test_no_files_import_each_other(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        pytest.fail(" ← ".join(error.args[1]))


def test_imports_point_up_the_layers(graph):
    def rank(module):
        return RANK[module.split(".")[1]] if "." in module else 0

    assert not [(one, other) for one in graph for other in graph[one] if rank(other) > rank(one)]


@pytest.mark.parametrize(
    ("package", "barred"),
    [
        ("pdeid", {"testbed", "benchmarks", "tests"}),
        ("testbed", {"benchmarks", "tests"}),
        ("benchmarks", {"tests"}),
    ],
)
def test_nothing_imports_what_is_built_on_it(package, barred):
    assert (
        not {of.partition(".")[0] for path in modules(package).values() for of, _ in imported(path)} & barred
    )


def test_benchmarks_import_no_private_names():
    names = {f"{of}.{what}" for path in modules("benchmarks").values() for of, what in imported(path)}
    assert not [name for name in names if "._" in name]
