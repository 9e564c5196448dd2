"""The errors that a user can cause. Each interface shows their text, and never a traceback."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class LensError(Exception):
    """Something the user can put right. The message is one line that names the cause."""


class TextError(LensError, ValueError):
    """A text that cannot be explained."""


class FileError(LensError):
    """A file that cannot be read or written."""


class BundleError(LensError):
    """A model bundle that is missing, damaged or too new."""


class RecordError(LensError):
    """A record or log that cannot be read."""


class OptionError(LensError, ValueError):
    """A setting that is unknown, or past its limit."""


class BackendError(LensError):
    """A device or its service that refused or failed."""


class ModelWarning(UserWarning):
    """A model that still works, but should be retrained."""


def first_problem(error: "ValidationError") -> str:
    """The first of the problems that pydantic reports, as one line."""
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    return f"{place}: {problem['msg']}" if place else problem["msg"]
