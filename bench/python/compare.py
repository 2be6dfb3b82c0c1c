"""Usage: compare.py CACHE-FOLDER [--prepare]. Prints a section of the performance page."""

import importlib.metadata
import os
import statistics
import sys
import time
import timeit
from typing import Any

import kikori
import numpy as np
from cases import EXPRESSIONS, LAYOUTS, SIZES, Case, operands
from contenders import CONTENDERS

PREPARES = "--prepare" in sys.argv
POOL: dict[str, Any] = {}


def seconds(statement: str, names: dict[str, Any], best: float) -> float:
    """The least of several timings. One that is far behind `best` is not repeated."""
    timer = timeit.Timer(statement, globals=names)
    first = timer.timeit(1)
    if PREPARES:
        return first
    once = timer.timeit(1)
    if once > 1e-3:
        return min(first, once, *timer.repeat(2 * (once < 1.5 * best), 1))
    count = int(3e-4 / once) + 1
    return min(timer.repeat(7, count)) / count


def measure(case: Case, size: int) -> tuple[float, str, float]:
    """Our time, and the fastest peer with its time."""
    names = operands(case, size, POOL)
    result = kikori.evaluate(case.text, names)
    if size < SIZES[-1]:
        expected = eval(case.text, vars(np) | names)
        np.testing.assert_allclose(result, expected, rtol=1e-5, atol=1e-6, strict=True)
    peers: dict[str, float] = {}
    for name, contender in CONTENDERS.items():
        if PREPARES and name not in ("numba", "JAX"):
            continue
        given = names | ({"out": result} if case.has_out else {})
        statement, more = contender(case, given)
        best = min((it for peer, it in peers.items() if peer != "kikori"), default=np.inf)
        peers[name] = seconds(statement, more | given if name == "NumPy" else given | more, best)
    ours = peers.pop("kikori", 1.0)
    fastest = min(peers, key=peers.__getitem__)
    return ours, fastest, peers[fastest]


def duration(time: float) -> str:
    unit, scale = ("ns", 1e9) if time < 1e-6 else ("µs", 1e6) if time < 1e-3 else ("ms", 1e3)
    return f"{time * scale:.3g} {unit}"


def table(cases: list[Case]) -> list[str]:
    lines = ["| Expression | Type | " + " | ".join(f"{it:,} | Ratio" for it in SIZES) + " |"]
    lines.append("|---|---|" + "--:|---|" * len(SIZES))
    ratios: list[list[float]] = [[] for _ in SIZES]
    for case in cases:
        cells = [f"`{case.text}`" + f", {case.layout}" * (case.layout != "out"), case.dtype]
        for size, column in zip(SIZES, ratios, strict=True):
            ours, peer, theirs = measure(case, size)
            column.append(theirs / ours)
            cells += [
                duration(ours),
                f"{'**' * (theirs < ours)}".join(["", f"{column[-1]:.2f}", ""]),
            ]
            cells[-1] += f" {peer}"
        lines.append(f"| {' | '.join(cells)} |")
    for title, summary in [("Geometric mean", statistics.geometric_mean), ("Least", min)]:
        lines.append(f"| {title} | | " + " | ".join(f"| {summary(it):.2f}" for it in ratios) + " |")
    return lines


def first_calls() -> list[float]:
    times = []
    for case in EXPRESSIONS:
        names = operands(case, SIZES[0], POOL)
        start = time.perf_counter()
        kikori.evaluate(case.text, names)
        times.append(time.perf_counter() - start)
    return times


def main() -> None:
    # JAX has no setting for its threads, so all of them share one core.
    core = {min(os.sched_getaffinity(0))}
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), core)
    first = first_calls()
    expressions, layouts = table(EXPRESSIONS), table(LAYOUTS)
    if PREPARES:
        return
    versions = ", ".join(f"{it} {importlib.metadata.version(it)}" for it in list(CONTENDERS)[1:])
    print(f"""## Python

The whole of a call of `kikori.evaluate`, with names from the caller's frame, on one core. Each ratio is the time
of the fastest peer, which is named, over ours; those that we lose are in bold. The peers are {versions}.
numba runs a warm loop with `fastmath`, numexpr is compiled beforehand, and JAX has resident inputs and a donated
output. blosc2 allocates its result; the others write into an array that exists.
""")
    print(*expressions, sep="\n")
    print(f"""
A first call, which parses and compiles, takes {duration(statistics.median(first))} in the median and
{duration(max(first))} at most.

Below, `new` has no `out`; `strided` takes every second element; `row` and `column` broadcast `b` over a matrix of
up to 128 columns, and `points` over one of 3.
""")
    print(*layouts, sep="\n")


if __name__ == "__main__":
    main()
