#!/usr/bin/env python3
"""Holds the f64 elementary functions to 3 ULP of mpmath's, on seeded random arguments.

Usage: check_accuracy.py TABULATE [SAMPLES], where TABULATE is the built example of kikori-kernel.
"""

import math
import random
import subprocess
import sys
from array import array
from collections.abc import Callable

import mpmath as mp  # type: ignore[import-untyped]

mp.mp.prec = 100
BOUND = 3
Sampler = Callable[[], float]


def uniform(low: float, high: float) -> Sampler:
    return lambda: random.uniform(low, high)


def sized(low: float, high: float, beside: float = 0, sign: int = 1) -> Sampler:
    """Numbers whose distance from `beside` has a binary exponent between `low` and `high`."""
    return lambda: beside + sign * math.exp2(random.uniform(low, high))


def near_right_angles() -> float:
    return float(mp.pi / 2 * int(sized(0, 52)()))


ANY = sized(-1074, 1023.9)
ANGLES = [uniform(-8, 8), sized(0, 45), near_right_angles, ANY]
EXPONENTS = [uniform(-1.5, 1.5), uniform(-40, 40), uniform(-745, 709.7), sized(-60, 0)]
POSITIVE = [uniform(0.5, 3), sized(-52, 0, 1), sized(-53, -1, 1, -1), ANY]
UNIT = [
    uniform(-0.999, 0.999),
    uniform(0.4, 0.6),
    sized(-53, -1, 1, -1),
    sized(-60, -1),
]
REAL = [uniform(-3, 3), sized(-30, 70), ANY]
PAIRS = [(uniform(-3, 3), uniform(-3, 3)), (ANY, ANY)]

ONE_ARGUMENT: dict[str, list[Sampler]] = {
    **dict.fromkeys(["sin", "cos", "tan"], ANGLES),
    **dict.fromkeys(["exp", "expm1", "sinh", "cosh", "tanh"], EXPONENTS),
    **dict.fromkeys(["log", "log2", "log10"], POSITIVE),
    **dict.fromkeys(["asin", "acos", "atanh"], UNIT),
    **dict.fromkeys(["atan", "asinh"], REAL),
    "acosh": [uniform(1, 3), sized(-52, 70, 1), sized(0, 1023)],
    "log1p": [uniform(-0.999, 2), sized(-53, -1, -1), sized(-60, 70), ANY],
}
TWO_ARGUMENTS: dict[str, list[tuple[Sampler, Sampler]]] = {
    "pow": [
        (uniform(0.5, 2), uniform(-64, 64)),
        (uniform(0.7, 1.5), uniform(-2000, 2000)),
        (sized(-40, -20, 1), sized(10, 40)),
        (ANY, uniform(-1, 1)),
    ],
    "atan2": PAIRS,
    "hypot": PAIRS,
}


def ulps(found: float, truth: mp.mpf) -> float:
    if found == float(truth):
        return 0
    return float(abs(found - truth) / math.ulp(float(mp.fadd(truth, 0, prec=53, rounding="d"))))


def worst(
    tabulate: str, name: str, arguments: list[tuple[float, ...]]
) -> tuple[float, tuple[float, ...]]:
    """The greatest error, and where it occurs."""
    columns = b"".join(array("d", column).tobytes() for column in zip(*arguments, strict=True))
    results = array("d", subprocess.check_output([tabulate, name, "f64"], input=columns))
    truth = {"log2": lambda x: mp.log(x, 2), "pow": mp.power}.get(name) or getattr(mp, name)
    errors = (ulps(found, truth(*at)) for found, at in zip(results, arguments, strict=True))
    return max(zip((math.inf if math.isnan(e) else e for e in errors), arguments, strict=True))


def main(tabulate: str, samples: str = "4000") -> int:
    random.seed(1)
    trials: dict[str, list[tuple[Sampler, ...]]] = {
        name: [(sampler,) for sampler in samplers] for name, samplers in ONE_ARGUMENT.items()
    }
    trials |= {name: list(pairs) for name, pairs in TWO_ARGUMENTS.items()}
    failures = 0
    for name, kinds in trials.items():
        arguments = [tuple(draw() for draw in random.choice(kinds)) for _ in range(int(samples))]
        error, at = worst(tabulate, name, arguments)
        print(f"{name:6} {error:.2f} ULP at {at}")
        failures += error > BOUND
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
