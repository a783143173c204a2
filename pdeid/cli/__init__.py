"""The `pdeid` command. Each subcommand is a module with `add_arguments(parser)` and `run(arguments)`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules

from pdeid import __version__
from pdeid.errors import InputError

COMMANDS = {
    module.name: import_module(f"{__name__}.{module.name}")
    for module in iter_modules(__path__)
    if not module.name.startswith("_")
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="pdeid", description="Which equation governs this movie?")
    parser.add_argument("--version", action="version", version=f"pdeid {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module in COMMANDS.items():
        module.add_arguments(commands.add_parser(name, help=module.__doc__, description=module.__doc__))
    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, TextIOWrapper):  # Not every console's encoding has ∇.
        sys.stdout.reconfigure(errors="replace")
    try:
        return COMMANDS[arguments.command].run(arguments)
    except InputError as error:
        print(f"pdeid: {error}", file=sys.stderr)
        return 2
    except BrokenPipeError:  # As under `| head`. Python flushes once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
