"""The interface of `evaluate`, and the inputs that go wrong in other evaluators."""

import collections
import multiprocessing
import pickle
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import kikori
import numpy as np
import pytest
from kikori import evaluate
from numpy.testing import assert_allclose, assert_array_equal

shared = np.arange(3.0)


@pytest.fixture
def four_threads():
    former = kikori.set_num_threads(4)
    yield
    assert kikori.set_num_threads(former) == 4


def test_types_are_kept():
    single, small = np.ones(3, "f4"), np.full(3, 200, "u1")
    assert evaluate("a * 0.5", {"a": single}).dtype == "f4"
    assert evaluate("a * x", {"a": single, "x": 0.5}).dtype == "f4"
    assert evaluate("a * x", {"a": single, "x": np.float64(0.5)}).dtype == "f8"
    assert_array_equal(evaluate("a + a", {"a": small}), np.full(3, 144, "u1"), strict=True)


def test_sums_neither_wrap_nor_drift():
    assert evaluate("sum(a)", {"a": np.broadcast_to(np.uint8(255), 2**25)}) == 255 * 2**25
    for a in np.full(2**20, 0.1, "f4"), np.full((2**14, 65), 0.1, "f4")[:, 1:]:
        exact = 2**20 * float(np.float32(0.1))
        assert abs(float(evaluate("sum(a)")) - exact) <= abs(float(a.copy().sum()) - exact)


def test_reductions_inside_expressions():
    a = np.arange(-6.0, 6.0).reshape(3, 4)
    assert evaluate("sum(a > 0) / 2") == 2.5
    assert_array_equal(evaluate("(a - min(a)) / (max(a) - min(a))"), (a + 6) / 11)
    assert_array_equal(evaluate("max(a - sum(a, 0), axis=-1)"), (a - a.sum(0)).max(-1))
    out = np.zeros(4, "f4")
    assert evaluate("sum(a, axis=0)", out=out) is out
    assert_array_equal(out, a.sum(0))
    with pytest.raises(ValueError, match="shape"):
        evaluate("sum(a)", out=out)


def test_out_may_be_the_input_reversed():
    a = np.arange(1000.0)
    evaluate("x * 2", {"x": a[::-1]}, out=a)
    assert_array_equal(a, np.arange(1000.0)[::-1] * 2)


def test_each_call_sees_its_own_numbers():
    a = np.arange(1, 4, dtype="u1")
    for n in [2, 3, 0.5, 0.7, 255, 2, True, 1.5j]:  # noqa: B007
        for text in ["a * n", "a ** n", "a * (n + 0) - n"]:
            assert_allclose(evaluate(text), eval(text), rtol=1e-15, strict=True)
    for n in [3, 256, -1, 2**70, 2]:
        assert_array_equal(evaluate("a < n"), a < n)
    assert [evaluate("a * 2 ** n", {"a": a, "n": n})[0] for n in (1, -1)] == [2, 0.5]
    with pytest.raises(OverflowError, match="256 out of bounds for uint8"):
        evaluate("a + n", {"a": a, "n": 256})


@pytest.mark.parametrize(
    "text",
    [
        "-2 ** 2",
        " 2 ** -1",
        " 2 ** 3 ** 2",
        " -7 // 2",
        " -7 % 3",
        " 7.5 // -2",
        " 7.5 % -2",
        " 1 | 2 ^ 3 & 4 << 1",
        " ~5",
        "\n    1 + 2 * 3 < 4",
        " 0x1f + 0o7 + 0b1 + 1_000",
        " 1e-3 + .5 + 5.",
        " 1E+2j * 2",
        " (1 + 2j) / (3 - 4j)",
        "\n    10 ** 40 / 3.0",
        " (1 + 2j).imag",
        " 2 ** 63",
        " (1 + # one\n 2)",
        " (-8) ** 0.5",
        " True + True",
    ],
)
def test_numbers_alone_follow_python(text):
    assert_allclose(evaluate(text), np.asarray(eval(text.strip())), rtol=1e-15, strict=True)


def test_names():
    assert_array_equal(evaluate("shared"), shared)
    captured, µ = 2, 5

    def inner(argument):
        local = captured * 5
        keep = lambda: argument
        return evaluate("argument + local + captured + shared"), local, keep

    assert_array_equal(inner(100)[0], shared + 112)
    assert evaluate("captured * µ") == 2 * µ
    assert evaluate("x + y", collections.ChainMap({"x": 1}), {"x": 5, "y": [2]}) == [3]

    def above():
        return evaluate("captured", _frame_depth=4)

    assert above() == 2
    with pytest.raises(KeyError, match="absent"):
        evaluate("absent")


