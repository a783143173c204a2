"""VTK and XDMF, through meshio. A file may name only files in its own folder."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import h5py
import meshio
import numpy as np
import xarray as xr
from defusedxml import ElementTree

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.arrays.hdf5 import datasets_in
from pdeid.readers.gridding.grid import on_grid
from pdeid.readers.gridding.points import Points, of_frames
from pdeid.readers.names import role
from pdeid.readers.options import SPACE, Request
from pdeid.readers.problems import choose, reading
from pdeid.readers.series import timing_of
from pdeid.readers.stored import Axis


@dataclass(frozen=True)
class _Step:
    name: str
    time: float | None
    # Several, where a parallel run wrote one each.
    meshes: list[meshio.Mesh]


def read(path: Path, request: Request) -> xr.Dataset:
    return read_series([path], request)


def read_series(paths: list[Path], request: Request) -> xr.Dataset:
    names, times = [], []
    parts: list[Points] = []
    variable, size = request.var, 0
    for step in (step for path in paths for step in _steps(path, request)):
        pieces = [_fields(mesh) for mesh in step.meshes]
        if not pieces[0]:
            raise InputError("It holds a mesh with no values on it.")
        variable = choose(dict.fromkeys(pieces[0], ""), variable)
        positions, values = (
            np.concatenate(part) for part in zip(*(p[variable] for p in pieces), strict=True)
        )
        if parts and np.array_equal(positions, parts[-1].positions):
            positions = parts[-1].positions
        size += values.size
        limits.check_decoded([size], 8, "Save fewer times.")
        parts.append(Points(positions, None, values[None].astype(np.result_type(values, float))))
        names.append(step.name)
        times.append(step.time)
    if not parts:
        raise InputError("It lists no frames.")
    axes = dict.fromkeys(SPACE[: parts[0].positions.shape[1]], Axis(np.empty(0)))
    notes: tuple[str, ...] = ()
    if len(parts) > 1:
        timing = timing_of(names, request, None if None in times else Axis(np.array(times)))
        axes["t"], notes = timing.axis, timing.notes
        stamps = timing.axis.values[:, None]
        parts = of_frames([replace(parts[n], times=t) for n, t in zip(timing.order, stamps, strict=True)])
    return on_grid(parts, axes, notes, str(variable), None)


def _fields(mesh: meshio.Mesh) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Each scalar and each component, with the nodes or the cells' centres that it lies at."""
    located = [(mesh.points, mesh.point_data)]
    if mesh.cell_data:
        centres = np.concatenate([mesh.points[block.data].mean(axis=1) for block in mesh.cells])
        located.append((centres, {name: np.concatenate(blocks) for name, blocks in mesh.cell_data.items()}))
    fields: dict[str, tuple[np.ndarray, np.ndarray]] = {}
    for positions, data in located:
        for name, values in data.items():
            components = values.reshape(len(values), -1).T
            suffixes = (
                [""] if len(components) == 1 else SPACE if len(components) < 4 else range(len(components))
            )
            for suffix, component in zip(suffixes, components, strict=False):
                if not name.startswith("vtk"):  # VTK's own bookkeeping.
                    fields.setdefault(f"{name}{suffix}", (positions.astype(float), component))
    return fields


def _companion(path: Path, name: str) -> Path:
    named = path.parent / name.strip()
    if Path(name.strip()).parent != Path() or named.resolve().parent != path.parent.resolve():
        raise InputError(f"It names {name.strip()[:80]}, and a companion file must lie in the same folder.")
    if not named.is_file():
        raise InputError(f"It needs {named.name[:80]}, which is not in its folder: give them together.")
    return named


def _steps(path: Path, request: Request) -> Iterator[_Step]:
    if path.suffix.lower() in (".xdmf", ".xmf"):
        yield from _xdmf(path, request)
    elif path.suffix.lower() == ".pvd":
        listed: dict[float, list[Path]] = {}
        for entry in ElementTree.parse(path).iter("DataSet"):
            listed.setdefault(float(entry.get("timestep") or 0), []).append(
                _companion(path, entry.get("file"))
            )
        for time, files in listed.items():
            yield _Step(files[0].stem, time, [mesh for file in files for mesh in _vtk(file)])
    else:
        meshes = _vtk(path)
        stamps = (value for key, value in meshes[0].field_data.items() if role(key) == "t" and key != "T")
        yield _Step(path.stem, next((float(np.ravel(stamp)[0]) for stamp in stamps), None), meshes)


