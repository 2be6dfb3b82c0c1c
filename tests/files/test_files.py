"""`kikori apply` on the files that other programs write, and against sox and NumPy."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
KIKORI = os.environ.get("KIKORI", ROOT / "target/debug/kikori")
PLUCK = ROOT / "examples/pluck.wav"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(module, *words):
    return [KIKORI, "apply", ROOT / "examples" / module, *map(str, words)]


def apply(module, *words, **options):
    return subprocess.run(command(module, *words), capture_output=True, check=False, **options)


def copy(source, target):
    done = apply("Audio.hs", "gain", 1, source, "-o", target)
    assert done.returncode == 0, done.stderr


def sox(*words):
    done = subprocess.run(["sox", "-D", *map(str, words)], capture_output=True, check=True)
    return done.stdout


def levels(path):
    return np.frombuffer(sox(path, "-t", "f64", "-"), np.float64)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wav", "-b 8"),
        ("a.wav", "-b 24"),
        ("a.wav", "-b 32 -c 6"),
        ("a.wav", "-e float -b 32"),
        ("a.wav", "-e float -b 64"),
        ("a.wav", "-B -b 16"),
        ("a.wav", "-B -b 24"),
        ("a.wav", "-B -e float -b 32"),
        ("a.wav", "-e a-law"),
        ("a.wav", "-e mu-law"),
        ("a.flac", "-b 16"),
        ("a.flac", "-b 24"),
        ("a.aiff", "-b 8"),
        ("a.aiff", "-b 16"),
        ("A sound.AIFF", "-b 24 -t aiff"),
    ],
)
def test_lossless_sounds_give_the_samples_that_sox_reads(name, options):
    sox(PLUCK, *options.split(), name)
    copy(name, "out.wav")
    np.testing.assert_array_equal(levels("out.wav"), levels(name))


@pytest.mark.parametrize("name", ["a.ogg", "a.mp3"])
def test_lossy_sounds_keep_their_length_and_level(name):
    sox(PLUCK, name)
    copy(name, "out.wav")
    ours, theirs = levels("out.wav"), levels(name)
    assert abs(len(ours) - len(theirs)) <= 2 * 2 * 1152
    assert np.sum(ours**2) == pytest.approx(np.sum(theirs**2), rel=1e-3)


@pytest.mark.parametrize("name", ["a.flac", "a.aiff", "a.wav", "a.png", "a.jpg"])
def test_a_file_that_is_cut_short_is_refused(name):
    if name.endswith("g"):
        Image.fromarray(noise((64, 64, 3), np.uint8)).save(name)
    else:
        sox(PLUCK, name)
    os.truncate(name, os.path.getsize(name) // 2)
    done = apply("Audio.hs", "rms", name)
    assert (done.returncode, name.encode() in done.stderr) == (1, True), done.stderr


def test_a_tag_after_the_samples_is_no_part_of_them():
    sox(PLUCK, "a.aiff")
    tagged = Path("a.aiff").read_bytes() + b"ANNO\0\0\0\x08abcdefgh"
    Path("a.aiff").write_bytes(b"FORM" + (len(tagged) - 8).to_bytes(4, "big") + tagged[8:])
    copy("a.aiff", "out.wav")
    np.testing.assert_array_equal(levels("out.wav"), levels(PLUCK))


def test_a_pipe_from_sox_goes_through():
    synth = ["-n", "-b", 16, "-t", "wav", "-", "synth", 0.1, "sine", 440, "vol", 0.5]
    piped = sox(*synth)
    Path("out.wav").write_bytes(apply("Audio.hs", "gain", 1, "-", "-o", "-", input=piped).stdout)
    assert Path("out.wav").read_bytes()[44:] == piped[44:]


def test_gain_mixing_and_a_biquad_agree_with_sox():
    sox("-n", "-r", 44100, "-b", 16, "-c", 2, "band.wav", "synth", 1, "pinknoise", "vol", 0.8)
    apply("Chain.hs", "master", PLUCK, "band.wav", "-o", "ours.wav")
    sox("-m", "-v", 0.5, PLUCK, "-v", 0.25, "band.wav", "theirs.wav", "lowpass", 5000)
    assert np.abs(levels("ours.wav") - levels("theirs.wav")).max() <= 2**-15


def noise(shape, dtype):
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max, shape, dtype)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_pictures_come_back_as_they_were(mode):
    colours = Image.fromarray(noise((7, 9, 4), np.uint8))
    deep = mode == "I;16"
    picture = Image.fromarray(noise((7, 9), np.uint16)) if deep else colours.convert(mode)
    picture.save("in.png")
    copy("in.png", "out.png")
    found = Image.open("out.png")
    np.testing.assert_array_equal(np.array(found), np.array(picture.convert(found.mode)))


@pytest.mark.parametrize("mode", ["LA", "RGBA", "P"])
def test_a_gain_leaves_alpha_as_it_was(mode):
    Image.fromarray(noise((7, 9, 4), np.uint8)).convert(mode).save("in.png")
    apply("Audio.hs", "gain", 0, "in.png", "-o", "out.png")
    before, after = (np.array(Image.open(name).convert("RGBA")) for name in ["in.png", "out.png"])
    np.testing.assert_array_equal(after, before * [0, 0, 0, 1])


@pytest.mark.parametrize("order", "CF")
def test_the_last_axis_of_an_array_is_its_channels(order):
    points = noise((300, 200, 3), np.uint8).astype(">f8", order=order)
    np.save("in.npy", points)
    apply("Pose.hs", "pose", 2, 0, "in.npy", "-o", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), points * [1, 2, 1] + [3, 0, 0])


def test_a_photograph_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (32, 16), (200, 100, 50)).save("in.jpg", exif=exif)
    with open("in.jpg", "ab") as photograph:
        photograph.write(b"a film may follow \xff\xda")
    copy("in.jpg", "out.png")
    found = np.array(Image.open("out.png")).astype(int)
    assert found.shape == (32, 16, 3)
    assert np.abs(found - (200, 100, 50)).max() <= 2


@pytest.mark.parametrize("dtype", ["?", "u1", "<i2", ">i4", ">u8", "<f4", ">f4", ">f8"])
@pytest.mark.parametrize("shape", [(), (0,), (5,), (2, 3, 4)])
@pytest.mark.parametrize("order", "CF")
def test_arrays_come_back_as_they_were(dtype, shape, order):
    array = np.asarray(noise(shape, np.uint8)).astype(dtype, order=order)
    np.save("in.npy", array)
    copy("in.npy", "out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), array.astype(np.float32), strict=True)


def assert_only_the_old_file_is_there():
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("out.raw", "old")]


def test_a_full_disk_leaves_the_old_file():
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    Path("out.raw").write_text("old")
    done = apply("Audio.hs", "oscillator", 10**6, 1, "-o", "out.raw", preexec_fn=limit)
    assert (done.returncode, b"out.raw" in done.stderr) == (1, True)
    assert_only_the_old_file_is_there()


def test_an_interrupt_leaves_the_old_file():
    Path("out.raw").write_text("old")
    with subprocess.Popen(command("Audio.hs", "oscillator", 10**10, 1, "-o", "out.raw")) as process:
        while not has_written(process):
            time.sleep(0.01)
        process.terminate()
    assert_only_the_old_file_is_there()


def has_written(process):
    assert process.poll() is None
    return "wchar: 0\n" not in Path(f"/proc/{process.pid}/io").read_text()
