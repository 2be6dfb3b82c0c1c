"""Random expressions, types, shapes and layouts: the same types, values and errors as NumPy's."""

import os

import kikori
import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

pytestmark = pytest.mark.filterwarnings("ignore")

INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
REALS = ["bool", *INTEGERS, "float16", "float32", "float64"]
DTYPES = [*REALS, "complex64", "complex128"]
ORDERINGS = ["<", "<=", "==", "!=", ">=", ">"]
EXACT_INFIX = [*["+", "-", "*", "/", "//", "%", "&", "|", "^", "<<", ">>"], *ORDERINGS]
EXACT_UNARY = [
    "-",
    "+",
    "~",
    "abs",
    "sqrt",
    "sign",
    "floor",
    "ceil",
    "trunc",
    "round",
    "real",
    "imag",
    "conj",
    "copy",
    "ones_like",
    "isnan",
    "isinf",
    "isfinite",
    "signbit",
]
EXACT_BINARY = ["fmod", "copysign", "nextafter"]
ELEMENTARY = [
    "sin",
    "cos",
    "tan",
    "arcsin",
    "arccos",
    "arctan",
    "sinh",
    "cosh",
    "tanh",
    "arcsinh",
    "arccosh",
    "arctanh",
    "exp",
    "expm1",
    "log",
    "log2",
    "log10",
    "log1p",
]
NUMBERS = [0, 1, 2, 3, -1, -7, 127, 200, 300, 70000, 2**40, 2**63, 0.5, -2.5, 0.1, 1e30, True]
SPECIAL = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -3.0, 1e-40, 1e-310, 1e300, np.inf, -np.inf, np.nan]
NUMPY = {name: getattr(np, name) for name in dir(np)}

thorough = settings(
    max_examples=int(os.environ.get("KIKORI_EXAMPLES", "400")),
    deadline=None,
    derandomize="KIKORI_EXAMPLES" not in os.environ,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def elements(random, dtype, shape, special=True):
    dtype = np.dtype(dtype)
    if dtype.kind == "c":
        array = np.empty(shape, dtype)
        array.real, array.imag = (elements(random, array.real.dtype, shape, special) for _ in "ri")
        return array
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if dtype.kind == "f":
        usual, rare = random.normal(0, 3, shape), random.choice(SPECIAL, shape)
    else:
        limits = np.iinfo(dtype)
        usual = random.integers(max(limits.min, -9), 70, shape, dtype)
        rare = random.integers(limits.min, limits.max, shape, dtype, endpoint=True)
        ends = random.choice(np.array([limits.min, limits.max, 0], dtype), shape)
        rare = np.where(random.random(shape) < 0.5, rare, ends)
    return np.where(random.random(shape) < 0.25 * special, rare, usual).astype(dtype)


@st.composite
def arrays(draw, shape, dtypes, broadcasts=True, special=True, odd=True):
    """An array with its axes in any order, at any steps; perhaps unaligned or byte-swapped."""
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    if broadcasts and draw(st.booleans()):
        shape = [draw(st.sampled_from([it, 1])) for it in shape[draw(st.integers(0, len(shape))) :]]
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 1, -1, 2, -3])) for _ in shape]
    room = [shape[axis] * abs(steps[axis]) for axis in order]
    array = elements(random, draw(st.sampled_from(dtypes)), room, special)
    oddity = draw(st.sampled_from(["", "", "", "", "field", "swapped"] if odd else [""]))
    if oddity == "field":
        records = np.zeros(room, [("pad", "u1"), ("field", array.dtype)])
        records["field"] = array
        array = records["field"]
    elif oddity == "swapped":
        array = array.astype(array.dtype.newbyteorder())
    return array.transpose(np.argsort(order))[(*(slice(None, None, it) for it in steps), ...)]


shapes = st.lists(st.sampled_from([1, 2, 3, 4, 0, 5, 9, 33, 70]), max_size=4).filter(
    lambda shape: np.prod(np.maximum(shape, 1)) < 3000
)


def expressions(leaves):
    def grow(inner):
        def call(names, count):
            arguments = st.lists(inner, min_size=count, max_size=count).map(", ".join)
            return st.builds("{}({})".format, st.sampled_from(names), arguments)

        infix = st.builds("({}) {} ({})".format, inner, st.sampled_from(EXACT_INFIX), inner)
        casts = st.builds("({}).astype({})".format, inner, st.sampled_from(["bool", *REALS[-3:]]))
        return infix | call(EXACT_UNARY, 1) | call(EXACT_BINARY, 2) | call(["where"], 3) | casts

    return st.recursive(leaves, grow, max_leaves=6)


