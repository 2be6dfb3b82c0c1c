"""Shapes that are large enough for each way of walking through arrays, against NumPy."""

import itertools

import kikori
import numpy as np
import pytest

SHAPES = [
    (2100, 3),
    (700, 20),
    (70, 131),
    (150, 70),
    (5, 600),
    (2500, 9),
    (300, 4, 3),
    (3, 2100, 3),
    (11, 140, 13),
    (40, 3, 50),
    (9, 10, 11, 2),
]
NUMPY = vars(np)


def whole(shape, dtype, seed=0):
    """Small whole numbers, whose sums are exact in any order."""
    parts = np.random.default_rng(seed).integers(1, 9, (2, *shape))
    return (parts[0] + 1j * parts[1] if "complex" in dtype else parts[0]).astype(dtype)


def operands(shape, dtype):
    """A whole array in some layouts, each with every way of broadcasting another."""
    padded = whole([it + 2 for it in shape], dtype)
    cropped = padded[(slice(1, -1),) * len(shape)]
    for a in (cropped.copy(), np.asfortranarray(cropped), cropped, cropped.copy()[::-1]):
        for lengths in itertools.product(*((it, 1) for it in shape)):
            yield {"a": a, "b": whole(lengths, dtype, 1)}


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
@pytest.mark.parametrize("shape", SHAPES)
def test_broadcasts(shape, dtype):
    for names in operands(shape, dtype):
        expected = names["a"] - names["b"]
        np.testing.assert_array_equal(kikori.evaluate("a - b", names), expected, strict=True)
        names["a"] = out = names["a"].copy("K")
        np.testing.assert_array_equal(kikori.evaluate("a - b", names, out=out), expected)


@pytest.mark.parametrize(
    ("reducer", "dtype"), [("sum", "float32"), ("sum", "complex128"), ("min", "int16")]
)
@pytest.mark.parametrize("shape", SHAPES)
def test_reductions(shape, reducer, dtype):
    for names, axis in itertools.product(operands(shape, dtype), [None, *range(len(shape))]):
        text = f"{reducer}(a * b, axis={axis})"
        expected = eval(text, NUMPY, names)
        for order in "KF":
            found = kikori.evaluate(text, names, order=order)
            np.testing.assert_array_equal(found, expected, text, strict=True)


@pytest.mark.parametrize("shape", [(400_000, 3), (70_001, 20), (1100, 1100), (30, 2000, 24)])
def test_threads_change_no_bit(shape):
    random = np.random.default_rng(0)
    a, b, f = random.random(shape), random.random(shape[-1]), random.random(shape[::-1]).T
    names, former = {"a": a, "b": b, "f": f}, kikori.get_num_threads()
    for text in ["a * b", "a + f", *(f"sum(a * b, axis={it})" for it in (None, 0, -2, -1))]:
        kikori.set_num_threads(1)
        alone = kikori.evaluate(text, names)
        kikori.set_num_threads(3)
        shared = kikori.evaluate(text, names)
        kikori.set_num_threads(former)
        np.testing.assert_array_equal(shared, alone, text)
        np.testing.assert_allclose(alone, eval(text, NUMPY, names), 1e-12, err_msg=text)


@pytest.mark.parametrize(
    "text",
    [
        "(x - sum(x, axis=0) / n) / sqrt(sum(x * x, axis=0) / n)",
        "x / (row / n) + sqrt(column) // row * (n / 2)",
        "max(x * (column / 3), axis=1) + 1",
        "where(row / 2 > 2, x, sqrt(sqrt(row) + column / 3))",
    ],
)
def test_broadcast_parts_are_computed_apart_to_the_same_bits(text):
    for rows, dtype in itertools.product([3, 900, 901], ["int16", "float32"]):
        shapes = {"x": (rows, 20), "row": (20,), "column": (rows, 1)}
        names = {name: whole(shape, dtype) for name, shape in shapes.items()} | {"n": rows}
        expected = eval(text, NUMPY, names)
        np.testing.assert_array_equal(kikori.evaluate(text, names), expected, strict=True)
        out = np.empty_like(expected)
        np.testing.assert_array_equal(kikori.evaluate(text, names, out=out), expected)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_reduction_into_its_own_operand(axis):
    a = whole((40, 40), "float64")
    expected = a.sum(axis)
    for out in (np.empty(40), np.empty(80)[::2], np.empty(40, "float32")):
        np.testing.assert_array_equal(kikori.evaluate(f"sum(a, axis={axis})", out=out), expected)
    np.testing.assert_array_equal(kikori.evaluate(f"sum(a, axis={axis})", out=a[7]), expected)


def test_reductions_that_can_fail_or_have_no_total():
    a, powers = whole((300, 20), "int64"), whole((300, 20), "int64", 1)
    np.testing.assert_array_equal(kikori.evaluate("sum(a ** powers, axis=0)"), (a**powers).sum(0))
    powers[-1, -1] = -1
    for axis in (None, 0, 1):
        with pytest.raises(ValueError, match="negative"):
            kikori.evaluate(f"sum(a ** powers, axis={axis})")
    z = 1j ** whole((300, 3), "int64")
    for axis in (None, 0, 1):
        np.testing.assert_allclose(kikori.evaluate(f"prod(z, axis={axis})"), z.prod(axis))
