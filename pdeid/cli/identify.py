"""Say which equation governs the field in each file."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pdeid.errors import InputError
from pdeid.threads import Progress

BOX = "X0:X1,Y0:Y1"
# Each goes to `load` under the same name.
OPTIONS = {
    "var": ("NAME", "the variable, column, sheet or channel, where several could be the field"),
    "dims": ("t,y,x", "the axes in the file's order, where the file does not say"),
    "dt": ("DT", "time between frames"),
    "dx": ("DX", "distance between points"),
    "dy": ("DY", "distance between rows (default: dx)"),
    "times": ("0,86,140", "each frame's time, for uneven frames"),
    "time_unit": ("UNIT", "such as s"),
    "length_unit": ("UNIT", "such as mm"),
    "frames": ("A:B", "keep frames A to B−1, counted from 0"),
    "region": (BOX, "keep these columns and rows"),
    "reference": ("IMAGE", "an image of the illumination, which divides every frame"),
    "level": (BOX, "a region that the process does not reach, to even out each frame's brightness"),
    "gamma": (
        "GAMMA",
        "brightness is the pixel value to this power (default: sRGB for JPEG and video, else 1)",
    ),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, or a folder of frames")
    parser.add_argument("--json", action="store_true", help="one line of JSON per path")
    parser.add_argument("--report", metavar="FILE", help="also write a one-file HTML report")
    group = parser.add_argument_group("reading", "Ranges are indices into the uncropped file.")
    for name, (metavar, text) in OPTIONS.items():
        group.add_argument(f"--{name.replace('_', '-')}", metavar=metavar, help=text)


def run(arguments: argparse.Namespace) -> int:
    from pdeid.inference.identifying import identify
    from pdeid.readers import load
    from pdeid.readers.problems import FileError
    from pdeid.reports import verdict

    options = {name: getattr(arguments, name) for name in OPTIONS}
    report = None if arguments.report is None else _Report(arguments.report, arguments.paths, options)
    status = snapshots = 0
    for number, path in enumerate(arguments.paths):
        try:
            with _progress(verdict.printable(path)) as progress:
                u = load(path, **options)
                found = identify(u, progress=progress)
            snapshots += u.sizes.get("t", 1) == 1
        except InputError as error:
            message = _with_path(str(error), path, isinstance(error, FileError))
            print(f"pdeid: {verdict.printable(message)}", file=sys.stderr)
            status = 2
            if report:
                report.add_refusal(path, message)
            continue
        text = (
            verdict.as_json(path, found)
            if arguments.json
            else "\n" * (number > 0) + verdict.as_text(path, found)
        )
        print(text, flush=True)
        if report:
            report.add(path, u, found)
    if snapshots > 1:
        print(
            f"pdeid: {snapshots} files were each taken as a steady snapshot. "
            "If they are frames of one movie, pass their folder.",
            file=sys.stderr,
        )
    if report:
        report.write()
    return status


def _with_path(message: str, path: str, names_a_file: bool) -> str:
    """Files in different folders may share a name, so the message starts with the path as it was given."""
    return f"{path}: {message.removeprefix(f'{Path(path).name}: ') if names_a_file else message}"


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
        from pdeid.readers.formats import BY_SUFFIX
        from pdeid.reports.files import check_target

        self.target, self.options = target, options
        self.inputs = [*paths, *filter(None, [options["reference"]])]
        self.entries: list[Any] = []
        self.verdicts = 0
        resolved = check_target(target, self.inputs)
        # `--report *.tif` would make the first of the data files the report.
        within = any(Path(path).resolve() in resolved.parents for path in self.inputs)
        if Path(target).suffix.lower() in BY_SUFFIX or (
            within and resolved.exists() and resolved.suffix != ".html"
        ):
            raise InputError(
                f"{target} is named like data or is part of an input: give --report a name ending in .html."
            )

    def add(self, path: str, u: Any, found: Any) -> None:
        from pdeid.reports.verdict_page import entry, script

        self.entries.append(entry(path, u, found, script(path, self.options, found.equation is not None)))
        self.verdicts += 1

    def add_refusal(self, path: str, message: str) -> None:
        from pdeid.reports.verdict_page import refusal

        self.entries.append(refusal(path, message))

    def write(self) -> None:
        from pdeid.reports.files import write_whole
        from pdeid.reports.verdict_page import report

        if self.verdicts:
            write_whole(self.target, report(self.entries), self.inputs)
