"""Usage: report.py FOLDER FRAMES. Times the pipelines that `run` has listed, and prints the section."""

import math
import os
import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Timing:
    """One function's nanoseconds. `theirs` is NaN where liborc has no machine code."""

    name: str
    theirs: float
    ours: float
    their_compile: float
    our_compile: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def timings(path: Path) -> list[Timing]:
    rows = [line.split() for line in path.read_text().splitlines()]
    every = [Timing(row[0], *map(float, row[1:])) for row in rows]
    if missing := [timing.name for timing in every if math.isnan(timing.ours)]:
        sys.exit(f"no machine code for {missing}")
    return every


def frame_rate(library: Path, pipeline: str, frames: int) -> float:
    """By GStreamer's own clock, which leaves out the start of the process."""
    command = ["gst-launch-1.0", *pipeline.split(), "!", "fakesink"]
    environment = os.environ | {"LD_LIBRARY_PATH": str(library), "LC_ALL": "C"}
    log = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    minutes, seconds = re.findall(r"Execution ended after 0:(\d+):([\d.]+)", log.stdout)[0]
    return frames / (60 * int(minutes) + float(seconds))


def print_functions(folder: Path) -> None:
    print(
        "| Elements | Geometric mean | Least | Greatest | Under 0.9 times |\n|--:|--:|--:|--:|--:|"
    )
    for elements in (64, 1920):
        every = timings(folder / f"{elements}.txt")
        both = sorted((t for t in every if not math.isnan(t.theirs)), key=lambda t: t.ratio)
        mean = statistics.geometric_mean(timing.ratio for timing in both)
        slow = sum(timing.ratio < 0.9 for timing in both)
        print(
            f"| {elements:,} | {mean:.2f} | {both[0].ratio:.2f} | {both[-1].ratio:.1f} | {slow} |"
        )
    print(
        f"\nThe ratios are liborc's time over ours, for the {len(both)} of the {len(every)} functions"
        " that liborc's JIT compiles; ours compiles all. The worst at 1,920 elements:\n"
    )
    print("| Function | liborc, ns | kikori, ns | Ratio |\n|---|--:|--:|--:|")
    for t in both[:5]:
        print(f"| `{t.name}` | {t.theirs:.0f} | {t.ours:.0f} | {t.ratio:.2f} |")
    print("\n| From bytecode to code, µs | Mean | Median | Greatest |\n|---|--:|--:|--:|")
    for name, times in [
        ("liborc", [timing.their_compile / 1000 for timing in both]),
        ("kikori", [timing.our_compile / 1000 for timing in both]),
    ]:
        mean, median = statistics.mean(times), statistics.median(times)
        print(f"| {name} | {mean:.0f} | {median:.0f} | {max(times):.0f} |")
    slower = sum(timing.our_compile > timing.their_compile for timing in both)
    print(f"\nWe take longer than liborc to compile {slower} of them.")


def print_pipelines(folder: Path, frames: int) -> None:
    print("| 1920x1080, frames a second | liborc | kikori | Ratio |\n|---|--:|--:|--:|")
    for line in (folder / "pipelines.txt").read_text().splitlines():
        name, pipeline = line.split("|")
        rounds = [
            [frame_rate(folder / side, pipeline, frames) for side in ("liborc", "kikori")]
            for _ in range(2)
        ]
        theirs, ours = map(max, zip(*rounds, strict=True))
        print(f"| {name} | {theirs:.0f} | {ours:.0f} | {ours / theirs:.2f} |")


def main() -> None:
    folder, frames = Path(sys.argv[1]), int(sys.argv[2])
    print(
        "## ORC\n\n"
        "The functions of GStreamer, PulseAudio and VOLK, on liborc 0.4.42's JIT (AVX2 at most) and on"
        " our `liborc-0.4.so.0` (the widest instructions that the processor has). Both are called"
        " from C as `orcc`'s wrappers call them, on the same cached arrays, turn by turn; the least"
        " of nine samples counts.\n"
    )
    print_functions(folder)
    print("\nDebian's `gst-launch-1.0`, with each library in turn; the better of two runs:\n")
    print_pipelines(folder, frames)


if __name__ == "__main__":
    main()
