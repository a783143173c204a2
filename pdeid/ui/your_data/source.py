"""The data on the screen: an example, an upload, or files named in a notebook."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from pdeid import examples
from pdeid.errors import InputError
from pdeid.readers import Files, Opened, Question, files_of, frames_among, open_field
from pdeid.readers.names import in_natural_order
from pdeid.ui.your_data.script import Code
from pdeid.ui.your_data.uploads import Upload

MOST_REPEATS = 24


@dataclass(eq=False)
class Source:
    """Several files are the frames of one movie or, if each is a movie of its own, repeats."""

    # Called in a job, as it may have to write an example.
    find: Callable[[], Files]
    # What names the files in "Copy as Python".
    spelled: Callable[[], str | Sequence[str]]
    upload: Upload | None = None
    example: str = ""
    # The last desk that it lay on, with the field and what was found: a new file is tried, and then shown.
    verdict: tuple[Any, Any, Any] | None = None
    _last: list[Opened] = field(default_factory=list)
    _opening: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of_example(cls, name: str) -> Self:
        spelled = partial(Code, f"pdeid.examples.path({name!r})")
        return cls(lambda: files_of(examples.path(name)), spelled, example=name)

    @classmethod
    def of_path(cls, path: str | Path) -> Self:
        return cls(partial(files_of, path), partial(str, path))

    @classmethod
    def of_upload(cls, upload: Upload) -> Self:
        paths = list(upload.names)

        def find() -> Files:
            return files_of(paths[0]) if len(paths) == 1 else frames_among(f"{len(paths)} files", paths)

        def spelled() -> str | list[str]:
            return (
                upload.names[paths[0]] if len(paths) == 1 else [upload.names[path] for path in find().paths]
            )

        return cls(find, spelled, upload)

    def open(self, **options: Any) -> list[Opened]:
        """With these options of `load`. Parsing a large table again for each new unit would be slow."""
        with self._opening:
            try:
                self._last = [open_field(self.find(), next(iter(self._last), None), **options)]
            except InputError:
                if not (repeats := self._as_repeats(options)):
                    raise
                self._last = repeats
            return self._last

    @property
    def memory(self) -> int:
        """The bytes that its fields hold in memory, as it was last opened."""
        return sum(opened.memory for opened in self._last)

    def paths(self) -> list[str | Sequence[str]]:
        """Of each repeat as it was last opened, for "Copy as Python"."""
        if self.upload and len(self._last) > 1:
            return [self.upload.names[path] for path in self._dropped]
        return [self.spelled()]

    def discard(self) -> None:
        self._last, self.verdict = [], None
        if self.upload:
            self.upload.discard()

    @property
    def _dropped(self) -> list[Path]:
        return in_natural_order(list(self.upload.names), lambda path: path.stem) if self.upload else []

    def _as_repeats(self, options: dict[str, Any]) -> list[Opened]:
        """None of them, unless the first is a movie or may be one."""
        if not 1 < len(paths := self._dropped) <= MOST_REPEATS:
            return []
        earlier = dict(zip(paths, self._last, strict=False))
        each = (open_field(path, earlier.get(path), **options) for path in paths)
        try:
            first = next(each)
        except Question:
            raise
        except InputError:
            return []
        return [first, *each] if first.orders or "t" in first.sizes else []
