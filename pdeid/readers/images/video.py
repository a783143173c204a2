"""MP4, AVI and Matroska, through PyAV."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.images import pictures, transfer
from pdeid.readers.images.orientation import Turn
from pdeid.readers.options import Request
from pdeid.readers.spacing import frames_at

# Before version 19, PyAV refuses a camera's title or date that is not UTF-8.
_LENIENT: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}


def read(path: Path, request: Request) -> xr.Dataset:
    with _opened(path) as (container, stream):
        ticks = _ticks(container, stream)
        stated = stream.codec_context.color_trc
        curve = transfer.of_code(stated) if request.gamma is None else transfer.of_option(request.gamma)
        wide = float(stream.sample_aspect_ratio or 1)
        glance = pictures.early(len(ticks), stream.codec_context.height * stream.codec_context.width)
        layout = stream.codec_context.format
        deep = layout.components[0].bits > 8
        grey = len(layout.components) == 1 and not layout.has_palette
        target = ("gray16le" if deep else "gray") if grey else ("rgb48le" if deep else "rgb24")

    with _opened(path) as (container, stream):
        matrix = next(container.decode(stream)).side_data.get("DISPLAYMATRIX")
        turn = Turn() if matrix is None else Turn.of_matrix(np.frombuffer(bytes(matrix), np.int32).tolist())

    def decode(wanted: Sequence[int]) -> Iterator[np.ndarray]:
        numbers = set(wanted)
        with _opened(path) as (container, stream):
            stream.codec_context.thread_type = "AUTO"
            for number, frame in enumerate(container.decode(stream)):
                if frame.is_corrupt:
                    raise InputError(f"Frame {number} is damaged: save it again, or end --frames before it.")
                if number in numbers:
                    yield turn(frame.to_ndarray(format=target))
                if number == wanted[-1]:
                    return
        raise InputError("It is cut off or damaged: some of its frames cannot be decoded.")

    stack = pictures.brightness_of(np.arange(len(ticks)), ("t",), decode, curve, request.var, glance)
    times, notes = frames_at(np.nan_to_num(ticks))
    stack = replace(stack, axes={"t": times}, aspect=turn.aspect(1 / wide), notes=[*stack.notes, *notes])
    return pictures.dataset_of(stack, request, "whole")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    with path.open("rb") as file:
        # Left to guess, FFmpeg would also take a playlist and open whatever that names.
        demuxer = {b"RIFF": "avi", b"\x1aE\xdf\xa3": "matroska"}.get(file.read(4), "mov")
        file.seek(0)
        options = {"protocol_whitelist": "none", "max_pixels": str(limits.FRAME_PIXELS)}
        with av.open(file, "r", format=demuxer, options=options, **_LENIENT) as container:
            if not container.streams.video:
                raise InputError("It holds no video.")
            stream = container.streams.video[0]
            limits.check_frame(stream.codec_context.height, stream.codec_context.width)
            yield container, stream


def _ticks(container: Any, stream: Any) -> np.ndarray:
    """When each frame is shown, in the stream's own ticks. Only the packets' headers are needed."""
    stamps, listed = [], 0
    for packet in container.demux(stream):
        if packet.is_corrupt:
            raise InputError("It is cut off or damaged: one of its frames is not whole.")
        listed += packet.size > 0
        if packet.size and not packet.is_discard:
            stamps.append(packet.dts if packet.pts is None or container.format.name == "avi" else packet.pts)
    ticks = np.sort(np.array(stamps, float))
    # An AVI counts the frames that the camera dropped.
    held = max(listed, np.ptp(ticks) + 1 if container.format.name == "avi" and listed else 0)
    if held < max(stream.frames, 1):
        raise InputError(f"It is cut off: it lists {stream.frames} frames and holds {listed}.")
    # Matroska lists no frames, only how long it plays.
    if container.format.name.startswith("matroska") and container.duration and len(container.streams) == 1:
        played = (ticks[-1] + 2 * np.diff(ticks).max(initial=0)) * stream.time_base
        if listed > 1 and played < container.duration / av.time_base:
            raise InputError("It is cut off: its frames end before the time that it lists.")
    return ticks
