"""Which equation governs a movie of a field? Find it, fit it and run it."""

from importlib import import_module
from typing import Any

from pdeid.errors import InputError

__version__ = "0.2.0"

# Each name loads on first use, so that a job pays only for the libraries that it needs.
_HOMES = {
    "simulate": "simulation",
    "Study": "simulation",
    "make_dataset": "simulation",
    "load": "readers",
    "extract_features": "features",
    "train": "models",
    "load_pipeline": "models",
    "Model": "inference.model",
    "fit": "inference.fitting",
    "identify": "inference.identifying",
    "identify_each": "inference.samples",
    "split_test": "experiments",
    "leave_one_out": "experiments",
    "ablation": "experiments",
    "importance": "experiments",
    "transfer": "experiments",
    "robustness": "experiments",
    "dashboard": "ui",
}
__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pdeid' has no attribute {name!r}")
    return getattr(import_module(f"pdeid.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
