"""What can be wrong with a file, as errors that name it."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from pdeid.errors import InputError


class FileError(InputError):
    """Bad input whose message already starts with the file's name."""


class Question(FileError):
    """The file is sound, but an option has to say how to read it."""

    def __init__(self, message: str, variables: Iterable[str] = (), orders: Iterable[str] = ()) -> None:
        super().__init__(message)
        # What `var` may be, or the likely values of `dims`, if that is the option.
        self.variables, self.orders = tuple(variables), tuple(orders)


class Together(Question):
    """The `variables` belong together, as the fields of one cell array do, and are all to be read."""


def listing(names: Iterable[str], most: int = 12) -> str:
    shown = [name[:80] for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def choose(candidates: dict[str, str], wanted: str | None) -> str:
    """The candidate that the user named, or the only one. The values describe them, and may be empty."""
    if wanted is None and len(candidates) == 1:
        return next(iter(candidates))
    if wanted in candidates:
        return wanted
    described = listing(f"{name} ({about})" if about else name for name, about in candidates.items())
    if wanted is None:
        raise Question(f"The field could be any of {described}: choose one with --var.", candidates)
    raise Question(f"It has no field called {wanted!r:.80}: --var can be {described}.", candidates)


@contextmanager
def reading(name: str, kind: str) -> Iterator[None]:
    """Whatever a format's library raises on a bad file becomes one sentence that names the file."""
    try:
        yield
    except Question as error:
        if str(error).startswith(f"{name}: "):
            raise
        raise type(error)(f"{name}: {error}", error.variables, error.orders) from None
    except FileError:
        raise
    except InputError as error:
        raise FileError(f"{name}: {error}") from None
    except MemoryError:
        raise FileError(f"{name}: It does not fit in memory: crop it with --frames and --region.") from None
    except (PermissionError, FileNotFoundError) as error:
        raise FileError(f"{name}: It cannot be opened ({error.strerror or 'no such file'}).") from None
    except ImportError:
        raise
    except Exception as error:
        raise FileError(
            f"{name}: It is not a whole, valid {kind}; it may be cut off or damaged, so save it again."
        ) from error
