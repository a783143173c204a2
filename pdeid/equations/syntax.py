"""A user's text as Python syntax trees, within limits. Nothing here or after it is ever evaluated."""

import ast
import keyword
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from pdeid.errors import InputError

LONGEST = 2000  # characters
DEEPEST = 60  # levels of a tree; each term of a sum is one
MOST_EQUATIONS = 6
_SPELLINGS = {
    "^": "**",
    "−": "-",
    "·": "*",
    "×": "*",
    "²": "**2",
    "³": "**3",
    "π": "pi",
    "\t": " ",
    "\xa0": " ",
}
# Before a bracket or a lone name. In ∇²u² or ∇f(u), it is not clear how far it reaches.
_NABLA = re.compile(
    r"∇(?:(?P<lap>²|(?:\^|\*\*)2)|(?P<div>\s*[·⋅]))?\s*"
    r"(?:(?=\()|(?P<name>[^\W\d_²³⁴][^\W²³]*+)(?!\s*(?:[(^²³]|\*\*)))"
)


@dataclass(frozen=True)
class Source:
    """One equation as it was `typed`, and as `text` in Python's spelling."""

    typed: str
    text: str
    origins: tuple[tuple[int, int], ...]  # the span in `typed` of each character of `text`, and of its end

    @classmethod
    def of(cls, typed: str) -> "Source":
        text, origins, place = "", list[tuple[int, int]](), 0
        while place < len(typed):
            piece, end = _SPELLINGS.get(typed[place], typed[place]), place + 1
            if nabla := _NABLA.match(typed, place):
                piece, end = "lap" if nabla["lap"] else "div" if nabla["div"] else "grad", nabla.end()
                piece = "*" * bool(re.search(r"[\w)] *$", text)) + piece
                piece += f"({nabla['name']})" if nabla["name"] else ""
            text, origins, place = text + piece, origins + [(place, end)] * len(piece), end
        return cls(typed, text, (*origins, (place, place + 1)))

    def error(self, start: int, stop: int, message: str) -> InputError:
        """It points at what was typed for this span of `text`."""
        last = len(self.text)
        start, stop = self.origins[min(start, last)][0], self.origins[min(stop - 1, last)][1]
        cut = max(0, start - 60)
        shown = "".join(c if c.isprintable() else " " if c in _SPELLINGS else "?" for c in self.typed)
        return InputError(
            f"{message}\n  {shown[cut : cut + 100]}\n  {' ' * (start - cut)}{'^' * min(stop - start, 40)}"
        )


@dataclass(frozen=True)
class Line:
    """One equation. In its trees, a name that Python reserves, such as lambda, is spelled as it was typed."""

    source: Source
    left: ast.expr
    right: ast.expr

    @property
    def text(self) -> str:
        return self.source.text

    def nodes(self) -> list[ast.expr]:
        found = (node for side in (self.left, self.right) for node in ast.walk(side))
        return sorted((node for node in found if isinstance(node, ast.expr)), key=lambda n: n.col_offset)

    def beside(self, node: ast.expr) -> list[str]:
        """The names in all that multiplies or divides this node, or that it divides."""
        names, parents = list[str](), self._parents
        while parent := parents.get(node):
            if isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Mult | ast.Div):
                other = parent.left if node is parent.right else parent.right
                names += [one.id for one in ast.walk(other) if isinstance(one, ast.Name)]
            node = parent
        return names

    def error(self, node: ast.expr, message: str) -> InputError:
        start, stop = (
            len(self.text.encode()[:end].decode()) for end in (node.col_offset, node.end_col_offset)
        )
        return self.source.error(start, stop, message)

    @cached_property
    def _parents(self) -> dict[ast.AST, ast.expr]:
        return {child: node for node in self.nodes() for child in ast.iter_child_nodes(node)}


def lines_of(text: object) -> list[Line]:
    if not isinstance(text, str):
        raise InputError(f'An equation is text, such as "u_t = D*lap(u)", not {type(text).__name__}.')
    if len(text) > LONGEST:
        raise InputError(f"The equation has {len(text):,} characters, past the limit of {LONGEST:,}.")
    lines = [line.strip() for line in re.split(r"[;\r\n]", text) if line.strip()]
    if not 0 < len(lines) <= MOST_EQUATIONS:
        raise InputError(f'Give one to {MOST_EQUATIONS} equations, such as "u_t = D*lap(u)".')
    return [_line(Source.of(line)) for line in lines]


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


def _line(source: Source) -> Line:
    text = source.text
    if odd := re.search(r"[^\w\s.,()*/+=-]|[^\S ]", text):
        hint = {"∇": " Write lap(u), grad(u) or div(…).", "∂": " Write u_t or dx(…)."}.get(odd[0], "")
        raise source.error(
            *odd.span(), f"{odd[0]!r} has no meaning {'here' if hint else 'in an equation'}.{hint}"
        )
    if text.count("=") != 1:
        place = text.rfind("=") if "=" in text else len(text)
        raise source.error(place, place + 1, 'An equation has one "=", as in "u_t = D*lap(u)".')
    # Both changes keep every character in its place.
    code = re.sub(r"\b\w+", lambda m: "_" * len(m[0]) if keyword.iskeyword(m[0]) else m[0], text)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(code.replace("=", "<"), mode="eval").body
    except SyntaxError as error:
        place = (error.offset or len(text) + 1) - 1
        hint = "Check the brackets, and write each product with *, as in 2*u."
        raise source.error(place, place + 1, f"This cannot be read. {hint}") from None
    except (RecursionError, MemoryError):  # Python's parser has its own limit on nesting.
        raise source.error(0, len(text), "This is nested too deeply.") from None
    if not isinstance(tree, ast.Compare):
        raise source.error(0, len(text), 'The "=" must stand between two whole sides.')
    level: list[ast.AST] = [tree]
    for _ in range(DEEPEST):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise source.error(0, len(text), f"This is too long, or nested past {DEEPEST} levels.")
    line = Line(source, tree.left, tree.comparators[0])
    for node in line.nodes():
        if isinstance(node, ast.Name):
            node.id = text.encode()[node.col_offset : node.end_col_offset].decode()
    return line
