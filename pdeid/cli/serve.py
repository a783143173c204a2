"""Serve the dashboard on this machine. Every option of `panel serve` passes through."""

import argparse
import ctypes
import gc
import os
import platform
import sys
import threading
import time
from pathlib import Path

from pdeid.checks import whole

WEB = Path(__file__).parents[1] / "ui" / "web"
M_ARENA_MAX = -8  # From glibc's malloc.h
# New objects between collections. With Python's few hundred, the scraps of a drawing outlive several, and so
# bring on full collections, which stop the server for 30 ms for each open page.
YOUNG_OBJECTS = 50_000
# The user's own options come after these, and so override them.
DEFAULTS = (
    "--address=127.0.0.1",
    "--check-unused-sessions=5000",
    f"--basic-login-template={WEB / 'login.html'}",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.prefix_chars = "\0"  # No argument counts as an option here: Panel parses them.
    parser.add_argument("options", nargs="*")


def run(arguments: argparse.Namespace) -> int:
    from panel.command import main
    from threadpoolctl import threadpool_limits

    from pdeid.ui.tabs import TABS

    def warm_up() -> None:
        for name in ("experiment", "playground"):
            TABS[name].state_class().settle()
        TABS["playground"].state_class(mode="any").settle()

    threadpool_limits(1, "blas")  # The visitors' jobs already fill the cores.
    gc.freeze()  # Else each collection stops the server to go through the libraries' own objects.
    gc.set_threshold(YOUNG_OBJECTS)
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # Only the main thread's heap can be handed back whole.
        threading.Thread(target=_hand_back_memory, daemon=True).start()
    if not {"-h", "--help"} & set(arguments.options):
        threading.Thread(target=warm_up, daemon=True).start()
    sys.argv = ["panel", "serve", str(WEB / "app.py"), *DEFAULTS, *_own_origins(arguments.options)]
    # Panel would read this password, or the path of a file of them, in lower case.
    if password := os.environ.pop("PANEL_BASIC_AUTH", ""):
        sys.argv.append(f"--basic-auth={password}")
    sys.argv += arguments.options
    main()
    return 0


def _hand_back_memory() -> None:
    """glibc keeps what visitors' threads have freed, until it is asked to return it."""
    while True:
        time.sleep(10)
        ctypes.CDLL(None).malloc_trim(0)


def _own_origins(options: list[str]) -> list[str]:
    """Panel prints the address 127.0.0.1, but left to itself gives a blank page there."""
    parser = argparse.ArgumentParser("pdeid serve", add_help=False, allow_abbrev=False)
    parser.add_argument("--port", type=int, default=5006)
    port = whole("--port", parser.parse_known_args(options)[0].port, 0, 65535)
    return [f"--allow-websocket-origin={host}:{port}" for host in ("localhost", "127.0.0.1")]
