"""Every override of HoloViews' private methods. Panel's and Bokeh's are in `ui/overrides.py`.

Each has a test in `test_overrides.py` that fails once the library no longer needs it.
"""

from typing import Any


def keep_legend(plot: Any, _: object) -> None:
    """HoloViews takes a legend off and puts it back at each update, which lays the whole plot out again."""
    plot._process_legend = lambda *_: None
