"""The dashboard: one state object per tab, and thin views. No science."""

from importlib import import_module
from typing import Any

__all__ = ["Dashboard", "dashboard"]


def __getattr__(name: str) -> Any:
    """Panel loads on first use, as the Playground's worker processes do without it."""
    if name not in __all__:
        raise AttributeError(f"module 'pdeid.ui' has no attribute {name!r}")
    return getattr(import_module("pdeid.ui.shell"), name)
