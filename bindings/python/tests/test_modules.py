"""Haskell and ORC functions as callables."""

import asyncio
import gc
import pickle
import tracemalloc
import weakref
from pathlib import Path

import kikori
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.filterwarnings("ignore::kikori.CompileWarning")

ROOT = Path(__file__).parents[3]
VECTOR = "import qualified Data.Vector.Unboxed as V\n"
SAMPLES = np.linspace(-1, 1, 1000, dtype="f4")


@pytest.fixture(scope="module")
def audio():
    return kikori.load(ROOT / "examples/Audio.hs")


def test_arrays_and_scalars(audio):
    expected = 0.3 * SAMPLES + 0.6 * np.tanh(10 ** (12 / 20) * SAMPLES)
    assert_allclose(audio.overdrive(12, SAMPLES), expected, atol=1e-6, strict=True)
    assert audio.rms(SAMPLES) == pytest.approx(np.sqrt(np.mean(SAMPLES**2)))
    assert audio.gain(np.float32(2), SAMPLES.reshape(10, 100)).shape == (10, 100)
    assert_array_equal(audio.gain(2, SAMPLES[::-3]), 2 * SAMPLES[::-3])
    assert list(audio["gain"](2, [1, 0.5])) == [2, 1]
    assert "overdrive" in dir(audio) and "[f32]" in repr(audio.gain)


def test_tuples_are_flattened(audio):
    coefficients = (0.2, 0.4, 0.2, -0.3, 0.1)
    first, *state = audio.biquad(coefficients, (0, 0), SAMPLES[:400])
    second, *_ = audio.biquad(coefficients, *state, SAMPLES[400:])
    assert_array_equal(np.append(first, second), audio.biquad(coefficients, 0, 0, SAMPLES)[0])


def test_out(audio):
    a = np.ones(10**6, "f4")
    tracemalloc.start()
    assert audio.gain(2, a, out=a) is a and a[-1] == 2
    assert tracemalloc.get_traced_memory()[1] < 10**5
    tracemalloc.stop()
    a = SAMPLES.copy()
    audio.gain(2, a[:-1], out=a[1:])
    assert_array_equal(a[1:], 2 * SAMPLES[:-1])
    stereo = np.zeros((1000, 2), "f4")
    audio.widen(1.5, SAMPLES, a, out=(stereo[:, 0], stereo[:, 1]))
    assert_array_equal(stereo.T, audio.widen(1.5, SAMPLES, a))


