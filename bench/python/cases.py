"""The expressions of the benchmark, and their operands."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

SIZES = [256, 16_384, 8_000_000]


class Case(NamedTuple):
    text: str
    dtype: str
    # `out`: contiguous, into an array that exists. The others are described in `operands`.
    layout: str = "out"

    @property
    def names(self) -> list[str]:
        return sorted(set(re.findall(r"\b[abc]\b", self.text)))

    @property
    def reducer(self) -> str | None:
        return next((it for it in ("sum", "max") if self.text.startswith(f"{it}(")), None)

    @property
    def has_out(self) -> bool:
        return self.layout != "new" and not self.reducer


EXPRESSIONS = [
    Case("a + b", "float64"),
    Case("2.0 * a + 3.0 * b", "float32"),
    Case("a * b + c", "float32"),
    Case("((0.25 * a + 0.75) * a - 1.5) * a - 2.0", "float64"),
    Case("(a + 2.0 * b) / (1.0 + a + 4.0 * b * b)", "float64"),
    Case("sqrt(a * a + b * b)", "float32"),
    Case("a * b - 4.1 * a > 2.5 * b", "float64"),
    Case("(a > 0.2) & (b < 0.7)", "float32"),
    Case("where(a > b, a - b, c)", "float64"),
    Case("where(a > 0.5, a, 0.01 * a)", "float32"),
    Case("a * 3 + (b >> 2) ^ c", "int32"),
    Case("a // 7 + b % 10", "int32"),
    Case("a * b - c", "int64"),
    Case("sum(a * b)", "float64"),
    Case("sum((a - b) ** 2)", "float32"),
    Case("max(abs(a - b))", "float64"),
    Case("sin(a) ** 2 + cos(b) ** 2", "float64"),
    Case("a * sin(b) + c", "float32"),
    Case("1.0 / (1.0 + exp(-a))", "float32"),
    Case("exp(-0.5 * a * a) * b", "float64"),
    Case("log(a) + log1p(b)", "float64"),
    Case("0.5 * a * (1.0 + tanh(0.8 * a))", "float32"),
    Case("arctan2(a, b)", "float64"),
    Case("a ** 2.2", "float32"),
]

LAYOUTS = [
    Case(text, dtype, layout)
    for layout in ["new", "strided", "reversed", "row", "column", "points"]
    for text, dtype in [("2.0 * a + 3.0 * b", "float64"), ("a * exp(b - a)", "float32")]
]


def operands(case: Case, size: int, pool: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    """Views of the random numbers in `pool`, which is filled as needed."""
    if case.dtype not in pool:
        numbers = np.random.default_rng(0).random(4 * SIZES[-1] + 4096, np.float32) + 0.01
        pool[case.dtype] = (numbers * 1000 if "int" in case.dtype else numbers).astype(case.dtype)
    step = {"strided": 2, "reversed": -1}.get(case.layout, 1)
    span = size * abs(step)
    starts = {name: number * (span + 336) for number, name in enumerate(case.names)}
    found = {name: pool[case.dtype][at : at + span][::step] for name, at in starts.items()}
    if case.layout in ("row", "column", "points"):
        columns = 3 if case.layout == "points" else min(size // 8, 128)
        rows = size // columns
        found["a"] = found["a"][: rows * columns].reshape(rows, columns)
        is_column = case.layout == "column"
        found["b"] = found["b"][:rows].reshape(rows, 1) if is_column else found["b"][:columns]
    return found
