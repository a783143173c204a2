"""What `pdeid identify` and `pdeid fit` share: reading each path, printing its result, and the report."""

import argparse
import atexit
import gc
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pdeid.errors import InputError
from pdeid.threads import Progress

BOX = "X0:X1,Y0:Y1"
# Each goes to `load` under the same name.
OPTIONS = {
    "var": ("NAME", "the variable, column, sheet or channel, where several could be the field; u,v for both"),
    "dims": ("t,y,x", "the axes in the file's order, where the file does not say"),
    "dt": ("DT", "time between frames"),
    "dx": ("DX", "distance between points"),
    "dy": ("DY", "distance between rows (default: dx)"),
    "dz": ("DZ", "distance between slices"),
    "times": ("0,86,140", "each frame's time, for uneven frames"),
    "time_unit": ("UNIT", "such as s"),
    "length_unit": ("UNIT", "such as mm"),
    "frames": ("A:B", "keep frames A to B−1, counted from 0"),
    "region": (BOX, "keep these columns and rows"),
    "dark": ("NUMBER|IMAGE", "what the camera reads without light, which is subtracted first"),
    "reference": ("IMAGE", "an image of the illumination, which divides every frame"),
    "level": (BOX, "a region that the process does not reach, to even out each frame's brightness"),
    "gamma": ("GAMMA", "brightness is the pixel value to this power (default: as the file is tagged)"),
}


@dataclass(frozen=True)
class Job:
    """What a command does with the data `u`. Its result has `to_dict`."""

    run: Callable[[Any, Progress | None], Any]
    text: Callable[[Any], str]
    # From a result, the lines of Python that give it again from `u`.
    code: Callable[[Any], list[str]]
    # The function of `reports.verdict_page` that makes its part of a report.
    entry: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, or a folder of frames")
    parser.add_argument(
        "--pool", action="store_true", help="take the paths as repeats that share one equation"
    )
    parser.add_argument("--json", action="store_true", help="one line of JSON per result")
    parser.add_argument("--report", metavar="FILE.html", help="also write a one-file HTML report")
    group = parser.add_argument_group("reading", "Ranges are indices into the uncropped file.")
    for name, (metavar, text) in OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=text)


def run(arguments: argparse.Namespace, job: Job) -> int:
    # Looking for garbage among the libraries' objects, as they load and at exit, takes a quarter of a run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    _start_xarray()
    from pdeid.reports.verdict import printable

    options = {name: getattr(arguments, name) for name in OPTIONS}
    report = None if arguments.report is None else _Report(arguments.report, arguments.paths, options)
    status = snapshots = 0
    for number, paths in enumerate([arguments.paths] if arguments.pool else [[p] for p in arguments.paths]):
        name = ", ".join(paths)
        try:
            with _progress(printable(name)) as progress:
                repeats = [_read(path, options) for path in paths]
                u = repeats if arguments.pool else repeats[0]
                with _named(name):
                    result = job.run(u, progress)
        except InputError as error:
            print(f"pdeid: {printable(str(error))}", file=sys.stderr)
            status = 2
            if report:
                report.add_refusal(name, str(error))
            continue
        snapshots += not arguments.pool and repeats[0].sizes.get("t", 1) == 1
        if arguments.json:
            line = {"path": paths if arguments.pool else name} | result.to_dict()
            print(json.dumps(line, allow_nan=False), flush=True)
        else:
            print("\n" * (number > 0) + printable(f"{name}\n{job.text(result)}"), flush=True)
        if report:
            report.add(job, paths if arguments.pool else name, name, u, result)
    if snapshots > 1:
        print(
            f"pdeid: {snapshots} files were each taken as a steady snapshot. "
            "If they are frames of one movie, pass their folder.",
            file=sys.stderr,
        )
    if report:
        report.write()
    return status


def _start_xarray() -> None:
    """It imports dask.array and pint only to see whether its first array is theirs, and asks just once.

    No file holds a quantity or a masked Dask array, so it need not find them. They still load when needed.
    """
    import xarray as xr

    hidden = {"dask.array", "pint"} - set(sys.modules)
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        xr.Variable("x", [0]).to_numpy()
    finally:
        for name in hidden:
            del sys.modules[name]


def _read(path: str, options: dict[str, Any]) -> Any:
    from pdeid.readers import open_field

    with _named(path):
        return open_field(path, **options).field()


@contextmanager
def _named(path: str) -> Iterator[None]:
    """Files in different folders may share a name, so a message starts with the path as it was given."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{Path(path).name}: ')}") from None


@contextmanager
def _progress(path: str) -> Iterator[Progress | None]:
    """A line on standard error that counts up and is then wiped, for a terminal only."""
    if not sys.stderr.isatty():
        yield None
        return
    print(f"\r{path[-60:]}: reading", end="", file=sys.stderr, flush=True)
    try:
        yield lambda share: print(f"\r{path[-60:]}: {share:.0%}\x1b[K", end="", file=sys.stderr, flush=True)
    finally:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class _Report:
    def __init__(self, target: str, paths: list[str], options: dict[str, Any]) -> None:
        from pdeid.outputs import check_target

        self.target, self.options = target, options
        self.inputs = [*paths, *filter(None, [options["reference"], options["dark"]])]
        self.entries: list[Any] = []
        self.results = 0
        # `--report *.tif` would make the first of the data files the report, and so would a link to one.
        names = (Path(target), check_target(target, self.inputs))
        if any(name.suffix.lower() not in (".html", ".htm") for name in names):
            raise InputError(
                f"A report is HTML, and never replaces an input: give --report a name ending in .html, not "
                f"{target}. For a PDF, print the report from a browser."
            )

    def add(self, job: Job, source: str | list[str], name: str, u: Any, result: Any) -> None:
        from pdeid.reports import verdict_page

        given = "".join(f", {key}={value!r}" for key, value in self.options.items() if value is not None)
        load = (
            f"pdeid.load({source!r}{given})"
            if isinstance(source, str)
            else f"[pdeid.load(path{given}) for path in {source!r}]"
        )
        code = "\n".join(["import pdeid", "", f"u = {load}", *job.code(result), ""])
        self.entries.append(getattr(verdict_page, job.entry)(name, u, result, code))
        self.results += 1

    def add_refusal(self, name: str, message: str) -> None:
        from pdeid.reports.verdict_page import refusal

        self.entries.append(refusal(name, message))

    def write(self) -> None:
        from pdeid.outputs import write_whole
        from pdeid.reports.verdict_page import report

        if self.results:
            write_whole(self.target, report(self.entries), self.inputs)