def test_wrong_calls(audio):
    for error, message, call in [
        (TypeError, "takes 2 arguments", lambda: audio.gain(SAMPLES)),
        (TypeError, "float32, not of float64", lambda: audio.gain(2, np.ones(3))),
        (TypeError, "must be a scalar", lambda: audio.gain(SAMPLES, SAMPLES)),
        (TypeError, "not a float", lambda: audio.oscillator(1.5, 1)),
        (OverflowError, "int16", lambda: audio.mix16(2**20, [1], [1])),
        (TypeError, "type", lambda: audio.gain(2, SAMPLES, out=np.ones(1000))),
        (ValueError, "1000 elements", lambda: audio.gain(2, SAMPLES, out=np.ones(3, "f4"))),
        (ValueError, "read-only", lambda: audio.gain(2, [1], out=np.frombuffer(bytes(4), "f4"))),
        (ValueError, "did you mean `cpu`", lambda: audio.gain(2, SAMPLES, device="cpuu")),
        (AttributeError, "did you mean `overdrive`", lambda: audio.overdirve),
        (FileNotFoundError, "Absent", lambda: kikori.load("Absent.hs")),
        (kikori.Error, "Source.hs:1:5", lambda: kikori.compile("x = y")),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_polymorphism_and_faults():
    module = kikori.compile(
        VECTOR + "double :: (V.Unbox a, Num a) => V.Vector a -> V.Vector a\n"
        "double = V.map (* 2)\n"
        "pick :: V.Vector Double -> V.Vector Int -> V.Vector Double\n"
        "pick table = V.map (table V.!)\n"
    )
    for dtype in "u1", "i4", "f4", "f8":
        a = np.arange(200, dtype=dtype)
        assert_array_equal(module.double(a), a * 2, strict=True)
    with pytest.raises(kikori.Error, match="element 1"):
        module.pick([1.0], [0, 5])


def test_orc():
    module = kikori.compile(
        ".function add\n.dest 1 d uint8_t\n.source 1 a uint8_t\n.source 1 b uint8_t\n"
        "addusb d, a, b\n"
    )
    a = np.arange(256, dtype="u1").reshape(16, 16)
    assert_array_equal(module.add(a, a), np.minimum(2 * a.astype(int), 255))


def test_devices(audio):
    assert_array_equal(audio.overdrive(3, SAMPLES, device="portable"), audio.overdrive(3, SAMPLES))


def test_submit(audio):
    a = SAMPLES.copy()
    audio.gain.submit(2, a, out=a)
    total = audio.mix.submit(audio.gain.submit(3, a), a)
    assert_array_equal(total.result(), audio.mix(6 * SAMPLES, 2 * SAMPLES))
    assert isinstance(audio.rms.submit(audio.gain.submit("x", a)).exception(), TypeError)

    async def wait():
        return await asyncio.wrap_future(audio.rms.submit(a))

    assert asyncio.run(wait()) == audio.rms(a)


def test_a_pickle_holds_the_imports(tmp_path):
    (tmp_path / "Helper.hs").write_text("module Helper where\nfactor :: Double\nfactor = 3\n")
    text = f"\ufeffimport Helper\r\n{VECTOR}scale xs = V.map (* factor) xs\n"
    (tmp_path / "Main.hs").write_bytes(text.encode())
    saved = pickle.dumps(kikori.load(tmp_path / "Main.hs").scale)
    for file in tmp_path.iterdir():
        file.unlink()
    assert list(pickle.loads(saved)([1.0, 2.0])) == [3, 6]


NATIVES = f"""{VECTOR}
foreign import ccall twice :: (Float -> Float) -> Float -> Float
foreign import ccall sorted :: V.Vector Float -> V.Vector Float
foreign import ccall again :: Int -> Int

power :: Float -> Float
power x = twice (twice (* x)) 1

median :: V.Vector Float -> Float
median xs = sorted (V.map (* 2) xs) V.! (V.length xs `div` 2)

depth :: Int -> Int
depth n = if n == 0 then 0 else 1 + again (n - 1)
"""


def test_natives_are_reentrant():
    natives = {"twice": lambda f, x: f(f(x)), "sorted": np.sort, "again": lambda n: module.depth(n)}
    module = kikori.compile(NATIVES, natives=natives)
    assert module.power(3) == 81
    assert module.median([5, 1, 3]) == 6
    assert module.depth(30) == 30


def test_natives_raise_and_leak_nothing():
    kept = []

    def twice(f, x):
        kept.append(f)
        return f(x) if len(kept) == 1 else 1 / 0

    module = kikori.compile(NATIVES, natives={"twice": twice, "again": lambda n: 0.5})
    with pytest.raises(ZeroDivisionError):
        module.power(3)
    with pytest.raises(RuntimeError, match="only during"):
        kept[0](1)
    with pytest.raises(TypeError, match="the result of again"):
        module.depth(1)
    with pytest.raises(kikori.Error, match="sorted"):
        module.median([1])


def test_a_native_that_refers_to_its_module_lives_as_long_as_a_function():
    def make():
        module = kikori.compile(NATIVES, natives={"again": lambda n: module.depth(n)})
        return module.depth, weakref.ref(module)

    depth, module = make()
    gc.collect()
    assert depth(3) == depth(3, device="portable") == 3
    del depth
    gc.collect()
    assert module() is None


def test_natives_pickle():
    median = kikori.compile(NATIVES, natives={"sorted": np.sort}).median
    assert pickle.loads(pickle.dumps(median))([5, 1, 3]) == 6