def both(text, names):
    """NumPy's result and ours, or None if both refuse."""
    try:
        expected = np.asarray(eval(text, NUMPY, names))
    except (TypeError, ValueError, ArithmeticError) as error:
        kinds = (TypeError, OverflowError, ValueError, ZeroDivisionError)
        # Of two mistakes in one expression, either may be found first.
        alone = text.count("(") <= 2
        with pytest.raises(next(it for it in kinds if isinstance(error, it)) if alone else kinds):
            kikori.evaluate(text, names)
        return None
    assume(expected.dtype != object)
    found = kikori.evaluate(text, names)
    assert (found.dtype, found.shape) == (expected.dtype.newbyteorder("="), expected.shape), text
    return expected, found


def assert_same_bits(expected, found, text=""):
    np.testing.assert_array_equal(found, expected, err_msg=text)
    if expected.dtype.kind == "f":
        signs = [np.signbit(it) & ~np.isnan(it) for it in (found, expected)]
        np.testing.assert_array_equal(*signs, err_msg=text)


def assert_close(expected, found, text="", steps=8):
    if expected.dtype.kind not in "fc":
        return assert_same_bits(expected, found, text)
    limits = np.finfo(expected.dtype)
    tolerance = {"rtol": steps * float(limits.eps), "atol": float(limits.tiny)}
    np.testing.assert_allclose(found, expected, err_msg=text, **tolerance)


variables = st.sampled_from("abc")
constants = st.sampled_from(["n", "(n * 2)", *(f"({it})" for it in NUMBERS)])
forms = st.sampled_from(["{} {} {}", "{2} {1} {0}"])
with_numbers = st.builds(str.format, forms, variables, st.sampled_from(EXACT_INFIX), constants)


@thorough
@given(st.data(), expressions(variables | with_numbers), shapes, st.sampled_from(NUMBERS))
def test_exact_expressions(data, text, shape, number):
    # The sign of a NaN is no part of its value.
    assume(("signbit" not in text and "copysign" not in text) or text.count("(") == 1)
    names = {it: data.draw(arrays(shape, REALS)) for it in "abc"} | {"n": number}
    if results := both(text, names):
        assert_same_bits(*results, text)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_function_of_one_argument(dtype):
    is_complex = dtype.startswith("complex")
    names = {"a": elements(np.random.default_rng(1), dtype, 300, special=not is_complex)}
    for function in EXACT_UNARY + ELEMENTARY:
        if results := both(f"{function}(a)", names):
            is_exact = function in EXACT_UNARY and not is_complex
            (assert_same_bits if is_exact else assert_close)(*results, function)


@pytest.mark.parametrize("first", DTYPES)
def test_every_function_of_two_arguments(first):
    random = np.random.default_rng(2)
    exact = [f"a {it} b" for it in EXACT_INFIX] + [f"{it}(a, b)" for it in EXACT_BINARY]
    close = ["a ** b", "hypot(a, b)", "arctan2(a, b)", "maximum(a, b)", "minimum(a, b)"]
    for second in DTYPES + [3, 200, -2, 0.5, 2, 1.5j]:
        is_complex = "complex" in f"{first}{second}" or isinstance(second, complex)
        a = elements(random, first, 100, not is_complex)
        b = elements(random, second, 100, not is_complex) if second in DTYPES else second
        for text in [*exact, "where(a, a, b)", *close]:
            if results := both(text, {"a": a, "b": b}):
                if is_complex and "**" in text:
                    fits = np.isfinite(results[0]) & (abs(results[0]) < 1e30)
                    assert_close(*(it[fits] for it in results), f"{text}, {second}", 2000)
                else:
                    check = assert_close if is_complex or text in close else assert_same_bits
                    check(*results, f"{text}, {second}")


@pytest.mark.parametrize("function", ["sqrt", *ELEMENTARY])
def test_complex_functions_on_the_axes(function):
    line = np.array([0.0, 1e-9, 0.3, 0.9, 1.5, 40.0])
    line = np.concatenate([line, -line])
    z = np.empty((4, line.size), complex)
    z.real[:2], z.imag[2:] = line, line
    z.imag[:2] = z.real[2:] = [[0.0], [-0.0]]
    expected, found = both(f"{function}(z)", {"z": z})
    np.testing.assert_allclose(found, expected, rtol=1e-14, atol=1e-15 * (function == "log1p"))


def test_complex_arctan_far_out():
    z = np.array([np.inf, -np.inf, 1e200, complex(1, np.inf), complex(-1e200, 1e200)])
    assert_close(*both("arctan(z)", {"z": z}))


