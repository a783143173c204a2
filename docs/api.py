"""Writes api.md from the docstrings: `python docs/api.py`."""

import inspect
import re
from functools import cached_property
from pathlib import Path

import pdeid
from pdeid.experiments import Result
from pdeid.features import Family
from pdeid.inference.result import Identification
from pdeid.models.pipeline import Pipeline
from pdeid.ui.shell import Dashboard

PAGE = Path(__file__).with_suffix(".md")
PUBLIC = {f"pdeid.{name}": getattr(pdeid, name) for name in pdeid.__all__}
PUBLIC["pdeid.features.Family"] = Family
RESULTS = {kind.__name__: kind for kind in (Identification, Pipeline, Result, Dashboard)}
OPENING = """# API reference

`python docs/api.py` makes this page from the docstrings, and the tests run its examples. They follow
these imports, in a clone's own folder:

```python
import numpy as np
import xarray as xr
import pdeid
```"""
_ARGUMENT = re.compile(r"^(\w+(?:, \w+)*): ", re.MULTILINE)


def members(kind):
    """A class's own methods and properties that have a docstring."""
    kinds = (property, cached_property, classmethod, type(members))
    own = (name for name, one in vars(kind).items() if isinstance(one, kinds) and one.__doc__)
    return {name: getattr(kind, name) for name in own if not name.startswith("_")}


def arguments(function):
    """Those that a user gives, with no types. A class's keywords are for what the library finds."""
    if not callable(function) or function in (pdeid.InputError, *RESULTS.values()):
        return None
    return [
        one.replace(annotation=one.empty)
        for one in inspect.signature(function).parameters.values()
        if one.name != "self" and not (inspect.isclass(function) and one.kind is one.KEYWORD_ONLY)
    ]


def markdown(docstring):
    def paragraph(text):
        if text.startswith(">>>"):
            return f"```pycon\n{text}\n```"
        text = re.sub(r"`[^`]*`|(\*)", lambda found: r"\*" if found[1] else found[0], text)
        return _ARGUMENT.sub(r"- `\1`: ", text) if _ARGUMENT.match(text) else text

    return "\n\n".join(map(paragraph, docstring.split("\n\n")))


def entry(name, one, level):
    given = arguments(one)
    call = [] if given is None else [f"`{name}{inspect.Signature(given)}`".replace("<factory>", "…")]
    parts = [f"{'#' * level} {name}", *call, markdown(inspect.getdoc(one))]
    inner = members(one) if inspect.isclass(one) else {}
    return "\n\n".join([*parts, *(entry(f"{one.__name__}.{key}", own, 3) for key, own in inner.items())])


def page():
    entries = PUBLIC | RESULTS
    index = ", ".join(f"[{name.rpartition('.')[2]}](#{name.replace('.', '').lower()})" for name in entries)
    return "\n\n".join([OPENING, index, *(entry(name, one, 2) for name, one in entries.items())]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
