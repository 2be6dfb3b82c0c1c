"""Prints Reference.hs: what SciPy, NumPy and colorsys give for the cases in Main.hs."""

import colorsys
import textwrap
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import signal
from scipy.spatial.transform import Rotation

RATE = 48000
INPUT = np.array([(i * i * 37 % 101) / 50 - 1 for i in range(12)])
PIXELS = np.array([[0, 0, 0], [1, 1, 1], [0.9, 0.2, 0.4], [0.1, 0.8, 0.3], [0.02, 0.25, 0.75]])
POINTS = np.array([[1, 2, 3], [-0.5, 0.25, 4], [0, -1, 0]])


def design(zeros: list[float], poles: list[float]) -> NDArray[np.float64]:
    """The five coefficients of an analogue filter at 1 kHz."""
    b, a = signal.bilinear(zeros, poles, fs=0.5 / np.tan(np.pi * 1000 / RATE))
    return np.append(b, a[1:])


def sound() -> Iterator[tuple[str, ArrayLike]]:
    """Levels, filters, windows and oscillators."""
    yield "gainDecibels", INPUT * 10 ** (-6 / 20)
    yield "pan", np.outer([np.cos(0.375 * np.pi), np.sin(0.375 * np.pi)], INPUT)
    yield "crossfade", INPUT * np.cos(np.pi / 8) + INPUT[::-1] * np.sin(np.pi / 8)
    yield (
        "meters",
        [np.abs(INPUT).max(), np.sqrt(np.mean(INPUT**2)), 20 * np.log10(0.5)],
    )
    for name in ["lowPass", "highPass"]:
        b, a = signal.butter(2, 1000, name.lower(), fs=RATE)
        yield name, np.append(b, a[1:])
    yield "bandPass", design([0.5, 0], [1, 0.5, 1])
    yield "notch", design([1, 0, 1], [1, 0.5, 1])
    yield "allPass", design([1, -0.5, 1], [1, 0.5, 1])
    boost = 10 ** (6 / 40)
    slope = np.sqrt(boost) / 2
    yield "peaking", design([1, boost / 2, 1], [1, 0.5 / boost, 1])
    yield "lowShelf", design([boost * k for k in [1, slope, boost]], [boost, slope, 1])
    yield "highShelf", design([boost * k for k in [boost, slope, 1]], [1, slope, boost])
    b, a = signal.butter(2, 5000, fs=RATE)
    yield "biquad", signal.lfilter(b, a, INPUT)
    response = signal.freqz(b, a, [100, 5000, 15000], fs=RATE)[1]
    yield "frequencyResponse", [response.real, response.imag]
    yield (
        "rumble",
        signal.lfilter(*signal.butter(2, 10, fs=RATE), np.ones(9000))[999::1000],
    )
    for name in ["hann", "hamming", "blackman", "blackmanHarris", "bartlett"]:
        window = getattr(signal.windows, name.lower())
        yield (
            name,
            np.concatenate([window(1), window(6), window(7), window(6, sym=False)]),
        )
    yield "tukey", signal.windows.tukey(12, 0.5) * INPUT
    angles = 2 * np.pi * 4001.5 / RATE * np.arange(12)
    yield "sawtooth", signal.sawtooth(angles + np.pi)
    yield "square", signal.square(angles)
    yield "triangle", signal.sawtooth(angles + np.pi / 2, 0.5)
    yield "sine", np.sin(2 * np.pi * 4001.5 / RATE * np.arange(0, 100001, 12500))
    for bits in [8, 16, 24, 32]:
        scale = 2.0 ** (bits - 1)
        loud = np.float32(INPUT).astype(float) * 2
        yield f"pcm{bits}", np.clip(np.rint(loud * scale), -scale, scale - 1) / scale


def space() -> Iterator[tuple[str, ArrayLike]]:
    """Colours and transforms, plane by plane."""
    linear = np.where(PIXELS <= 0.04045, PIXELS / 12.92, ((PIXELS + 0.055) / 1.055) ** 2.4)
    yield "srgbToLinear", linear.T
    yield "luminance", PIXELS @ [0.2126, 0.7152, 0.0722]
    jpeg = np.array(
        [
            [0.299, 0.587, 0.114],
            [-0.168736, -0.331264, 0.5],
            [0.5, -0.418688, -0.081312],
        ]
    )
    yield "rgbToYCbCr", (PIXELS @ jpeg.T + [0, 0.5, 0.5]).T
    yield "rgbToHsv", np.transpose([colorsys.rgb_to_hsv(*pixel) for pixel in PIXELS])
    yield "hsvToRgb", np.transpose([colorsys.hsv_to_rgb(*pixel) for pixel in PIXELS])
    yield "pixels", PIXELS.T
    model = Rotation.from_rotvec(np.array([1, 2, -2]) / 3 * 0.7).as_matrix() @ np.diag([2, -1, 0.5])
    yield "transformPoints", (POINTS @ model.T + [1, 2, 3]).T
    normals = POINTS @ np.linalg.inv(model)
    yield "transformNormals", normals.T / np.linalg.norm(normals, axis=1)
    yield "rotations", Rotation.from_euler("xyz", [0.1, 0.2, 0.3]).apply(POINTS).T
    eye = np.array([3, 4, 12])
    view = Rotation.align_vectors([[0, 0, 1], [0, 1, 0]], [eye, [0, 1, 0]], [np.inf, 1])[0]
    x, y, z = view.apply(POINTS - eye).T
    height = -z * np.tan(0.5)
    yield "camera", [x / height / 1.5, y / height, 2 * (1 + 1 / z) / (1 - 1 / 50) - 1]


print("-- Printed by reference.py.\nmodule Reference (reference) where\n")
print("reference :: String -> [Double]")
for case, values in [*sound(), *space()]:
    numbers = ", ".join(f"{value:.12g}" for value in np.ravel(values))
    print(textwrap.fill(f'reference "{case}" = [{numbers}]', 120, subsequent_indent="  "))
print('reference name = error ("no reference for " ++ name)')
