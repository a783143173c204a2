"""A user's text as Python syntax trees, within limits. Nothing here or after it is ever evaluated."""

import ast
import keyword
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass

from pdeid.errors import InputError

LONGEST = 2000  # characters
DEEPEST = 60  # levels of a tree; each term of a sum is one
MOST_EQUATIONS = 6
_SPELLINGS = str.maketrans(
    {"^": "**", "−": "-", "·": "*", "×": "*", "²": "**2", "³": "**3", "π": "pi", "\t": " ", "\xa0": " "}
)


@dataclass(frozen=True)
class Line:
    """One equation. In its trees, a name that Python reserves, such as lambda, is spelled as it was typed."""

    text: str
    left: ast.expr
    right: ast.expr

    def nodes(self) -> list[ast.expr]:
        found = (node for side in (self.left, self.right) for node in ast.walk(side))
        return sorted((node for node in found if isinstance(node, ast.expr)), key=lambda n: n.col_offset)

    def error(self, node: ast.expr, message: str) -> InputError:
        start, stop = (
            len(self.text.encode()[:end].decode()) for end in (node.col_offset, node.end_col_offset)
        )
        return _pointing(self.text, start, stop, message)


def lines_of(text: object) -> list[Line]:
    if not isinstance(text, str):
        raise InputError(f'An equation is text, such as "u_t = D*lap(u)", not {type(text).__name__}.')
    if len(text) > LONGEST:
        raise InputError(f"The equation has {len(text):,} characters, past the limit of {LONGEST:,}.")
    lines = [line.strip() for line in re.split(r"[;\r\n]", text.translate(_SPELLINGS)) if line.strip()]
    if not 0 < len(lines) <= MOST_EQUATIONS:
        raise InputError(f'Give one to {MOST_EQUATIONS} equations, such as "u_t = D*lap(u)".')
    return [_line(line) for line in lines]


def with_numbers(text: str, values: Mapping[str, float], digits: int = 10) -> str:
    """The text with numbers in place of these parameters."""

    def written(line: Line) -> str:
        filled = line.text.encode()
        for node in reversed(line.nodes()):
            if isinstance(node, ast.Name) and node.id in values:
                before, after = filled[: node.col_offset], filled[node.end_col_offset :]
                number = f"{values[node.id] + 0.0:.{digits}g}".encode()
                if number.startswith(b"-") and after.lstrip().startswith(b"**"):
                    number = b"(%b)" % number
                filled = before + number + after
        return re.sub(r"([+-])(\s*)-", lambda m: "+-"[m[1] == "+"] + m[2], filled.decode())

    return "; ".join(map(written, lines_of(text))).replace("= +", "= ")


def _line(text: str) -> Line:
    if odd := re.search(r"[^\w\s.,()*/+=-]|[^\S ]", text):
        hint = {"∇": " Write lap(u), grad(u) or div(…).", "∂": " Write u_t or dx(…)."}.get(odd[0], "")
        shown = "".join(c if c.isprintable() else "?" for c in text)
        raise _pointing(shown, *odd.span(), f"{odd[0]!r} has no meaning in an equation.{hint}")
    if text.count("=") != 1:
        place = text.rfind("=") if "=" in text else len(text)
        raise _pointing(text, place, place + 1, 'An equation has one "=", as in "u_t = D*lap(u)".')
    # Both changes keep every character in its place.
    source = re.sub(r"\b\w+", lambda m: "_" * len(m[0]) if keyword.iskeyword(m[0]) else m[0], text)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source.replace("=", "<"), mode="eval").body
    except SyntaxError as error:
        place = (error.offset or len(text) + 1) - 1
        hint = "Check the brackets, and write each product with *, as in 2*u."
        raise _pointing(text, place, place + 1, f"This cannot be read. {hint}") from None
    except (RecursionError, MemoryError):  # Python's parser has its own limit on nesting.
        raise _pointing(text, 0, len(text), "This is nested too deeply.") from None
    if not isinstance(tree, ast.Compare):
        raise _pointing(text, 0, len(text), 'The "=" must stand between two whole sides.')
    level: list[ast.AST] = [tree]
    for _ in range(DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise _pointing(text, 0, len(text), f"This is too long, or nested past {DEEPEST} levels.")
    line = Line(text, tree.left, tree.comparators[0])
    for node in line.nodes():
        if isinstance(node, ast.Name):
            node.id = text.encode()[node.col_offset : node.end_col_offset].decode()
    return line


def _pointing(text: str, start: int, stop: int, message: str) -> InputError:
    cut = max(0, start - 60)
    return InputError(
        f"{message}\n  {text[cut : cut + 100]}\n  {' ' * (start - cut)}{'^' * min(stop - start, 40)}"
    )
