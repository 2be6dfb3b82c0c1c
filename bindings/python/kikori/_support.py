"""The package's exceptions, and the conversions that the native half leaves to NumPy."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Error(Exception):
    """A module does not compile, or one of its functions failed."""

    __module__ = "kikori"


class ExpressionError(SyntaxError, ValueError):
    """The text is not an expression. numexpr raises either base class for this."""

    __module__ = "kikori"


class CompileWarning(UserWarning):
    """A module compiles, but perhaps not as meant: a loop is left to the VM, say."""

    __module__ = "kikori"


def syntax_error(message: str, text: str, position: int) -> ExpressionError:
    line = text.count("\n", 0, position)
    column = position - text.rfind("\n", 0, position)
    return ExpressionError(message, ("<expression>", line + 1, column, text.split("\n")[line]))


def warn(message: str) -> None:
    warnings.warn(message, CompileWarning, stacklevel=2)


def as_array(value: object) -> NDArray[Any]:
    array = np.asarray(value)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def cast(array: NDArray[Any], dtype: str) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        return array.astype(dtype, subok=False)


def as_vector(value: object, dtype: str, described: str) -> NDArray[Any]:
    """An array may be widened. Python's numbers have no width, so their floats may be rounded."""
    array = np.asarray(value)
    if array.ndim == 0:
        raise TypeError(f"{described} must be an array of {dtype}, not {type(value).__name__}")
    if not hasattr(value, "dtype") and (array.dtype.kind in "iu" or array.size == 0):
        return np.array(value, dtype)
    if not np.can_cast(array.dtype, dtype, "safe" if hasattr(value, "dtype") else "same_kind"):
        raise TypeError(f"{described} must be an array of {dtype}, not of {array.dtype}")
    return np.ascontiguousarray(array, dtype)


def _writable(out: object) -> NDArray[Any]:
    if not isinstance(out, np.ndarray):
        raise TypeError(f"`out` must be an array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("`out` is read-only")
    return np.asarray(out)


def stand_in(out: object) -> NDArray[Any]:
    """A new array to be written in place of `out`."""
    array = _writable(out)
    return np.empty_like(array, array.dtype.newbyteorder("="))


def deliver(result: NDArray[Any], out: object) -> None:
    """Copies a result whose cast has been allowed."""
    array = _writable(out)
    kept = result if array.dtype.kind in "bc" else result.real
    with np.errstate(all="ignore"):
        np.copyto(array, kept.reshape(array.shape), "unsafe")


def deliver_vector(result: NDArray[Any], out: object) -> None:
    array = _writable(out)
    if not np.can_cast(result.dtype, array.dtype, "equiv"):
        raise TypeError(f"`out` must have type {result.dtype}, not {array.dtype}")
    if array.size != result.size:
        raise ValueError(f"`out` must have {result.size} elements, not {array.size}")
    deliver(result, array)
