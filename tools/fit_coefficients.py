#!/usr/bin/env python3
"""Writes the coefficients of the elementary functions: crates/kernel/src/math/coefficients.rs.

Each polynomial is a minimax fit (Remez's exchange, on a grid) whose leading coefficients are
rounded one at a time, the others being fitted again to make up for it.
"""

import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import mpmath as mp  # type: ignore[import-untyped]
from mpmath import mpf as Real

mp.mp.prec = 240
Function = Callable[[Real], Real]

TARGET = Path(__file__).resolve().parent.parent / "crates/kernel/src/math/coefficients.rs"
PRECISIONS = (24, 53)
GRID_POINTS = 400
REFITTED = 5


@dataclass(frozen=True)
class Fit:
    """A polynomial near `target` on an interval, with the least greatest error times `weight`."""

    name: str
    formula: str
    target: Function
    weight: Function
    interval: tuple[Real, Real]
    terms: tuple[int, int]


def series(
    name: str,
    formula: str,
    f: Function,
    known: Function,
    power: int,
    end: Real,
    terms: tuple[int, int],
) -> Fit:
    """Fits P in f(x) = known(x) + x^power P(x^2), by the relative error for x up to `end`."""

    def target(z: Real) -> Real:
        return (f(mp.sqrt(z)) - known(mp.sqrt(z))) / mp.sqrt(z) ** power

    def weight(z: Real) -> Real:
        return mp.sqrt(z) ** power / f(mp.sqrt(z))

    return Fit(name, formula, target, weight, (Real(0), end**2), terms)


def odd(name: str, function: str, f: Function, end: Real, terms: tuple[int, int]) -> Fit:
    return series(name, f"{function} x = x + x^3 P(x^2)", f, lambda x: x, 3, end, terms)


def fits() -> Iterator[Fit]:
    half = Real("0.5001")
    exp_end = mp.ln2 * half
    log_end = (mp.sqrt(2) - 1) / (mp.sqrt(2) + 1)
    c1, c3 = 2 / mp.ln2, 2 / (3 * mp.ln2)

    def in_ulps(x: Real) -> Real:
        # Below 1, floats lie twice as close.
        return abs(x) if x < 0 else x / 2

    def log_ratio(s: Real) -> Real:
        return 2 * mp.atanh(s)

    def log2_ratio(s: Real) -> Real:
        return c1 * mp.atanh(s)

    around = (-exp_end, exp_end)
    yield Fit("EXP", "e^x = 1 + x P(x)", lambda x: mp.expm1(x) / x, in_ulps, around, (5, 10))
    yield Fit(
        "EXP2",
        "2^x = 1 + x P(x)",
        lambda x: (2**x - 1) / x,
        in_ulps,
        (-half, half),
        (6, 11),
    )
    yield Fit(
        "EXPM1",
        "e^x - 1 = x + x^2 P(x)",
        lambda x: (mp.expm1(x) - x) / x**2,
        lambda x: x**2 / abs(mp.expm1(x)),
        around,
        (5, 10),
    )
    yield odd("SINH", "sinh", mp.sinh, exp_end, (2, 5))
    yield series("COSH", "cosh x = 1 + x^2 P(x^2)", mp.cosh, lambda _: 1, 2, exp_end, (3, 5))
    yield odd("TANH", "tanh", mp.tanh, exp_end / 2, (2, 6))
    yield series(
        "LOG",
        "2 atanh x = 2x + x^3 P(x^2)",
        log_ratio,
        lambda s: 2 * s,
        3,
        log_end,
        (3, 7),
    )
    yield series(
        "LOG2",
        "c atanh x = cx + x^3 P(x^2), c = 2 / ln 2",
        log2_ratio,
        lambda s: c1 * s,
        3,
        log_end,
        (4, 8),
    )
    yield series(
        "LOG2_PRECISE",
        "c atanh x = cx + c x^3 / 3 + x^5 P(x^2), c = 2 / ln 2",
        log2_ratio,
        lambda s: c1 * s + c3 * s**3,
        5,
        log_end,
        (4, 8),
    )
    # The quotient that reduces an angle is inexact, so the remainder may be a little too great.
    yield odd("SIN", "sin", mp.sin, mp.pi * Real("0.515"), (4, 8))
    yield series(
        "COT",
        "x cot x = 1 + x^2 P(x^2)",
        lambda x: x * mp.cot(x),
        lambda _: 1,
        2,
        mp.pi * Real("0.251"),
        (4, 9),
    )
    yield odd("ATANH", "atanh", mp.atanh, Real("0.205"), (3, 7))
    yield odd("ASIN", "asin", mp.asin, Real("0.5"), (5, 12))
    yield odd("ATAN", "atan", mp.atan, Real(1), (8, 20))


def rounded(x: Real, bits: int, rounding: str = "n") -> Real:
    return mp.fadd(x, 0, prec=bits, rounding=rounding)


