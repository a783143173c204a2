"""Options in messages. They are written as the command line has them, and put into each caller's terms."""

import re
from collections.abc import Mapping

_NAMES = "var|dims|dt|dx|dy|dz|times|time-unit|length-unit|frames|region|reference|dark|level|gamma"
# An example may follow: a list, something that starts with a digit, or a name in quotes.
_OPTION = re.compile(rf'(?<![\w-])--({_NAMES})\b(?: (\w+(?:,\w+)+|\d(?:[\w.:]*\w)?|sRGB|x\b|"\w+"))?')


def in_python(message: str) -> str:
    """`message` with --dims t,y,x as dims="t,y,x"."""

    def keyword(option: re.Match[str]) -> str:
        example = (option[2] or "").strip('"')
        value = f'"{example}"' if re.search(r"[^\d.]", example) else example
        return f"{option[1].replace('-', '_')}={value}"

    return _OPTION.sub(keyword, message)


def labelled(message: str, labels: Mapping[str, str]) -> str:
    """`message` with each option by the label of its control.

    labels: by the option's name in `load`. An option without one is called by that name.
    """

    def label(option: re.Match[str]) -> str:
        name = option[1].replace("-", "_")
        return f"“{labels.get(name, name)}”" + (f" {option[2]}" if option[2] else "")

    return _OPTION.sub(label, message)
