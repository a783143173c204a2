"""PNG, JPEG, BMP, PGM and GIF, through Pillow."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import xarray as xr
from PIL import ExifTags, Image, ImageFile

from pdeid.errors import InputError
from pdeid.readers import clocks, limits
from pdeid.readers.images import pictures, transfer
from pdeid.readers.images.orientation import Turn
from pdeid.readers.options import Request
from pdeid.readers.problems import reading
from pdeid.readers.series import across, timing_of
from pdeid.readers.spacing import evened, frames_at
from pdeid.readers.stored import Axis

# Pillow would otherwise try every format that it knows, one of which runs Ghostscript.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM")
_TAG = ExifTags.Base

# The limit on pixels is checked here, with a refusal.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def read(path: Path, request: Request) -> xr.Dataset:
    with _opened(path) as image:
        # A phone's JPEG may hold a preview or a depth map as further frames.
        count = getattr(image, "n_frames", 1) if image.format in ("GIF", "PNG") else 1
        if image.format == "GIF" and not _ends(path).rstrip(b"\x00\r\n ").endswith(b"\x00;"):
            raise InputError("It is cut off: a GIF's closing byte is missing.")
        curve, aspect = _curve(image, request), _aspect(image)
        # An animated PNG may start with a picture that is no frame of it.
        numbers = np.arange(int(count > 1 and bool(image.info.get("default_image"))), count)
        glance = [numbers[n] for n in pictures.early(len(numbers), image.height * image.width)]
        limits.check_decoded((count, image.height, image.width), 1, "Save a shorter movie.")
        times, notes = frames_at(_ticks(image, numbers))

    def decode(wanted: Sequence[int]) -> Iterator[np.ndarray]:
        with _opened(path) as image:
            for number in wanted:
                _seek(image, number)
                yield _pixels(image)

    stack = pictures.brightness_of(numbers, ("t",), decode, curve, request.var, glance)
    stack = replace(stack, axes={"t": times}, aspect=aspect, notes=[*stack.notes, *notes])
    return pictures.dataset_of(stack, request, "whole")


def read_series(paths: list[Path], request: Request) -> xr.Dataset:
    with reading(paths[0].name, "image"), _opened(paths[0]) as image:
        curve, aspect, dated = _curve(image, request), _aspect(image), _taken(image)
        first = _pixels(image)

    def picture(number: int) -> np.ndarray:
        with reading(paths[number].name, "image"), _opened(paths[number]) as image:
            if image.format in ("GIF", "PNG") and getattr(image, "is_animated", False):
                raise InputError("It is a movie, not a frame: give it alone.")
            if (own := _curve(image, request)) != curve:
                raise InputError(
                    f"It is tagged {own.name} and {paths[0].name} is {curve.name}: save the frames alike, "
                    f"or give --gamma."
                )
            return _like(_pixels(image), first, paths[0].name)

    dim, order, axes, notes = across(request)[0], np.arange(len(paths)), {}, ()
    if dim == "t":
        timing = timing_of([path.stem for path in paths], request, _shot_at(paths) if dated else None)
        order, axes, notes = timing.order, {"t": timing.axis}, timing.notes  # type: ignore[assignment]
    glance = pictures.spread(len(paths))
    stack = pictures.brightness_of(order, (dim,), pictures.in_parallel(picture), curve, request.var, glance)
    stack = replace(stack, axes=axes, aspect=aspect, notes=[*stack.notes, *notes])
    return pictures.dataset_of(stack, request, "pieces")


@contextmanager
def _opened(path: Path) -> Iterator[ImageFile.ImageFile]:
    try:
        image = Image.open(path, formats=_FORMATS)
    except Image.DecompressionBombError:
        raise InputError(
            f"It has more pixels in a frame than the limit of {limits.FRAME_PIXELS:,}."
        ) from None
    with image:
        limits.check_frame(image.height, image.width)
        yield image


def _ends(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(-16, 2)
        return file.read()


def _start(image: ImageFile.ImageFile) -> bytes:
    with Path(str(image.filename)).open("rb") as file:
        return file.read(2**16)


def _seek(image: ImageFile.ImageFile, number: int) -> None:
    image.seek(number)
    limits.check_frame(image.height, image.width)  # A GIF's later frames may enlarge it.


def _ticks(image: ImageFile.ImageFile, numbers: np.ndarray) -> np.ndarray:
    """When each frame is shown: a GIF counts hundredths of a second."""
    shown = [0.0]
    for number in numbers[:-1].tolist():
        _seek(image, number)
        shown.append(image.info.get("duration", 0) / (10 if image.format == "GIF" else 1))
    return np.cumsum(shown)


def _pixels(image: ImageFile.ImageFile) -> np.ndarray:
    """As a viewer shows them."""
    if image.format == "PNG" and image.mode != "I;16" and ";16" in str(image.tile):
        import imagecodecs  # Pillow keeps only the upper byte of 16-bit colour.

        pixels = imagecodecs.png_decode(Path(str(image.filename)).read_bytes())
    elif image.mode.startswith("I"):
        pixels = np.asarray(image).astype(np.uint16)
    elif image.mode in ("1", "L", "LA") and image.format != "GIF":
        pixels = np.asarray(image.convert("LA" if image.has_transparency_data else "L"))
    else:  # A GIF's frames may each have their own palette, or none.
        pixels = np.asarray(image if image.mode == "RGB" and image.format != "GIF" else image.convert("RGBA"))
    return Turn.of_tag(image.getexif().get(_TAG.Orientation))(pixels)


def _like(pixels: np.ndarray, first: np.ndarray, first_name: str) -> np.ndarray:
    """With the first frame's samples. Some writers save a frame without colour as grey, or without alpha."""
    if pixels.shape[:2] != first.shape[:2] or pixels.dtype != first.dtype:
        raise limits.unlike(pixels, first, first_name)
    if pixels.shape == first.shape:
        return pixels
    pixels, depth = np.atleast_3d(pixels), np.atleast_3d(first).shape[2]
    colour = pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., :1].repeat(3, -1)
    colour = colour if depth > 2 else colour.mean(-1, keepdims=True).astype(pixels.dtype)
    alpha = pixels[..., -1] if pixels.shape[2] in (2, 4) else np.ones_like(pixels[..., 0])
    return (np.dstack([colour, alpha]) if depth in (2, 4) else colour).reshape(first.shape)


