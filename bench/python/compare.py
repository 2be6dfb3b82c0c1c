"""Usage: compare.py CACHE-FOLDER [--prepare]. Prints a section of the performance page."""

import importlib.metadata
import os
import statistics
import sys
import time
import timeit
import warnings

import kikori
import numpy as np
from cases import EXPRESSIONS, LAYOUTS, SIZES, Case, Operands
from contenders import CONTENDERS
from practice import PRACTICE

PREPARES = "--prepare" in sys.argv
# A round of small calls is so brief that one disturbance could cover several.
ROUNDS = dict(zip(SIZES, [40, 40, 6], strict=True))


def race(timers: dict[str, timeit.Timer], rounds: int) -> dict[str, float]:
    """The least time of each. They take turns, and a peer that is far behind drops out."""
    times = {name: timer.timeit(1) for name, timer in timers.items()}
    counts = {name: int(3e-4 / once) + 1 for name, once in times.items()}
    for _ in range(rounds):
        best = min(it for name, it in times.items() if name != "kikori")
        for name, timer in timers.items():
            if name == "kikori" or counts[name] > 1 or times[name] < 1.7 * best:
                times[name] = min(times[name], timer.timeit(counts[name]) / counts[name])
    return times


def timer_of(contender: str, case: Case, given: Operands) -> timeit.Timer:
    statement, more = CONTENDERS[contender](case, given)
    timer = timeit.Timer(statement, globals=given | more)
    timer.timeit(1)
    return timer


def measure(case: Case, size: int) -> tuple[float, str, float]:
    """Our time, and the fastest peer with its time."""
    names = case.operands(size)
    result = kikori.evaluate(case.text, names)
    given, timers = names | ({"out": result} if case.has_out else {}), {}
    for name in ["kikori", "JAX", "numba"] if PREPARES else CONTENDERS:
        try:
            timers[name] = timer_of(name, case, given)
        except (TypeError, ValueError, RuntimeError, NotImplementedError):
            # These two lack some types, and reductions inside expressions.
            if name not in ("numexpr", "blosc2"):
                raise
        if size < SIZES[-1] and name in ("kikori", "numba"):
            expected = eval(case.text, vars(np) | names)
            slack = 1 if result.dtype.itemsize <= 2 and name == "numba" else 1e-5
            np.testing.assert_allclose(result, expected, rtol=1e-5, atol=slack, strict=True)
    times = race(timers, 0 if PREPARES else ROUNDS[size])
    ours = times.pop("kikori")
    fastest = min(times, key=times.__getitem__)
    return ours, fastest, times[fastest]


def duration(time: float) -> str:
    unit, scale = ("ns", 1e9) if time < 1e-6 else ("µs", 1e6) if time < 1e-3 else ("ms", 1e3)
    return f"{time * scale:.3g} {unit}"


def table(cases: list[Case]) -> list[str]:
    lines = ["| Expression | Type | " + " | ".join(f"{it:,} | Ratio" for it in SIZES) + " |"]
    lines.append("|---|---|" + "--:|---|" * len(SIZES))
    ratios: list[list[float]] = [[] for _ in SIZES]
    for case in cases:
        cells = [case.title, case.types]
        for size, column in zip(SIZES, ratios, strict=True):
            ours, peer, theirs = measure(case, size)
            column.append(theirs / ours)
            mark = "**" * (theirs < ours)
            cells += [duration(ours), f"{mark}{column[-1]:.2f}{mark} {peer}"]
        lines.append(f"| {' | '.join(cells)} |")
    means, leasts = [statistics.geometric_mean(it) for it in ratios], [min(it) for it in ratios]
    for title, summary in [("Geometric mean", means), ("Least", leasts)]:
        lines.append(f"| {title} | | " + " | ".join(f"| {it:.2f}" for it in summary) + " |")
    return lines


def first_calls() -> list[float]:
    times = []
    for case in EXPRESSIONS + PRACTICE:
        names = case.operands(SIZES[0])
        start = time.perf_counter()
        kikori.evaluate(case.text, names)
        times.append(time.perf_counter() - start)
    return times


def main() -> None:
    warnings.filterwarnings("ignore", "Function shape parser")
    # JAX has no setting for its threads, so all of them share one core.
    core = {min(os.sched_getaffinity(0))}
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), core)
    first = first_calls()
    expressions, layouts, practice = (
        "\n".join(table(it)) for it in (EXPRESSIONS, LAYOUTS, PRACTICE)
    )
    if PREPARES:
        return
    versions = ", ".join(f"{it} {importlib.metadata.version(it)}" for it in list(CONTENDERS)[1:])
    print(f"""## Python

The whole of a call of `kikori.evaluate`, with names from the caller's frame, on one core. Each ratio is the time
of the fastest peer, which is named, over ours; those that we lose are in bold. The peers are {versions}.
numba runs a warm loop with `fastmath`, numexpr is compiled beforehand, and JAX has resident inputs and a donated
output. blosc2 allocates its result; the others write into an array that exists.

{expressions}

Other layouts. `new` has no `out`; `strided` takes every second element, which JAX must first copy; `row` and
`column` broadcast `b` over a matrix of up to 128 columns, and `points` over one of 3.

{layouts}

Expressions from practice. The size is that of the largest operand. numba runs a loop that was written for each case,
with its number of channels as a constant. numexpr and blosc2 take part where they accept the expression.

{practice}

Plain arithmetic on the two larger sizes runs at the speed of the cache or of memory, for numba as for us. Float sums
add in a fixed tree, whose error grows as log n, and which costs a little at the end of each block. Standardising is
three passes with exact divisions, where numba multiplies by reciprocals.

The first call of each expression of the first and third tables, which parses and compiles it.

| First call | Median | Greatest |
|---|--:|--:|
| {SIZES[0]} elements | {duration(statistics.median(first))} | {duration(max(first))} |""")


if __name__ == "__main__":
    main()
