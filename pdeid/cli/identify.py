"""Say which equation governs the field in each file."""

import argparse
from typing import Any

import pdeid
from pdeid.cli import _files

add_arguments = _files.add_arguments


def run(arguments: argparse.Namespace) -> int:
    def code(found: Any) -> list[str]:
        return ["found = pdeid.identify(u)", "print(found)", *["replay = found.replay()"] * bool(found.model)]

    job = _files.Job(lambda u, progress: pdeid.identify(u, progress=progress), str, code, "entry")
    return _files.run(arguments, job)
