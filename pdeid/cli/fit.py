"""Fit an equation's parameters to the field in each file."""

import argparse

import pdeid
from pdeid.cli import _files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--equation",
        required=True,
        metavar="TEXT",
        help='such as "u_t = D*lap(u) + r*u*(1 - u/K)", or the number of one of the paper\'s eight',
    )
    _files.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    text = arguments.equation.strip()
    equation = int(text) if text.isdecimal() and len(text) < 4 else text
    job = _files.Job(
        lambda u, progress: pdeid.fit(u, equation, progress=progress),
        lambda model: model.summary(),
        lambda model: [f"model = pdeid.fit(u, {equation!r})", "print(model.summary())"],
        "model_entry",
    )
    return _files.run(arguments, job)
