"""Outputs are written whole or not at all, and never over an input."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from pdeid.errors import InputError

PathLike = str | os.PathLike[str]


def check_target(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Where `path` leads, if an output may go there. Call it before long work, too, to fail early."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is not an ordinary file: name a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"{path} cannot be written, as its folder does not exist.")
    if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
        raise InputError(f"{path} cannot be written: there is no permission to.")
    for source in inputs:
        # Compared as files, since links and letter case give one file several names.
        if target.exists() and os.path.exists(source) and target.samefile(source):
            raise InputError(f"{path} is an input, and is never written over: choose another name.")
    return target


def write_whole(path: PathLike, content: str | bytes, inputs: Iterable[PathLike] = ()) -> None:
    target = check_target(path, inputs)
    draft = target.with_name(f".pdeid-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} could not be written: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
