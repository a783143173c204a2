"""The files behind a path: itself, or a folder's frames in natural order."""

import filecmp
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pdeid.errors import InputError
from pdeid.readers.formats import BY_SUFFIX, is_zarr
from pdeid.readers.names import in_natural_order
from pdeid.readers.problems import listing, reading
from pdeid.readers.series import FLOAT, SPAN

Source = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


@dataclass(frozen=True)
class Files:
    name: str
    paths: tuple[Path, ...]
    # Files among the frames that are not frames.
    others: tuple[Path, ...] = ()

    @property
    def assumptions(self) -> tuple[str, ...]:
        names = listing((path.name for path in self.others), 4)
        return (f"Files that are not named like the frames are left out: {names}.",) if names else ()

    def without(self, reference: Sequence[Path], times: int | None) -> "Files":
        """Less a reference or dark image among the frames, unless the count of times makes it a frame."""
        by_name = {path.name: path for path in reference if path.is_file()}

        def rest(paths: tuple[Path, ...]) -> tuple[Path, ...]:
            return tuple(
                p for p in paths if not (p.name in by_name and filecmp.cmp(p, by_name[p.name], False))
            )

        paths = self.paths if times == len(self.paths) or len(self.paths) == 1 else rest(self.paths)
        return replace(self, paths=paths or self.paths, others=rest(self.others))


def files_of(source: Source) -> Files:
    """`source` is a file, a folder of frames or a list of frames."""
    if not isinstance(source, str | os.PathLike):
        if not isinstance(source, Sequence) or not all(isinstance(p, str | os.PathLike) for p in source):
            raise InputError(f"Give a path, a list of paths or an array, not a {type(source).__name__}.")
        if not source:
            raise InputError("The list of frames is empty.")
        paths = tuple(Path(os.path.expanduser(path)) for path in source)
        return Files(paths[0].name + (f" to {paths[-1].name}" if len(paths) > 1 else ""), paths)
    path = Path(os.path.expanduser(source))
    name = path.name or str(path)
    with reading(name, "folder"):
        if not path.is_dir() or is_zarr(path):
            return Files(name, (path,))
        return frames_among(name, [child for child in path.iterdir() if child.is_file()])


def frames_among(name: str, paths: Sequence[Path]) -> Files:
    """The frames among `paths` in natural order, without the notes, backgrounds and logs that lie there.

    name: what messages call them.
    """
    known = [p for p in paths if p.suffix.lower() in BY_SUFFIX and not p.name.startswith((".", "~$"))]
    # A file that lists the others stands for them.
    known = [p for p in known if p.suffix.lower() in (".pvd", ".xdmf", ".xmf")] or known
    known = in_natural_order(known, lambda path: path.stem)
    if not known:
        raise InputError("It holds no images, tables or arrays.")
    numbered = [series for series, count in Counter(map(_series, known)).items() if count > 1]
    if len(numbered) > 1:
        examples = listing(next(path.name for path in known if _series(path) == key) for key in numbered)
        raise InputError(f"It holds more than one series of files, such as {examples}: give one of them.")
    if numbered:
        frames = [path for path in known if _series(path) == numbered[0]]
    else:
        frames = [path for path in known if path.suffix.lower() != ".txt"] or known
        if len(frames) > 1:
            raise InputError(
                f"Its files ({listing((path.name for path in frames), 4)}) are not numbered like frames, so "
                f"their order is not known: give one file, or number them."
            )
    kept = set(frames)
    return Files(name, tuple(frames), tuple(path for path in known if path not in kept))


def _series(path: Path) -> tuple[str, str]:
    """What the files of one movie have in common: their kind, and their name apart from its numbers."""
    name = re.sub(FLOAT, "#", SPAN.sub("#", path.stem.casefold()))
    return BY_SUFFIX[path.suffix.lower()].kind, re.sub(
        r"(?<==)-|(?<=#) ?[ap]m\b", "", re.sub("#+", "#", name)
    )