@pytest.mark.parametrize("source", DTYPES)
def test_casts(source):
    a = elements(np.random.default_rng(3), source, 200)
    for target in DTYPES:
        # NumPy leaves undefined what a float that is out of range becomes as an integer.
        saturates = a.dtype.kind in "fc" and target in INTEGERS
        b = a[(a.real >= 0) & (a.real < 127)] if saturates else a
        assert_same_bits(b.astype(target), kikori.evaluate(f"{target}(b)"), target)


def test_every_float16():
    a = np.arange(2**16, dtype="u2").view("f2")
    assert_same_bits(a.astype("f8"), kikori.evaluate("float64(a)"))
    finite = np.sort(a[np.isfinite(a)]).astype("f8")
    ties = (finite[1:] + finite[:-1]) / 2
    x = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, 9e9), [65519.9, 65520]])
    assert_same_bits(x.astype("f2"), kikori.evaluate("float16(x)"))


@thorough
@given(st.data(), shapes, st.sampled_from(["sum", "prod", "min", "max"]))
def test_reductions(data, shape, reducer):
    names = {it: data.draw(arrays(shape, DTYPES, special=False)) for it in "ab"}
    axis = data.draw(st.sampled_from([None, *range(-len(shape) - 1, len(shape) + 1)]))
    inner = data.draw(st.sampled_from(["a", "a + b", "a > b"]))
    values = np.asarray(eval(inner, names.copy()))
    if reducer == "prod" and values.dtype.kind in "fc":
        inner = f"1 + ({inner}) / 1024"
    results = both(f"{reducer}({inner}, axis={axis})", names)
    if results and values.dtype.kind in "fc" and reducer in ("sum", "prod"):
        # The order of operations is not NumPy's.
        count = max(values.size // max(results[0].size, 1), 1)
        size = np.sum(np.abs(values, dtype=float), axis) if reducer == "sum" else abs(results[0])
        error = abs(results[0].astype(complex) - results[1])
        bound = 4 * count * float(np.finfo(results[0].dtype).eps) * np.asarray(size, float)
        assert np.all((error <= bound) | ~np.isfinite(results[0]))
    elif results:
        np.testing.assert_array_equal(*results)


@thorough
@given(st.data(), shapes, st.sampled_from(["no", "safe", "same_kind", "unsafe"]))
def test_out(data, shape, casting):
    a, b = (data.draw(arrays(shape, DTYPES, special=False)) for _ in "ab")
    out = data.draw(arrays(shape, DTYPES, broadcasts=False))
    result = np.asarray(a + b)
    assume(not (result.dtype.kind in "fc" and out.dtype.kind in "iu" and casting == "unsafe"))
    if np.can_cast(result.dtype, out.dtype.newbyteorder("="), casting):
        assert kikori.evaluate("a + b", out=out, casting=casting) is out
        assert_same_bits(np.broadcast_to(result, out.shape).astype(out.dtype), out)
    else:
        with pytest.raises(TypeError):
            kikori.evaluate("a + b", out=out, casting=casting)


@thorough
@given(st.data(), st.sampled_from(["uint8", "float32", "complex128"]), st.integers(1, 5))
def test_overlap(data, dtype, columns):
    """Inputs are read before `out` is written, and nothing but `out` changes."""
    rows = data.draw(st.sampled_from([1, 3, 40]))

    def window():
        row, step = data.draw(st.integers(0, 2)), data.draw(st.sampled_from([1, -1, 2]))
        column = data.draw(st.integers(0, 1))
        return lambda it: it[::step][row : row + rows, column : column + columns]

    first, second, target = window(), window(), window()
    width = columns + data.draw(st.integers(1, 2))
    memory = elements(np.random.default_rng(4), dtype, (2 * rows + 4, width), special=False)
    expected = memory.copy()
    target(expected)[...] = first(memory) - second(memory)[0]
    kikori.evaluate("a - b", {"a": first(memory), "b": second(memory)[0]}, out=target(memory))
    assert_same_bits(expected, memory)


@thorough
@given(st.data(), shapes, st.sampled_from("CFAK"))
def test_order(data, shape, order):
    a, b = (data.draw(arrays(shape, ["float64"], broadcasts=False, odd=False)) for _ in "ab")
    expected, found = np.asarray(np.add(a, b, order=order)), kikori.evaluate("a + b", order=order)
    assert_same_bits(expected, found)
    assert a.size == 0 or found.squeeze().strides == expected.squeeze().strides
