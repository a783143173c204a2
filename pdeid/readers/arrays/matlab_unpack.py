"""A program: `python matlab_unpack.py FILE FOLDER` saves an old MATLAB file's arrays as 0.npy, 1.npy…

It prints as JSON each one's name and cell array, and then what is no array of numbers. It runs apart, since
SciPy's reader can crash a process on a damaged file.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat
from scipy.io.matlab import MatlabOpaque
from scipy.sparse import issparse


def parts_of(name: str, value: Any, cell: str = "") -> Iterator[tuple[str, str, Any]]:
    """What a variable holds, within its structs and cells. Their elements count from 1, as in MATLAB."""
    if type(value) is not np.ndarray or not (value.dtype.names or value.dtype.hasobject):
        yield name, cell, value
        return
    for number, element in enumerate(value.ravel("F"), 1):
        numbered = f"{name}{number}" if value.size > 1 else name
        if value.dtype.names:
            for field in value.dtype.names:
                yield from parts_of(f"{numbered}/{field}", element[field])
        else:
            yield from parts_of(numbered, element, name)


def described(name: str, value: Any) -> str:
    if isinstance(value, MatlabOpaque):
        return "an object such as a table (save its columns as arrays)"
    return f"{name} ({'a sparse matrix: save it full' if issparse(value) else 'no numbers'})"


if __name__ == "__main__":
    arrays: list[tuple[str, str]] = []
    others = []
    for variable, contents in loadmat(sys.argv[1]).items():
        for name, cell, value in parts_of(variable, contents) if not variable.startswith("__") else ():
            if type(value) is np.ndarray and value.dtype.kind in "biufc" and value.size:
                np.save(Path(sys.argv[2], f"{len(arrays)}.npy"), value, allow_pickle=False)
                arrays.append((name, cell))
            else:
                others.append(described(name, value))
    print(json.dumps([arrays, others]))