def _curve(image: ImageFile.ImageFile, request: Request) -> transfer.Curve:
    """The user's, or else the tags' in the order that PNG ranks them."""
    if request.gamma is not None:
        return transfer.of_option(request.gamma)
    if image.format == "PNG" and (coded := re.search(rb"(?s)\0\0\0\x04cICP.(.)", _start(image))):
        return transfer.of_code(ord(coded[1]))
    if profile := image.info.get("icc_profile"):
        return transfer.of_profile(profile)
    if "srgb" in image.info:
        return transfer.SRGB
    if image.info.get("gamma"):
        return transfer.power(1 / image.info["gamma"])
    if image.format in ("JPEG", "MPO") and (
        gamma := image.getexif().get_ifd(ExifTags.IFD.Exif).get(_TAG.Gamma)
    ):
        return transfer.power(float(gamma))
    return transfer.SRGB if image.format in ("JPEG", "MPO", "GIF") else transfer.LINEAR


def _aspect(image: ImageFile.ImageFile) -> float:
    if image.format == "GIF":
        return 64 / (stated + 15) if (stated := _start(image)[12]) else 1.0
    exif, info = image.getexif() if image.format != "PNG" or "exif" in image.info else {}, image.info
    tagged = exif.get(_TAG.XResolution, 1), exif.get(_TAG.YResolution, exif.get(_TAG.XResolution, 1))
    resolutions = (info.get("jfif_density"), info.get("aspect"), info.get("dpi"), tagged)
    aspect = next((a for a in map(pictures.aspect_of, resolutions) if a != 1), 1.0)
    return Turn.of_tag(exif.get(_TAG.Orientation)).aspect(aspect)


def _taken(image: ImageFile.ImageFile) -> str | None:
    if "exif" not in image.info:
        return None
    stated = image.getexif().get_ifd(ExifTags.IFD.Exif)
    fraction = re.sub(r"\D", "", str(stated.get(_TAG.SubsecTimeOriginal, ""))) or "0"
    date = re.match(r"(\d{4}):(\d\d):(\d\d) (\d\d:\d\d:\d\d)", str(stated.get(_TAG.DateTimeOriginal)))
    return date and f"{date[1]}-{date[2]}-{date[3]} {date[4]}.{fraction}"


def _shot_at(paths: list[Path]) -> Axis | None:
    """When the camera took each, if its clock is fine enough to tell."""
    stamps = []
    for path in paths:
        with reading(path.name, "image"), _opened(path) as image:
            stamps.append(_taken(image))
    times = clocks.time_axis(np.array(stamps)) if all(stamps) else None
    if times is None or not np.isfinite(times.values).all():
        return None
    order = np.argsort(times.values)
    steps = np.diff(times.values[order])
    if steps.min() == 0 or (not (steps % 1).any() and steps.mean() < 1.5 and np.ptp(steps) > 0):
        return None
    return replace(times, values=evened(times.values[order], 0.7)[np.argsort(order)])
