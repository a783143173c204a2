"""The data on the screen: an example, an upload, or files named in a notebook."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from pdeid import examples
from pdeid.readers import Files, Opened, files_of, frames_among, open_field
from pdeid.reports.verdict_page import Code
from pdeid.ui.your_data.uploads import Upload


@dataclass(eq=False)
class Source:
    # Called in a job, as it may have to write an example.
    find: Callable[[], Files]
    # What names the files in "Copy as Python".
    spelled: Callable[[], str | Sequence[str]]
    upload: Upload | None = None
    # The last desk that it lay on, with the field and what was found: a new file is tried, and then shown.
    verdict: tuple[Any, Any, Any] | None = None
    _last: Opened | None = None
    _opening: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def of_example(cls, name: str) -> Self:
        return cls(lambda: files_of(examples.path(name)), lambda: Code(f"pdeid.examples.path({name!r})"))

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

    def open(self, **options: Any) -> Opened:
        """With these options of `load`. Parsing a large table again for each new unit would be slow."""
        with self._opening:
            self._last = opened = open_field(self.find(), self._last, **options)
            return opened

    def discard(self) -> None:
        self._last = self.verdict = None
        if self.upload:
            self.upload.discard()
