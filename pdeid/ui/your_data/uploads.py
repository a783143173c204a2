"""A visitor's files, streamed into a private folder that goes when they do."""

import re
import threading
import weakref
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pdeid.errors import InputError
from pdeid.readers import GB, size_text

UPLOAD_BYTES = GB
UPLOAD_FILES = 10_000
# All visitors' files, and the videos decoded from them, together.
TOTAL_BYTES = 8 * GB

_held: weakref.WeakSet["Upload"] = weakref.WeakSet()
_counting = threading.Lock()


class Upload:
    """Files whose names and sizes are announced first. Their bytes then come in one stream."""

    def __init__(self, announced: Any) -> None:
        files = _checked(announced)
        self.size, self.received, self.claimed = sum(size for _, size in files), 0, 0
        if self.size > UPLOAD_BYTES:
            raise InputError(
                f"This upload is {size_text(self.size)}, past the limit of {size_text(UPLOAD_BYTES)}: "
                f"use pdeid identify or pdeid.load, which take larger files."
            )
        self.claim(0)
        self._folder = TemporaryDirectory(prefix="pdeid-upload-", ignore_cleanup_errors=True)
        # The names on the visitor's own machine, by the paths here.
        self.names = {Path(self._folder.name, _harmless(name)): name for name, _ in files}
        if len({str(path).casefold() for path in self.names}) < len(files):
            self.discard()
            raise InputError("Two of these files have the same name: rename one.")
        self._lacking = [(path, size) for path, (_, size) in zip(self.names, files, strict=True)][::-1]

    @property
    def complete(self) -> bool:
        return not self._lacking

    def claim(self, decoded: int) -> None:
        """Count the upload, and this many decoded bytes, towards the limit on all visitors together."""
        with _counting:
            if sum(other.claimed for other in _held if other is not self) + self.size + decoded > TOTAL_BYTES:
                raise InputError(
                    f"All visitors' data together would pass the limit of {size_text(TOTAL_BYTES)}: "
                    f"try again later, or use pdeid identify."
                )
            self.claimed = self.size + decoded
            _held.add(self)

    def add(self, piece: bytes) -> None:
        if not isinstance(piece, bytes | memoryview) or self.received + len(piece) > self.size:
            raise InputError("The upload does not match its announced size: drop the file again.")
        self.received += len(piece)
        rest = memoryview(piece)
        while self._lacking and (rest or not self._lacking[-1][1]):
            path, size = self._lacking.pop()
            try:
                with path.open("ab") as file:
                    written = file.write(rest[:size])
            except OSError as error:
                raise InputError(f"The server could not store the upload ({error.strerror}).") from None
            rest = rest[written:]
            if written < size:
                self._lacking.append((path, size - written))

    def discard(self) -> None:
        self._folder.cleanup()
        with _counting:
            _held.discard(self)


def _checked(announced: Any) -> list[tuple[str, int]]:
    try:
        files = [(str(name)[:255], int(size)) for name, size in announced]
    except (TypeError, ValueError, OverflowError):
        files = []
    if not files or any(size < 0 for _, size in files):
        raise InputError("No file came with the upload: drop it again.")
    if len(files) > UPLOAD_FILES:
        raise InputError(
            f"These are {len(files):,} files, past the limit of {UPLOAD_FILES:,}: use pdeid identify."
        )
    return files


def _harmless(name: str) -> str:
    """A name that no system takes for a path, a device or a URL, and that keeps its order and suffix."""
    name = re.sub(
        r'[\x00-\x1f\x7f/\\:*?"<>|#]', "_", name.encode(errors="replace")[-200:].decode(errors="ignore")
    )
    reserved = re.fullmatch(r"\.*|(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", name.strip(), re.IGNORECASE)
    return f"_{name}_" if not name.strip(". ") else f"_{name}" if reserved else name
