"""What a `progress` argument may be: nothing, a function, or True for a bar."""

from collections.abc import Iterator
from contextlib import contextmanager

from pdeid.errors import InputError
from pdeid.threads import Progress

Reporting = Progress | bool | None


@contextmanager
def reporting(progress: Reporting) -> Iterator[Progress | None]:
    """The function to call with the share of a job that is done, or None if nobody is listening.

    progress: such a function; True, for a bar on standard error that is wiped at the end; False or None.
    """
    if progress is None or progress is False:
        yield None
    elif progress is True:
        from tqdm import tqdm

        with tqdm(total=1.0, bar_format="{percentage:3.0f}%|{bar}| {elapsed}", leave=False) as bar:

            def show(share: float) -> None:
                bar.update(min(share, 1.0) - bar.n)

            yield show
    elif callable(progress):
        yield progress
    else:
        raise InputError(
            f"progress must be True, for a bar, or a function of the share done, not {progress!r:.60}."
        )
