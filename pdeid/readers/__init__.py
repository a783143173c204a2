"""A user's file as a labelled field. Each format has its module, which is imported only when it is used."""

from pdeid.readers.files import Files, files_of, frames_among
from pdeid.readers.limits import GB, size_text
from pdeid.readers.loading import load
from pdeid.readers.opened import Opened, open_field
from pdeid.readers.options import parse_box, parse_positive, parse_span
from pdeid.readers.problems import FileError, Question
from pdeid.readers.wording import labelled

__all__ = [
    "GB",
    "FileError",
    "Files",
    "Opened",
    "Question",
    "files_of",
    "frames_among",
    "labelled",
    "load",
    "open_field",
    "parse_box",
    "parse_positive",
    "parse_span",
    "size_text",
]
