"""What a case of the benchmark is, and the cases that need only one loop."""

import functools
import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

SIZES = [256, 16_384, 8_000_000]

Operands = dict[str, Any]


class Case(NamedTuple):
    text: str
    # For the table.
    title: str
    types: str
    # For about so many elements.
    operands: Callable[[int], Operands]
    # The body of a function for numba.
    loop: str
    has_out: bool = True


@functools.cache
def pool(dtype: str) -> NDArray[Any]:
    if dtype == "complex64":
        return pool("float32").view(dtype)
    if dtype == "float32":
        return np.random.default_rng(0).random(6 * SIZES[-1] + 4096, np.float32) + 0.01
    scale = {"uint8": 250, "float64": 1}.get(dtype, 1000)
    return np.asarray(pool("float32") * scale, dtype)


def numbers(dtype: str, *shape: int, place: int = 0) -> NDArray[Any]:
    """Random numbers. Arrays of one size at different places share no memory."""
    size = math.prod(shape)
    return pool(dtype)[place * (size + 336) :][:size].reshape(shape)


def laid_out(names: list[str], dtype: str, layout: str, size: int) -> Operands:
    step = {"strided": 2, "reversed": -1}.get(layout, 1)
    found = {it: numbers(dtype, size * abs(step), place=at)[::step] for at, it in enumerate(names)}
    if layout in ("row", "column", "points"):
        columns = 3 if layout == "points" else min(size // 8, 128)
        rows = size // columns
        found["a"] = found["a"][: rows * columns].reshape(rows, columns)
        is_column = layout == "column"
        found["b"] = found["b"][:rows].reshape(rows, 1) if is_column else found["b"][:columns]
    return found


def loop_of(text: str, dtype: str, layout: str) -> str:
    # Bare constants would make numba compute in float64.
    element = re.sub(r"\d+\.\d+", rf"{dtype}(\g<0>)", text)
    element = re.sub(r"^where\((.*), (.*), (.*)\)$", r"\2 if \1 else \3", element)
    if layout in ("row", "column", "points"):
        element = re.sub(r"\bb\b", "b[i, 0]" if layout == "column" else "b[j]", element)
        element = re.sub(r"\ba\b", "a[i, j]", element)
        return f"for i in range(len(a)):\n    for j in range(a.shape[1]): out[i, j] = {element}"
    element, loop = re.sub(r"\b[abc]\b", r"\g<0>[i]", element), "for i in range(a.size):"
    if layout == "total":
        step = f"out + {element[3:]}" if text.startswith("sum") else f"max(out, {element[3:]})"
        return f"out = {dtype}(0)\n{loop} out = {step}\nreturn out"
    if layout == "new":
        return f"out = empty_like(a)\n{loop} out[i] = {element}\nreturn out"
    return f"{loop} out[i] = {element}"


def plain(text: str, dtype: str, layout: str = "out") -> Case:
    """An expression of arrays `a`, `b` and `c`, of one type."""
    names = sorted(set(re.findall(r"\b[abc]\b", text)))
    title = f"`{text}`" + f", {layout}" * (layout not in ("out", "total"))
    operands = functools.partial(laid_out, names, dtype, layout)
    loop = loop_of(text, dtype, layout)
    return Case(text, title, dtype, operands, loop, layout not in ("new", "total"))


EXPRESSIONS = [
    plain("a + b", "float64"),
    plain("2.0 * a + 3.0 * b", "float32"),
    plain("a * b + c", "float32"),
    plain("((0.25 * a + 0.75) * a - 1.5) * a - 2.0", "float64"),
    plain("(a + 2.0 * b) / (1.0 + a + 4.0 * b * b)", "float64"),
    plain("sqrt(a * a + b * b)", "float32"),
    plain("a * b - 4.1 * a > 2.5 * b", "float64"),
    plain("(a > 0.2) & (b < 0.7)", "float32"),
    plain("where(a > b, a - b, c)", "float64"),
    plain("where(a > 0.5, a, 0.01 * a)", "float32"),
    plain("a * 3 + (b >> 2) ^ c", "int32"),
    plain("a // 7 + b % 10", "int32"),
    plain("a * b - c", "int64"),
    plain("sum(a * b)", "float64", "total"),
    plain("sum((a - b) ** 2)", "float32", "total"),
    plain("max(abs(a - b))", "float64", "total"),
    plain("sin(a) ** 2 + cos(b) ** 2", "float64"),
    plain("a * sin(b) + c", "float32"),
    plain("1.0 / (1.0 + exp(-a))", "float32"),
    plain("exp(-0.5 * a * a) * b", "float64"),
    plain("log(a) + log1p(b)", "float64"),
    plain("0.5 * a * (1.0 + tanh(0.8 * a))", "float32"),
    plain("arctan2(a, b)", "float64"),
    plain("a ** 2.2", "float32"),
]

LAYOUTS = [
    plain(text, dtype, layout)
    for layout in ["new", "strided", "reversed", "row", "column", "points"]
    for text, dtype in [("2.0 * a + 3.0 * b", "float64"), ("a * exp(b - a)", "float32")]
]