def remez(points: list[tuple[Real, Real, Real]], terms: int) -> list[Real]:
    """The minimax coefficients for points given as (x, target, weight)."""
    reference = [round((k + 0.5) * len(points) / (terms + 1)) for k in range(terms + 1)]
    for _ in range(30):
        chosen = [points[k] for k in reference]
        rows = [
            [x**j for j in range(terms)] + [(-1) ** k / w] for k, (x, _, w) in enumerate(chosen)
        ]
        *coefficients, level = mp.lu_solve(mp.matrix(rows), [y for _, y, _ in chosen])
        errors = [w * (y - mp.polyval(coefficients[::-1], x)) for x, y, w in points]
        if max(map(abs, errors)) < abs(level) * 1.001:
            return list(coefficients)
        reference = []
        for k, error in enumerate(errors):
            if abs(error) < abs(level) * 0.999:
                continue
            if not reference or error * errors[reference[-1]] < 0:
                reference.append(k)
            elif abs(error) > abs(errors[reference[-1]]):
                reference[-1] = k
        while len(reference) > terms + 1:
            reference.pop(0 if abs(errors[reference[0]]) < abs(errors[reference[-1]]) else -1)
    raise ArithmeticError("the exchange does not converge")


def polynomial(fit: Fit, terms: int, bits: int) -> list[Real]:
    low, high = fit.interval
    angles = (mp.pi * (k + 0.5) / GRID_POINTS for k in range(GRID_POINTS))
    grid = [(low + high) / 2 - (high - low) / 2 * mp.cos(angle) for angle in angles]
    points = rest = [(x, fit.target(x), fit.weight(x)) for x in grid]
    fixed: list[Real] = []
    while len(fixed) < min(terms - 1, REFITTED):
        fixed.append(rounded(remez(rest, terms - len(fixed))[0], bits))
        rest = [(x, (y - fixed[-1]) / x, w * abs(x)) for x, y, w in rest]
    fixed += [rounded(c, bits) for c in remez(rest, terms - len(fixed))]
    error = max(abs(w * (y - mp.polyval(fixed[::-1], x))) for x, y, w in points)
    print(f"{fit.name}, {bits} bits: off by {float(error * 2**bits):.3g} ULP at most")
    return fixed


def parts(x: Real, count: int, bits: int, rounding: str = "n") -> list[Real]:
    """Numbers of `bits` bits that add up to `x`, greatest first."""
    found: list[Real] = []
    for _ in range(count):
        found.append(rounded(x - mp.fsum(found), bits, rounding))
    return found


def literal(x: Real, bits: int) -> str:
    """The shortest decimal that reads back as `x`."""
    texts = (f"{float(x):.{digits}e}" for digits in range(17))
    return next(text for text in texts if rounded(Real(text), bits) == x)


def array(numbers: list[Real], bits: int) -> str:
    return f"&[{', '.join(literal(x, bits) for x in numbers)}]"


def table(name: str, doc: str, columns: list[list[Real]]) -> str:
    single, double = map(array, columns, PRECISIONS)
    return f"/// {doc}\npub const {name}: Table = Table {{ single: {single}, double: {double} }};"


def definitions() -> Iterator[str]:
    yield "//! Written by tools/fit_coefficients.py. Polynomials start at the constant term."
    yield "#![allow(clippy::approx_constant)]\n\nuse super::Table;"
    for fit in fits():
        columns = [
            polynomial(fit, terms, bits) for terms, bits in zip(fit.terms, PRECISIONS, strict=True)
        ]
        yield table(fit.name, f"P in `{fit.formula}`.", columns)
    for name, text, value in [
        ("LN_2", "ln 2", mp.ln2),
        ("LOG10_2", "log10 2", mp.log10(2)),
        ("LOG2_LINEAR", "2 / ln 2", 2 / mp.ln2),
        ("LOG2_CUBIC", "2 / (3 ln 2)", 2 / (3 * mp.ln2)),
    ]:
        yield table(name, f"Parts of {text}.", [parts(value, 2, bits) for bits in PRECISIONS])
    columns = [parts(mp.pi, 3, bits, "d") for bits in PRECISIONS]
    yield table(
        "PI",
        "Parts of pi, all positive, so that taking them from -0 keeps its sign.",
        columns,
    )
    with mp.workprec(1400):
        chunks = array(parts(1 / (2 * mp.pi), 7, 28), 53)
        words = ", ".join(
            f"{int(mp.ldexp(1 / mp.pi, 64 * k + 32)) % 2**64:#018x}" for k in range(19)
        )
    yield f"/// Parts of 1 / (2 pi), whose products with an `f32` are exact.\npub const TURN: &[f64] = {chunks};"
    yield f"/// The bits of 1 / pi, after 32 zeros.\npub const INVERSE_PI: &[u64] = &[{words}];"


if __name__ == "__main__":
    TARGET.write_text("\n\n".join(definitions()) + "\n")
    subprocess.run(["rustfmt", TARGET], check=True)
