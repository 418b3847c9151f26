"""The one exception that stands for a user's mistake, and the one warning."""

import re
import warnings
from importlib.util import find_spec
from numbers import Integral, Real


class RasorError(ValueError):
    """Bad input or set-up. The message is one line that names the cause and the cure."""


class RasorWarning(UserWarning):
    """The work goes on, but part of the input was changed or left out."""


def warn_user(message: str) -> None:
    warnings.warn(message, RasorWarning, stacklevel=4)


def require_extra(extra: str, *modules: str) -> None:
    """Name the install command if one of an extra's modules is missing."""
    for module in modules:
        if find_spec(module) is None:
            raise RasorError(
                f'this needs {module}, which is not installed: run `pip install ".[{extra}]"` in your clone of rasor'
            )


def printable(text: str) -> str:
    """Users' text on one line, with nothing in it that a terminal would obey or could not encode."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", text)


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__


def require_count(name: str, value: object) -> int:
    if not isinstance(value, Integral) or int(value) < 1:
        raise RasorError(f"{name} is {value!r}; give a whole number of at least 1")
    return int(value)


def require_probability(name: str, value: object) -> float | None:
    """None stands for the default, and passes."""
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise RasorError(f"{name} is {value!r}; give a number from 0 to 1")
    return float(value)
