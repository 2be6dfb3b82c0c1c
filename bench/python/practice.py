"""Expressions from audio, radio, colour, graphics and statistics, each with a loop for numba."""

import math

import numpy as np
from cases import Case, Operands, numbers


def picture(size: int) -> tuple[int, int]:
    """The height and width of a picture with about so many samples in three channels."""
    height = math.isqrt(size // 4)
    return height, size // 3 // height


def composite(size: int) -> Operands:
    front = numbers("float32", *picture(size), 4)
    back = numbers("float32", *picture(size), 3, place=2)
    return {"front": front[..., :3], "alpha": front[..., 3:], "back": back}


def spectra(size: int) -> Operands:
    bins = min(size // 4, 1024)
    return {"z": numbers("complex64", size // bins, bins), "n": size // bins}


def two_orders(size: int) -> Operands:
    side = math.isqrt(size)
    return {"c": numbers("float64", side, side), "f": numbers("float64", side, side, place=1).T}


_CASES = [
    Case(
        "x * 10 ** (0.05 * slope * minimum(knee - 20 * log10(abs(x) + 1e-9), 0))",
        "compressor",
        "float32",
        lambda size: {"x": numbers("float32", size), "knee": -12.0, "slope": 0.75},
        """
        for i in range(x.size):
            over = float32(knee) - float32(20) * log10(abs(x[i]) + float32(1e-9))
            out[i] = x[i] * float32(10) ** (float32(0.05 * slope) * minimum(over, float32(0)))
        """,
    ),
    Case(
        "int16(minimum(maximum(pcm * pan * fade, -32768), 32767))",
        "pan and fade",
        "int16 N×2, float32",
        lambda size: {
            "pcm": numbers("int16", size // 2, 2),
            "pan": numbers("float32", 2),
            "fade": numbers("float32", size // 2, 1),
        },
        """
        gains = (pan[0], pan[1])
        for i in range(len(pcm)):
            for j in range(2):
                sample = float32(pcm[i, j]) * gains[j] * fade[i, 0]
                out[i, j] = int16(minimum(maximum(sample, float32(-32768)), float32(32767)))
        """,
    ),
    Case(
        "arctan2(imag(z * conj(y)), real(z * conj(y)))",
        "FM discriminator",
        "complex64",
        lambda size: {
            "z": numbers("complex64", size + 1)[1:],
            "y": numbers("complex64", size + 1)[:-1],
        },
        """
        for i in range(z.size):
            turn = z[i] * conj(y[i])
            out[i] = arctan2(turn.imag, turn.real)
        """,
    ),
    Case(
        "z * exp(1j * phase)",
        "mixer",
        "complex64, float32",
        lambda size: {"z": numbers("complex64", size), "phase": numbers("float32", size, place=2)},
        "for i in range(z.size): out[i] = z[i] * complex64(complex(cos(phase[i]), sin(phase[i])))",
    ),
    Case(
        "10 * log10(sum(abs(z) ** 2, axis=0) / n)",
        "mean spectrum",
        "complex64 N×1024",
        spectra,
        """
        out[:] = 0
        for i in range(n):
            for j in range(out.size): out[j] += z[i, j].real ** 2 + z[i, j].imag ** 2
        for j in range(out.size): out[j] = float32(10) * log10(out[j] / float32(n))
        """,
    ),
    Case(
        "uint8(sum(rgb * weights, axis=2) + 0.5)",
        "luma",
        "uint8 H×W×3, float32",
        lambda size: {
            "rgb": numbers("uint8", *picture(size), 3),
            "weights": np.array([0.299, 0.587, 0.114], np.float32),
        },
        """
        r, g, b = weights
        for i in range(rgb.shape[0]):
            for j in range(rgb.shape[1]):
                luma = float32(rgb[i, j, 0]) * r + float32(rgb[i, j, 1]) * g
                out[i, j] = uint8(luma + float32(rgb[i, j, 2]) * b + float32(0.5))
        """,
    ),
    Case(
        "(float32(rgb) / 255 - centre) / spread",
        "normalise a picture",
        "uint8 H×W×3, float32",
        lambda size: {
            "rgb": numbers("uint8", *picture(size), 3),
            "centre": np.array([0.485, 0.456, 0.406], np.float32),
            "spread": np.array([0.229, 0.224, 0.225], np.float32),
        },
        """
        m, s = (centre[0], centre[1], centre[2]), (spread[0], spread[1], spread[2])
        for i in range(rgb.shape[0]):
            for j in range(rgb.shape[1]):
                for k in range(3):
                    out[i, j, k] = (float32(rgb[i, j, k]) / float32(255) - m[k]) / s[k]
        """,
    ),
    Case(
        "front * alpha + back * (1 - alpha)",
        "RGBA over RGB",
        "float32 H×W×4, H×W×3",
        composite,
        """
        for i in range(back.shape[0]):
            for j in range(back.shape[1]):
                a = alpha[i, j, 0]
                for k in range(3):
                    out[i, j, k] = front[i, j, k] * a + back[i, j, k] * (float32(1) - a)
        """,
    ),
    Case(
        "sum(weights * moved, axis=1)",
        "skinning",
        "float32 N×4×1, N×4×3",
        lambda size: {
            "weights": numbers("float32", size // 12, 4, 1),
            "moved": numbers("float32", size // 12, 4, 3, place=1),
        },
        """
        for i in range(len(out)):
            x = y = z = float32(0)
            for j in range(4):
                w = weights[i, j, 0]
                x, y, z = x + w * moved[i, j, 0], y + w * moved[i, j, 1], z + w * moved[i, j, 2]
            out[i, 0], out[i, 1], out[i, 2] = x, y, z
        """,
    ),
    Case(
        "(x - sum(x, axis=0) / n) / sqrt(sum((x - sum(x, axis=0) / n) ** 2, axis=0) / n)",
        "standardise columns",
        "float64 N×20",
        lambda size: {"x": numbers("float64", size // 20, 20), "n": size // 20},
        """
        width = x.shape[1]
        centre, spread = zeros(width), zeros(width)
        for i in range(n):
            for j in range(width): centre[j] += x[i, j]
        for j in range(width): centre[j] /= n
        for i in range(n):
            for j in range(width): spread[j] += (x[i, j] - centre[j]) ** 2
        for j in range(width): spread[j] = 1 / sqrt(spread[j] / n)
        for i in range(n):
            for j in range(width): out[i, j] = (x[i, j] - centre[j]) * spread[j]
        """,
    ),
    Case(
        "sum((seen - expected) ** 2 / expected, axis=1)",
        "χ² of each row",
        "int32 N×24, float64",
        lambda size: {"seen": numbers("int32", size // 24, 24), "expected": numbers("float64", 24)},
        """
        for i in range(len(seen)):
            total = 0.0
            for j in range(expected.size): total += (seen[i, j] - expected[j]) ** 2 / expected[j]
            out[i] = total
        """,
    ),
    Case(
        "0.5 * (c + f)",
        "C's order with Fortran's",
        "float64 N×N",
        two_orders,
        """
        for top in range(0, len(c), 64):
            for left in range(0, len(c), 64):
                x, y = c[top : top + 64, left : left + 64], f[top : top + 64, left : left + 64]
                tile = out[top : top + 64, left : left + 64]
                for i in range(x.shape[0]):
                    for j in range(x.shape[1]): tile[i, j] = 0.5 * (x[i, j] + y[i, j])
        """,
    ),
]

PRACTICE = [it._replace(title=f"{it.title}: `{it.text}`") for it in _CASES]
