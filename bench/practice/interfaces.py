"""Times each pipeline through each interface, beside its peer, and prints the tables.

Usage: interfaces.py FOLDER [PIPELINE...], from the repository's root. FOLDER has what `run` builds.
"""

import ctypes
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import kikori
import numpy as np
from arguments import Argument, aligned, cases
from numba import literal_unroll, njit
from numpy.typing import NDArray

LENGTHS = (256, 1 << 20)
INTERFACES = ("Rust", "C", "Python", "`run`", "`apply`")
FOLDER = Path(sys.argv[1])
KIKORI = "target/release/kikori"

# A pipeline of peer.c at an address, its scalars, the lengths of its arrays, and their addresses.
call_address = ctypes.CDLL(str(FOLDER / "gcc-wide-strict.so")).call
call_address.argtypes, call_address.restype = [ctypes.c_size_t] * 4, None


def call_peer(record: NDArray[np.uint64], scalars: NDArray[np.float64], *arrays: Any) -> None:
    position = 0
    for array in literal_unroll(arrays):
        record[1 + position], record[17 + position] = array.size, array.ctypes.data
        position += 1  # noqa: SIM113 (numba unrolls only a plain loop)
    start = record.ctypes.data
    call_address(record[0], scalars.ctypes.data, start + np.uint64(8), start + np.uint64(136))


from_numba = njit(call_peer)


def race(*calls: Callable[[], object], budget: float) -> list[float]:
    """The least nanoseconds of each call, when they take turns for some seconds."""
    counts, best = [1] * len(calls), [np.inf] * len(calls)
    end, rounds = time.perf_counter() + budget, 0
    while rounds < 3 or time.perf_counter() < end:
        for contender, call in enumerate(calls):
            start = time.perf_counter_ns()
            for _ in range(counts[contender]):
                call()
            spent = time.perf_counter_ns() - start
            best[contender] = min(best[contender], spent / counts[contender])
            counts[contender] *= 4 if spent < 200_000 else 1
        rounds += 1
    return best


def run(*words: object) -> str:
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True).stdout


def named_times(*words: object) -> dict[str, float]:
    return {name: float(figure) for name, figure in map(str.split, run(*words).splitlines())}


def check(name: str, ours: list[Any], theirs: list[Any]) -> None:
    """The peer may round otherwise, which now and then tips a decision."""
    for a, b in zip(ours, theirs, strict=True):
        a, b = (np.atleast_1d(it)[: np.size(a)][:200].astype("f8") for it in (a, b))
        if np.mean(np.abs(a - b) <= 2e-3 * np.abs(a).max()) < 0.98:
            sys.exit(f"{name} differs from its peer")


def measure(module: str, name: str, arguments: list[Argument]) -> dict[str, tuple[float, float]]:
    """For each interface but `run`, our nanoseconds and the peer's."""
    source = f"bench/practice/{module}.hs"
    scalars = [it for it in arguments if not isinstance(it, np.ndarray)]
    inputs = [it for it in arguments if isinstance(it, np.ndarray)]
    files = [FOLDER / f"in{position}.raw" for position in range(len(inputs))]
    for array, file in zip(inputs, files, strict=True):
        array.tofile(file)
    times = named_times("target/release/bench-practice", FOLDER, source, name, *scalars, *files)
    rust, c = times.pop("Rust"), times.pop("C")
    library = FOLDER / f"{min(times, key=times.__getitem__)}.so"

    function = kikori.load(source)[name]
    result = function(*arguments)
    results = list(result) if isinstance(result, tuple) else [result]
    arrays = [it for it in results if np.ndim(it)]
    room = [aligned(max(map(len, [it, *inputs])), it.dtype) for it in arrays]
    outputs = tuple(whole[: len(it)] for whole, it in zip(room, arrays, strict=True))
    record, numbers, scalar_results = np.zeros(33, "u8"), np.array(scalars, "f8"), np.zeros(2)
    record[0] = ctypes.cast(ctypes.CDLL(str(library))[name], ctypes.c_void_p).value
    theirs = (record, numbers, *inputs, *(outputs or [scalar_results]))
    from_numba(*theirs)
    check(name, results, list(outputs or scalar_results[: len(results)]))
    # Where the length of a result depends on the data, a caller cannot supply the memory.
    out = None if name in ("peaks", "cull") else outputs or None
    python = race(lambda: function(*arguments, out=out), lambda: from_numba(*theirs), budget=0.06)

    targets = [FOLDER / f"out{position}.raw" for position in range(len(outputs))]
    ours = [KIKORI, "apply", source, name, *scalars, *files, "--threads=1"]
    ours += [f"-o{target}" for target in targets]
    peer = [FOLDER / "command", library, name, *scalars]
    peer += [f"<{array.itemsize}:{file}" for array, file in zip(inputs, files, strict=True)]
    peer += [f">{array.nbytes}:{file}" for array, file in zip(outputs, targets, strict=True)]
    command = race(lambda: run(*ours), lambda: run(*peer), budget=0.06)
    return {
        "Rust": (rust, min(times.values())),
        "C": (c, min(times.values())),
        "Python": (python[0], python[1]),
        "`apply`": (command[0], command[1]),
    }


def table(length: int, chosen: list[str]) -> None:
    ours = named_times("taskset", "-c", 0, KIKORI, "run", "bench/practice/Main.hs", length, *chosen)
    ghc = named_times(FOLDER / "Main", length, *chosen)
    print(f"\n{length:,} elements:\n")
    print("| Pipeline | kikori | C |", " | ".join(f"From {it}" for it in INTERFACES), "|")
    print("|---|" + "--:|" * (2 + len(INTERFACES)))
    columns: dict[str, list[float]] = {interface: [] for interface in INTERFACES}
    for module, functions in cases(length).items():
        for name in (name for name in functions if name in ours):
            times = measure(module, name, functions[name]) | {"`run`": (ours[name], ghc[name])}
            cells = [f"{figure / length:.3f}" for figure in times["Rust"]]
            for interface, ratios in columns.items():
                ratios.append(times[interface][1] / times[interface][0])
                cells.append(f"**{ratios[-1]:.2f}**" if ratios[-1] < 0.8 else f"{ratios[-1]:.2f}")
            print(f"| {name} |", " | ".join(cells), "|", flush=True)
    means = (f"{statistics.geometric_mean(ratios):.2f}" for ratios in columns.values())
    print("| Geometric mean | | |", " | ".join(means), "|")


if __name__ == "__main__":
    warnings.simplefilter("ignore", kikori.CompileWarning)
    kikori.set_num_threads(1)
    for length in LENGTHS:
        table(length, sys.argv[2:])