def _vtk(path: Path) -> list[meshio.Mesh]:
    with reading(path.name, "VTK file"):
        limits.check_decoded([path.stat().st_size], 1, "Save a smaller part of it.")
        suffix = path.suffix.lower()
        if suffix == ".pvtu":
            pieces = (
                _companion(path, piece.get("Source")) for piece in ElementTree.parse(path).iter("Piece")
            )
            return [meshio.vtu.read(str(piece)) for piece in pieces]
        if suffix not in (".vtu", ".vtk"):
            raise InputError("Of VTK's formats, .vtu and .vtk can be read: save it as one of those.")
        # meshio.read would end the process on a bad file.
        try:
            return [meshio.vtu.read(str(path)) if suffix == ".vtu" else _legacy_vtk(path)]
        except KeyError as unknown:
            if unknown.args != ("pixel",):
                raise
            raise InputError(
                "Its cells are VTK's pixels: tetrahedralize it in ParaView, or save a CSV."
            ) from None


def _legacy_vtk(path: Path) -> meshio.Mesh:
    version, rest = path.read_bytes().split(b"\n", 1)
    if b"POLYDATA" in rest[:400]:
        raise InputError("It holds polygonal data: save it as an unstructured grid (.vtu), or as CSV.")
    if b"5.1" not in version or b"UNSTRUCTURED_GRID" in rest[:400]:
        return meshio.vtk.read(path)
    # Version 5.1 changed only how cells are listed, yet meshio reads a grid without them only as 4.2.
    with TemporaryDirectory(prefix="pdeid-") as folder:
        (older := Path(folder, "grid.vtk")).write_bytes(b"# vtk DataFile Version 4.2\n" + rest)
        return meshio.vtk.read(older)


def _xdmf(path: Path, request: Request) -> Iterator[_Step]:
    root = ElementTree.parse(path).getroot()
    _check_heavy_data(path, root)
    if any(attribute.get("ItemType") == "FiniteElementFunction" for attribute in root.iter("Attribute")):
        raise InputError(
            "It is a checkpoint of an element's coefficients: save it with write(), as for ParaView."
        )
    if not any(grid.get("CollectionType") == "Temporal" for grid in root.iter("Grid")):
        time = next((float(stamp.get("Value")) for stamp in root.iter("Time")), None)
        yield _Step(path.stem, time, [meshio.xdmf.read(path)])
        return
    with meshio.xdmf.TimeSeriesReader(path) as reader:
        reader.collection = _collection(reader.domain, request.var)
        for number, grid in enumerate(reader.collection):
            if grid.find("Geometry") is not None:  # FEniCS may write the mesh anew with each step.
                reader.mesh_grid = grid
            if number == 0 or reader.mesh_grid is grid:
                points, cells = reader.read_points_cells()
            time, at_nodes, in_cells = reader.read_data(number)
            yield _Step(f"{path.stem} {number}", time, [meshio.Mesh(points, cells, at_nodes, in_cells)])


def _collection(domain: Any, var: str | None) -> list[Any]:
    """The steps that hold `var`. FEniCS writes a series per function, of which meshio would read the last."""
    series: dict[str, list[Any]] = {}
    for grids in (list(grid) for grid in domain if grid.get("CollectionType") == "Temporal" and len(grid)):
        for attribute in grids[0].iter("Attribute"):
            vector = attribute.get("AttributeType", attribute.get("Type")) == "Vector"
            series |= {f"{attribute.get('Name')}{suffix}": grids for suffix in (SPACE if vector else [""])}
    if not series:
        raise InputError("It holds a mesh with no values on it.")
    return series[choose(dict.fromkeys(series, ""), var)]


def _check_heavy_data(path: Path, root: Any) -> None:
    items = list(root.iter("DataItem"))
    if any(item.get("Format") == "Binary" for item in items):  # meshio would look in the working folder.
        raise InputError("Its values are in raw binary files: save it with HDF5.")
    for name in {(item.text or "").split(":")[0] for item in items if item.get("Format") == "HDF"}:
        companion = _companion(path, name)
        with reading(companion.name, "HDF5 file"), h5py.File(companion, "r") as file:
            for dataset in datasets_in(file):
                limits.check_decoded(dataset.shape or (), dataset.dtype.itemsize, "Save a smaller mesh.")
