"""The arguments of each pipeline. Cases.hs makes others like them."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Argument = int | float | NDArray[Any]


def aligned(length: int, dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line."""
    size = length * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return memory[-memory.ctypes.data % 64 :][:size].view(dtype)


def cases(n: int) -> dict[str, dict[str, list[Argument]]]:
    """For `n` elements, which make a square picture: by module, then by function."""
    random, width = np.random.default_rng(11), math.isqrt(n)

    def array(elements: NDArray[Any], dtype: DTypeLike = "f4") -> NDArray[Any]:
        result = aligned(len(elements), dtype)
        result[:] = elements
        return result

    def noise(
        count: int = 1, length: int = n, low: float = -1, high: float = 1, dtype: DTypeLike = "f4"
    ) -> list[Argument]:
        return [array(random.uniform(low, high, length), dtype) for _ in range(count)]

    def pixels(count: int = 1) -> list[Argument]:
        return noise(count, low=0, high=256, dtype="u1")

    angles = -2 * np.pi * np.arange(n // 2) / n
    carrier = random.choice([-1, 1], n) * np.exp(0.01j * np.arange(n))
    # Neighbouring faces use neighbouring points, as in a real mesh.
    corners = (np.arange(n)[:, None] + [0, 21, 42] + random.integers(0, 21, (n, 3))).ravel() % n
    return {
        "Sound": {
            "comb": [113, 0.7, *noise()],
            "sweptFilter": [1.2, *noise(low=0.01, high=0.3), *noise()],
            "limiter": [0.9, *noise()],
            "resample": [0.91875, *noise()],
            "fmVoice": [1.5, *noise(low=0.005, high=0.01)],
            "shapedDither": noise(),
            "meter": noise(),
            "interleave": [0.8, *noise(2)],
        },
        "Radio": {
            "agc": [0.01, *noise(2)],
            "costas": [0.1, 0.002, array(carrier.real), array(carrier.imag)],
            "goertzel": [0.3, *noise(dtype="f8")],
            "matchedFilter": [*noise(2, 32), *noise(2)],
            "packBits": noise(),
            "peaks": [0.5, *noise()],
            "fft": [array(np.cos(angles)), array(np.sin(angles)), *noise(2)],
        },
        "Colour": {
            "histogram": pixels(),
            "equalise": pixels(),
            "lookUp3d": [*noise(3, 17**3, low=0), *noise(3, low=0)],
            "toLab": pixels(3),
            "median": [width, *pixels()],
            "turn": [width, 0.3, *noise()],
            "transpose": [width, *noise(low=0, high=2**32, dtype="u4")],
        },
        "Mesh": {
            "skin": [
                *noise(1, 12 * 64),
                *noise(1, 4 * n, 0, 64, "u1"),
                *noise(1, 4 * n, 0),
                *noise(3),
            ],
            "morph": [*noise(1, 8), *noise(1, 8 * n), *noise()],
            "faceNormals": [*noise(3), array(corners, "i4")],
            "cull": [*noise(3, 6), *noise(3), *noise(low=0, high=0.5)],
        },
        "Statistics": {
            "welford": noise(dtype="f8"),
            "clippedMean": [1.5, *noise(dtype="f8")],
            "softmax": noise(),
            "autocorrelation": [32, *noise(dtype="f8")],
            "groupMeans": [100, *noise(low=0, high=100, dtype="i4"), *noise(dtype="f8")],
            "nearestCentre": [*noise(2, 12), *noise(2)],
        },
    }
