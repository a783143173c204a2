"""Run the paper's experiments, and print the results beside the published ones."""

import argparse
import json
import sys
from contextlib import AbstractContextManager, nullcontext

from pdeid.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--samples", type=int, default=384, metavar="N", help="per equation (default: 384)")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="of the study (default: 0)")
    parser.add_argument("--cnn", action="store_true", help="train the 3D CNN too (slow; needs PyTorch)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")
    parser.add_argument("--html", metavar="FILE", help="save a counterpart of each figure in one HTML file")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="simulate and extract on this Dask cluster")


def run(arguments: argparse.Namespace) -> int:
    from pdeid.experiments.reproduction import reproduce
    from pdeid.outputs import check_target, write_whole
    from pdeid.reports.reproduction import as_dict, as_text
    from pdeid.simulation import Study

    study = Study(samples=arguments.samples, seed=arguments.seed)
    if arguments.html is not None:
        check_target(arguments.html)
    progress = _show if sys.stderr.isatty() else None
    print(f"Running the experiments on {study.samples} samples per equation…", file=sys.stderr)
    with _cluster(arguments.scheduler):
        results = reproduce(study, arguments.cnn, progress)
    print(json.dumps(as_dict(results), allow_nan=False) if arguments.json else as_text(results))
    if arguments.html is not None:
        from pdeid.reports.paper import paper_page

        print(f"Drawing the figures into {arguments.html}…", file=sys.stderr)
        write_whole(arguments.html, paper_page(results, progress))
    return 0


def _show(share: float) -> None:
    print(f"{share:4.0%}" if share < 1 else "    ", end="\r", file=sys.stderr, flush=True)


def _cluster(address: str | None) -> AbstractContextManager:
    if address is None:
        return nullcontext()
    try:
        from distributed import Client

        return Client(address, timeout=10)
    except ImportError:
        raise InputError("A cluster needs Dask's distributed package: pip install distributed.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address}: {error}. Check the address.") from None
