"""The library calls that give what the tab shows."""

from collections.abc import Mapping, Sequence
from typing import Any


class Code(str):
    """Python that goes into a script as it stands."""

    def __repr__(self) -> str:
        return self


def loading(paths: Sequence[str | Sequence[str]], options: Mapping[str, Any]) -> str:
    """The line that reads `u` from one source, or from several as repeats. `repr` keeps names strings."""
    given = [f"{name}={value!r}" for name, value in options.items() if value is not None]
    arguments = [repr(paths[0]) if len(paths) == 1 else "path", *given]
    call = f"pdeid.load({', '.join(arguments)})"
    if len(call) > 84:
        call = "pdeid.load(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
    return f"u = {call}" if len(paths) == 1 else f"paths = {list(paths)!r}\nu = [{call} for path in paths]"


def call(function: str, *arguments: Any, **options: Any) -> str:
    """Options that are None or 0 are the defaults, and are left out."""
    named = (f"{name}={value!r}" for name, value in options.items() if value)
    return f"{function}({', '.join([*map(repr, arguments), *named])})"
