"""Failures that get a sentence instead of a traceback."""

import errno
import re


class UserError(Exception):
    """An expected failure. Its message is one sentence: the cause, and what to do next."""


NO_MEMORY = "There is not enough memory; close other programs or use fewer workers, then try again."

# Each library reports a lack of memory in its own way.
SIGNS = re.compile(
    "|".join(
        [
            r"bad_alloc|bad allocation",  # C++, by way of ONNX Runtime, OpenCV or Matplotlib
            r"Failed to allocate|Insufficient memory",  # ONNX Runtime and OpenCV
            r"out of memory",  # database drivers and image codecs
            r"Cannot allocate memory|failed to map segment|cannot map zero-fill",  # the loader
            r"can't start new thread",  # it found no room for a stack
        ]
    ),
    re.IGNORECASE,
)
# Their text may be a name or a cell that happens to hold one of the signs.
QUOTING_USERS = (UserError, LookupError, ValueError)


def is_out_of_memory(error: BaseException | None) -> bool:
    """Of an error, or of one that it was raised while handling."""
    while error:
        if isinstance(error, MemoryError):
            return True
        if isinstance(error, OSError) and error.errno:  # its text may hold a user's file name
            if error.errno == errno.ENOMEM:
                return True
        elif not isinstance(error, QUOTING_USERS) and SIGNS.search(str(error)):
            return True
        error = error.__cause__ or error.__context__
    return False