def test_nothing_is_kept_alive():
    a, out = np.ones(3), np.ones(3)
    references = [weakref.ref(it) for it in (a, out, evaluate("a + 1", {"a": a}))]
    evaluate("a + 1", {"a": a}, out=out)
    del a, out
    assert [it() for it in references] == [None] * 3


def test_validate_and_re_evaluate():
    a, out = np.ones(3), np.zeros(3)
    assert kikori.validate("a + 1", out=out) is None and not out.any()
    a = a * 4
    assert kikori.re_evaluate() is out and list(out) == [5, 5, 5]
    assert isinstance(kikori.validate("a +"), SyntaxError)
    assert isinstance(kikori.validate("a & a"), TypeError)
    with ThreadPoolExecutor() as pool, pytest.raises(RuntimeError):
        pool.submit(kikori.re_evaluate).result()


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("().__class__", SyntaxError, "expected a value"),
        ("a.__class__", SyntaxError, "expected `real`"),
        ("a[0]", SyntaxError, "expected an operator"),
        ("", SyntaxError, "ends"),
        ("(" * 10**6, SyntaxError, "deep"),
        ("a" + "+a" * 10**6, SyntaxError, "tokens"),
        ("a == 'x'", TypeError, "strings"),
        ("words", TypeError, "not supported"),
        ("0 < a < 2", TypeError, "chain"),
        ("a and a", TypeError, "&"),
        ("sqr(a)", TypeError, "did you mean `sqrt`"),
        ("where(a)", TypeError, "takes 3"),
        ("a << 1", TypeError, "float64"),
        ("int32(a) ** -1", ValueError, "negative"),
        ("a + b", ValueError, r"\(3,\) \(2,\)"),
        ("9 ** 9 ** 9", OverflowError, "too large"),
        ("a + 1 / 0", ZeroDivisionError, "zero"),
    ],
    ids=lambda it: str(it)[:20],
)
def test_refusals(text, error, message):
    with pytest.raises(error, match=message):
        evaluate(text, {"a": np.ones(3), "b": np.ones(2), "words": np.array([b"x"])})


def test_bad_options():
    frozen = np.broadcast_to(0.0, 3)
    for options in [{"out": frozen}, {"out": np.ones(2)}, {"order": "X"}, {"casting": "any"}]:
        with pytest.raises(ValueError):
            evaluate("shared", **options)
    for options in [{"out": [0, 0, 0]}, {"ex": "1"}, {"output": None}]:
        with pytest.raises(TypeError):
            evaluate("shared", **options)


def test_hundreds_of_arrays():
    names = {f"a{it}": np.arange(100.0) + it for it in range(500)}
    assert_array_equal(evaluate(" + ".join(names), names), sum(names.values()))


def test_the_cache_is_bounded():
    text = "shared + 1 ".strip()
    evaluate(text)
    held = sys.getrefcount(text)
    others = [f"shared + {it}" for it in range(2000)]
    assert all(evaluate(it)[0] == number for number, it in enumerate(others))
    assert sys.getrefcount(text) < held


def test_eight_threads_share_an_expression():
    def work(seed):
        for length in [10, 100_000, 11, 200_000] * 5:
            a = np.arange(length, dtype="fd"[seed % 2]) + seed
            assert_array_equal(evaluate("a * seed + 1"), a * seed + 1)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_other_threads_run_during_large_work():
    a, started, ran = np.ones(2**20), threading.Event(), threading.Event()
    former = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        threading.Thread(target=lambda: (started.wait(), ran.set())).start()
        started.set()
        assert any(evaluate("sin(a)", {"a": a})[0] and ran.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(former)


@pytest.mark.parametrize(
    "text", ["sin(a) + b", "sum(a * b)", "sum(a * b, 0)", "sum(a * b, 1)", "max(a - b, 1)"]
)
def test_threads_give_the_same_bits(text, four_threads):
    random = np.random.default_rng(0)
    names = {"a": random.random((1501, 1100), "f4"), "b": random.random(1100, "f4")}
    several = evaluate(text, names)
    kikori.set_num_threads(1)
    assert_array_equal(several, evaluate(text, names))
    kikori.set_num_threads(4)
    assert_allclose(several, eval(text, vars(np).copy(), names), rtol=1e-4)


def large_sum():
    assert evaluate("sum(a * a)", {"a": np.ones(2**22)}) == 2**22


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_uses_threads(four_threads):
    large_sum()
    child = multiprocessing.get_context("fork").Process(target=large_sum, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_evaluate_pickles():
    assert pickle.loads(pickle.dumps(evaluate)) is evaluate
