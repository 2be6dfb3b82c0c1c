"""Prints the summary of the page of figures, and draws its chart.

Usage: summarise.py PAGE CHART. Every figure comes from the page's other tables.
"""

import re
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

from matplotlib import rcParams
from matplotlib.figure import Figure

# Up to this many losses are named.
MOST_NAMED = 12

# The work, the peer, the page's section, the table in it, the column's heading, and which of the
# columns with that heading.
COMPARISONS = [
    ("Example pipelines", "`ghc -O2`", "pipelines", 0, "Ratio", 0),
    ("Example pipelines, 256", "C", "pipelines", 1, "Ratio", 0),
    ("Example pipelines, 16,384", "C", "pipelines", 2, "Ratio", 0),
    ("Example pipelines, 16 million", "C", "pipelines", 3, "Ratio", 0),
    ("Pipelines from practice, 256", "`ghc -O2`", "practice", 2, "From `run`", 0),
    ("Pipelines from practice, 1 million", "`ghc -O2`", "practice", 3, "From `run`", 0),
    ("Pipelines from practice, 256", "C", "practice", 2, "From Rust", 0),
    ("Pipelines from practice, 1 million", "C", "practice", 3, "From Rust", 0),
    ("Expressions, 256", "the best in Python", "python", 0, "Ratio", 0),
    ("Expressions, 16,384", "the best in Python", "python", 0, "Ratio", 1),
    ("Expressions, 8 million", "the best in Python", "python", 0, "Ratio", 2),
    ("Expressions from practice, 256", "the best in Python", "python", 2, "Ratio", 0),
    ("Expressions from practice, 16,384", "the best in Python", "python", 2, "Ratio", 1),
    ("Expressions from practice, 8 million", "the best in Python", "python", 2, "Ratio", 2),
    ("GStreamer pipelines", "liborc", "orc", 3, "Ratio", 0),
    ("Haskell programs", "`runghc`", "vm", 0, "Ratio", 0),
    ("Sound files", "sox", "files", 0, "Ratio", 0),
]


@dataclass
class Comparison:
    work: str
    peer: str
    ratios: list[tuple[str, float]]

    @property
    def mean(self) -> float:
        return statistics.geometric_mean(ratio for _, ratio in self.ratios)

    def row(self) -> str:
        losses = sorted((ratio, case) for case, ratio in self.ratios if ratio < 1)
        large = [f"{case} {ratio:.2f}" for ratio, case in losses if ratio < 0.8]
        more = [f"and {len(large) - MOST_NAMED} more"] * (len(large) > MOST_NAMED)
        cells = [self.work, self.peer, f"{self.mean:.2f}", f"{len(losses)} of {len(self.ratios)}"]
        return f"| {' | '.join(cells)} | {', '.join(large[:MOST_NAMED] + more)} |"


def ratios(page: str, section: str, table: int, heading: str, nth: int) -> list[tuple[str, float]]:
    text = page.split(f"<!-- bench: {section} -->")[1].split("<!-- end -->")[0]
    lines = re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE)[table].splitlines()
    head, _, *rows = ([it.strip() for it in re.split(r"(?<!\\)\|", line)[1:-1]] for line in lines)
    column = [position for position, name in enumerate(head) if name == heading][nth]
    cases = [row for row in rows if row[0].strip("*") not in ("Geometric mean", "Least")]
    return [(row[0], float(row[column].split()[0].strip("*"))) for row in cases]


def draw(comparisons: list[Comparison], path: Path) -> None:
    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "kikori", "font.size": 9})
    figure = Figure(figsize=(9, 0.3 * len(comparisons) + 0.9), layout="constrained")
    axes = figure.subplots()
    for row, comparison in enumerate(comparisons):
        for colour, loses in (("#c0392b", True), ("#2e86c1", False)):
            points = [ratio for _, ratio in comparison.ratios if (ratio < 1) == loses]
            axes.plot(points, [row] * len(points), "o", color=colour, alpha=0.45, markersize=4)
        axes.plot(comparison.mean, row, "|", color="black", markersize=14, markeredgewidth=2.5)
    labels = [f"{it.work}: {it.peer}".replace("`", "") for it in comparisons]
    axes.set_yticks(range(len(comparisons)), labels)
    axes.invert_yaxis()
    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_xlabel("The peer's time over kikori's: a dot for each case, a bar for their mean")
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(page: Path, chart: Path) -> None:
    text = page.read_text()
    comparisons = [Comparison(it[0], it[1], ratios(text, *it[2:])) for it in COMPARISONS]
    draw(comparisons, chart)
    print(f"""## Summary

![Each case's speed against its peer]({chart.name})

A ratio is the peer's time over ours, and a number after the work is its elements. The sections below have the methods,
the other comparisons, and the causes of the losses.

| Work | Peer | Geometric mean | We lose on | By more than a fifth |
|---|---|--:|--:|---|""")
    print(*(comparison.row() for comparison in comparisons), sep="\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
