"""A source as a lazy Dataset of the variables that were asked for, on the axes that a field has."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from uuid import uuid4

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import folder, stored
from pdeid.readers.files import Files
from pdeid.readers.formats import format_of
from pdeid.readers.options import SPACE, Request
from pdeid.readers.problems import Question, Together, listing, reading
from pdeid.readers.spacing import unwrapped
from pdeid.readers.stored import Derived
from pdeid.readers.window import Origin

InMemory = np.ndarray | xr.DataArray | xr.Dataset
Names = str | tuple[str, ...] | None


def open_source(source: Files | InMemory, var: Names, request: Request) -> tuple[xr.Dataset, Origin]:
    """`attrs["several"]` is whether the user gets a Dataset rather than its one variable."""
    origin = _origin(source, var, request)
    with reading(origin.name, origin.kind):
        fields = _chosen(partial(_read, source), var, request)
    return stored.noted(fields, *(source.assumptions if isinstance(source, Files) else ())), origin


def _origin(source: Files | InMemory, var: Names, request: Request) -> Origin:
    if not isinstance(source, Files):
        return Origin("The array", "array", source.nbytes)
    with reading(source.name, "file"):
        kind = "set of frames" if len(source.paths) > 1 else format_of(source.paths[0]).kind
        parts = (part for path in source.paths for part in (path.rglob("*") if path.is_dir() else [path]))
        on_disk = sum(part.stat().st_size for part in parts if part.is_file())
    absolute = replace(source, paths=tuple(path.absolute() for path in source.paths))
    return Origin(source.name, kind, on_disk, partial(_reopened, absolute, var, request, uuid4().hex))


@lru_cache(maxsize=4)
def _reopened(files: Files, var: Names, request: Request, _: str) -> xr.Dataset:
    """Once per process and `load`, which the last argument tells apart: the file may have changed between."""
    return open_source(files, var, request)[0]


def _chosen(read: Callable[[Request], xr.Dataset], var: Names, request: Request) -> xr.Dataset:
    if isinstance(var, tuple):
        return _together({name: _chosen(read, name, request) for name in var})
    try:
        return read(replace(request, var=var))
    except Together as found:
        return _chosen(read, found.variables, request)
    except Question as question:
        # Names hold commas too ("series 2, channel 1"), so text is a list only if it is no name.
        names = tuple(dict.fromkeys(name.strip() for name in (var or "").split(",")))
        if question.variables and len(names) > 1 and all(names) and not re.match(r"series \d+, ", var or ""):
            return _chosen(read, names, request)
        pattern = re.escape(var or "").replace(r"\*", r"\d+")
        runs = [name for name in question.variables if "*" in (var or "") and re.fullmatch(pattern, name)]
        if len(runs) < 2:
            raise
    repeats = stored.repeated([_chosen(read, name, request) for name in runs], listing(runs, 4))
    return repeats.rename({stored.only(repeats).name: re.sub(r"\W", "", str(var).rpartition("/")[2]) or "u"})


def _together(parts: dict[str, xr.Dataset]) -> xr.Dataset:
    """Under names that an equation can use."""
    widest = max(parts.values(), key=lambda part: stored.only(part).ndim)
    own = [str(stored.only(part).name) for part in parts.values()]
    names = own if len(set(own)) == len(own) and (len(own) > 1 or own != ["u"]) else list(parts)
    variables: dict[str, xr.Variable] = {}
    for name, (asked, part) in zip(names, parts.items(), strict=True):
        u = stored.only(part)
        same = all(dim in widest.sizes and u[dim].variable.equals(widest[dim].variable) for dim in u.dims)
        if not same or (name := re.sub(r"\W+", "_", name).strip("_")) in (*variables, *widest.dims, ""):
            raise InputError(
                f"Its {asked[:80]} is not on the others' grid, or has one of their names: read it alone."
            )
        variables[name] = u.variable
    ordered = sorted(variables, key=lambda name: -variables[name].ndim)
    notes = [note for part in parts.values() for note in stored.notes_of(part)]
    return stored.noted(
        xr.Dataset({n: variables[n] for n in ordered}, widest.coords, {"several": True}), *notes
    )


def _read(source: Files | InMemory, request: Request) -> xr.Dataset:
    if isinstance(source, Files):
        format, (first, *rest) = format_of(source.paths[0]), source.paths
        fields = folder.read(source, request) if rest else format.module.read(first, request)
        decoded = format.reader.startswith("images")
    else:
        from pdeid.readers.arrays import labelled

        fields, decoded = labelled.read(source, request), False
    if request.gamma not in (None, 1) and not decoded:
        fields = _linearised(fields, request)
    return _unwrapped(_renamed(_squeezed(fields)))


def _linearised(fields: xr.Dataset, request: Request) -> xr.Dataset:
    """A camera's frames that were saved as an array."""
    from pdeid.readers.images import colour, transfer

    u = stored.only(fields)
    linear = colour.Linearised(u.dtype.newbyteorder("="), transfer.of_option(request.gamma or 1))
    access = "whole" if u.encoding["access"] == "whole" else "pieces"
    light = stored.dataset(
        Derived(u.variable, linear),
        tuple(map(str, u.dims)),
        {},
        name=str(u.name),
        access=access,
        **linear.encoding,
    )
    return stored.noted(light.assign_coords(fields.coords), *stored.notes_of(fields), *linear.assumptions)


def _squeezed(fields: xr.Dataset) -> xr.Dataset:
    """Without axes of length one, or a snapshot's time."""
    u = stored.only(fields)
    fields = fields.squeeze(drop=True).drop_vars([] if "t" in u.dims else "t", errors="ignore")
    if blocks := u.encoding["blocks"]:
        kept = [block for block, size in zip(blocks, u.shape, strict=True) if size > 1]
        fields.variables[u.name].encoding["blocks"] = kept
    return fields


def _renamed(fields: xr.Dataset) -> xr.Dataset:
    """One axis of space is x, and two are x and y."""
    space = [dim for dim in SPACE if dim in fields.sizes]
    if not space:
        raise InputError("It has no axis of space, and a field needs one.")
    wanted = SPACE[: len(space)]
    spare, lacking = [d for d in space if d not in wanted], [d for d in wanted if d not in space]
    for old, new in zip(spare, lacking, strict=True):
        called = fields[old].attrs.get("label") or old
        fields = stored.noted(fields.rename({old: new}), f"The file's {called} is taken as {new}.")
    return fields


def _unwrapped(fields: xr.Dataset) -> xr.Dataset:
    """Without the jump in longitude, whether the file runs across it or is sorted around it."""
    x = fields["x"]
    if x.attrs.get("units") != "degrees_east":
        return fields
    longitudes = unwrapped(np.unwrap(x.values, period=360) if _wraps(x.values) else x.values)
    fields = fields.assign_coords(x=("x", longitudes, x.attrs))
    return fields.isel(x=np.argsort(longitudes)) if _wraps(longitudes) else fields


def _wraps(longitudes: np.ndarray) -> bool:
    steps = np.diff(longitudes)
    return bool((steps > 0).any() and (steps < 0).any())
