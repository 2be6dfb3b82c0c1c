//! `kikori apply`, against references in double precision.

use crate::folder::Folder;
use std::fs;

/// Levels that every depth holds exactly.
fn signal(seed: usize, length: usize) -> Vec<f64> {
    (0..length).map(|i| ((i * i * 31 + i * seed) % 127) as f64 / 128.0 - 0.5).collect()
}

fn assert_near(found: &[f64], expected: impl Iterator<Item = f64>, tolerance: f64) {
    let expected: Vec<_> = expected.collect();
    assert_eq!(found.len(), expected.len());
    for (i, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "at {i}: {found} is not {expected}");
    }
}

const STEP: f64 = 1.0 / 32768.0;

fn overdrive(x: &f64) -> f64 {
    0.3 * x + 0.6 * (x * 10_f64.powf(12.0 / 20.0)).tanh()
}

#[test]
fn sounds_keep_their_rate_depth_and_channels() {
    let folder = Folder::new("");
    for (bits, channels, length) in
        [(16, 1, 1000), (16, 2, 150_001), (8, 1, 333), (24, 2, 999), (32, 6, 70), (16, 2, 0)]
    {
        let dry: Vec<_> = (0..channels).map(|seed| signal(seed, length)).collect();
        folder.write_wav("in.wav", bits, &dry);
        folder.apply("Audio.hs overdrive 12 in.wav -o out.wav");
        let (spec, wet) = folder.read_wav("out.wav");
        assert_eq!((spec.sample_rate, spec.bits_per_sample, wet.len()), (22_050, bits, channels));
        for (dry, wet) in dry.iter().zip(&wet) {
            assert_near(wet, dry.iter().map(overdrive), 2_f64.powi(1 - i32::from(bits.min(22))));
        }
    }
}

#[test]
fn the_audio_examples_agree_with_their_formulas() {
    let folder = Folder::new("");
    let (left, right) = (signal(3, 5000), signal(5, 5000));
    folder.write_wav("in.wav", 16, &[left.clone(), right.clone()]);

    folder.apply("Audio.hs widen 1.5 in.wav -o out.wav");
    for (found, sign) in folder.read_wav("out.wav").1.iter().zip([1.0, -1.0]) {
        assert_near(
            found,
            left.iter().zip(&right).map(|(l, r)| (l + r) / 2.0 + sign * 0.75 * (l - r)),
            STEP,
        );
    }
    folder.apply("Audio.hs tremolo 0.5 0.015625 in.wav -o out.wav");
    let tremolo = right.iter().enumerate().map(|(i, x)| x * (1.0 - 0.5 * (i as f64 / 64.0).sin()));
    assert_near(&folder.read_wav("out.wav").1[1], tremolo, STEP);

    let levels: Vec<f64> =
        folder.apply("Audio.hs rms in.wav").0.lines().map(|it| it.parse().unwrap()).collect();
    let rms = |xs: &Vec<f64>| (xs.iter().map(|x| x * x).sum::<f64>() / 5000.0).sqrt();
    assert_near(&levels, [left, right].iter().map(rms), 1e-6);

    folder.apply("Audio.hs oscillator 300 0.0625 -o out.npy");
    assert_near(&folder.read_npy("out.npy").1, (0..300).map(|i| (f64::from(i) / 16.0).sin()), 1e-6);
}

#[test]
fn arrays_keep_their_shape_in_any_byte_order() {
    let folder = Folder::new("");
    let by_columns = [0.0, 0.3, 0.1, 0.4, 0.2, 0.5].map(f64::to_be_bytes).concat();
    folder.write_npy(
        "in.npy",
        "'descr': '>f8', 'fortran_order': True, 'shape': (2, 3)",
        &by_columns,
    );
    folder.apply("Audio.hs overdrive 12 in.npy -o out.npy");
    let (shape, found) = folder.read_npy("out.npy");
    assert_eq!(shape, [2, 3]);
    assert_near(&found, [0.0, 0.1, 0.2, 0.3, 0.4, 0.5].iter().map(overdrive), 1e-6);
    folder.apply("Audio.hs smooth in.npy -o out.npy");
    assert_eq!(folder.read_npy("out.npy").0, [4]);
}

#[test]
fn clipped_samples_are_counted() {
    let folder = Folder::new("");
    folder.write_wav("in.wav", 16, &[vec![0.75, -0.75, 0.25, -0.5]]);
    assert!(folder.apply("Audio.hs gain -2 in.wav -o in.wav").1.contains("3 samples clipped"));
    assert_eq!(folder.read_wav("in.wav").1[0], [-1.0, 1.0 - STEP, -0.5, 1.0 - STEP]);
}

#[test]
fn integer_results_keep_their_level_at_any_depth() {
    let folder = Folder::new(
        "import Data.Int\nfixed :: V.Vector Float -> V.Vector Int16\nfixed = V.map (round . (* 32768))",
    );
    folder.write_wav("in.wav", 8, &[signal(1, 50)]);
    for depth in ["", " --depth 8", " --depth 24"] {
        folder.apply(&format!("Own.hs fixed in.wav -o out.wav{depth}"));
        assert_eq!(folder.read_wav("out.wav").1, [signal(1, 50)], "{depth}");
    }
}

#[test]
fn negative_numbers_are_no_options() {
    let folder = Folder::new(
        "total :: Double -> Double -> Int -> Double\ntotal a b c = a + b + fromIntegral c",
    );
    assert_eq!(folder.apply("Own.hs total -2.5e-1 -.5 -0x10").0, "-16.75\n");
}

#[test]
fn a_header_from_a_pipe_gives_every_sample() {
    let folder = Folder::new("");
    folder.write_wav("in.wav", 16, &[signal(1, 100)]);
    let mut bytes = fs::read(folder.path("in.wav")).unwrap();
    for (whole, data) in [(u32::MAX, u32::MAX), (0x7FFF_F024, 0x7FFF_F000), (36, 0), (0, 0)] {
        bytes[4..8].copy_from_slice(&whole.to_le_bytes());
        bytes[40..44].copy_from_slice(&data.to_le_bytes());
        fs::write(folder.path("piped"), &bytes).unwrap();
        let piped = fs::File::open(folder.path("piped")).unwrap();
        let output = folder.command("Audio.hs gain 1 - -o -").stdin(piped).output().unwrap();
        assert_eq!(output.stdout, fs::read(folder.path("in.wav")).unwrap(), "{whole:x}");
    }
}

#[test]
fn a_big_endian_sound_is_the_same_sound() {
    let folder = Folder::new("");
    folder.write_wav("in.wav", 16, &[signal(1, 100), signal(2, 100)]);
    let mut bytes = fs::read(folder.path("in.wav")).unwrap();
    bytes[3] = b'X';
    [4, 16, 24, 28, 40].into_iter().for_each(|at| bytes[at..at + 4].reverse());
    let short = [20, 22, 32, 34].into_iter().chain((44..bytes.len()).step_by(2));
    short.for_each(|at| bytes.swap(at, at + 1));
    fs::write(folder.path("big.wav"), bytes).unwrap();
    folder.apply("Audio.hs gain 1 big.wav -o out.wav");
    assert_eq!(folder.read_wav("out.wav"), folder.read_wav("in.wav"));
}

#[test]
fn a_function_of_two_passes_or_on_the_vm_sees_the_whole_file() {
    let folder = Folder::new(
        "normalise xs = V.map (/ (4 * V.maximum xs)) xs\nloud :: V.Vector Float -> V.Vector Float\nloud = V.filter (> 0.45)\nlisted :: V.Vector Float -> V.Vector Float\nlisted = V.fromList . filter (> 0.45) . V.toList",
    );
    let mut xs = signal(1, 140_000);
    xs[139_999] = 0.75;
    folder.write_wav("in.wav", 16, &[xs.clone()]);
    folder.apply("Own.hs normalise in.wav -o out.wav");
    assert_near(&folder.read_wav("out.wav").1[0], xs.iter().map(|x| x / 3.0), STEP);
    for (function, on_the_vm) in [("loud", false), ("listed", true)] {
        let messages = folder.apply(&format!("Own.hs {function} in.wav -o out.wav")).1;
        assert_eq!(messages.contains("Own.hs:8:"), on_the_vm, "{messages}");
        let loud = xs.iter().copied().filter(|&x| x > 0.45);
        assert_near(&folder.read_wav("out.wav").1[0], loud, 0.0);
    }
}

#[test]
fn pictures_are_scaled_for_floats_and_not_for_bytes() {
    let folder = Folder::new("invert :: V.Vector Word8 -> V.Vector Word8\ninvert = V.map (255 -)");
    let picture =
        image::RgbImage::from_fn(5, 3, |x, y| image::Rgb([50 * x as u8, 100 * y as u8, 254]));
    picture.save(folder.path("in.png")).unwrap();
    let bytes = |name| image::open(folder.path(name)).unwrap().into_bytes();
    folder.apply("Own.hs invert in.png -o out.png");
    assert_eq!(bytes("out.png"), Vec::from_iter(picture.iter().map(|it| 255 - it)));
    folder.apply("Audio.hs gain 0.5 in.png -o out.png");
    assert_eq!(bytes("out.png"), Vec::from_iter(picture.iter().map(|it| it / 2)));
    folder.apply("Grade.hs grade 0 1 in.png -o out.png");
    assert_eq!(bytes("out.png"), *picture);
}

#[test]
fn a_mesh_keeps_all_but_its_positions() {
    let folder = Folder::new("");
    fs::write(
        folder.path("網.OBJ"),
        "\u{feff}v 1 2\t3 0.5 # é\r\nvn 0 0 1\r\n v -1e1 0 .25\r\nf 1 2 1",
    )
    .unwrap();
    assert_eq!(
        folder.apply("Audio.hs gain 2 網.OBJ -o -").0,
        "\u{feff}v 2 4 6 0.5 # é\r\nvn 0 0 1\r\n v -20 0 0.5\r\nf 1 2 1"
    );
}

#[test]
fn a_mistake_is_explained_and_harms_no_file() {
    let folder = Folder::new(
        "pick :: V.Vector Float -> V.Vector Float\npick xs = V.imap (\\i _ -> xs V.! (i * i)) xs",
    );
    let sound = fs::read(folder.path("pluck.wav")).unwrap();
    fs::write(folder.path("short.wav"), &sound[..1000]).unwrap();
    fs::write(folder.path("header.wav"), &sound[..30]).unwrap();
    fs::write(folder.path("text.wav"), "hello").unwrap();
    fs::write(folder.path("Syntax.hs"), "module Syntax where\nf x = (x +").unwrap();
    fs::write(folder.path("Types.hs"), "module Types where\nf :: Int\nf = 'x'").unwrap();
    folder.write_npy(
        "huge.npy",
        "'descr': '<f4', 'fortran_order': False, 'shape': (9999999999999,)",
        &[0; 4],
    );
    folder.write_npy(
        "wide.npy",
        "'descr': '<i2', 'fortran_order': False, 'shape': (2,)",
        &[1, 0, 44, 1],
    );
    folder.write_wav("slow.wav", 16, &[vec![0.0]]);
    fs::write(folder.path("out.wav"), "precious").unwrap();
    let files = fs::read_dir(folder.path("")).unwrap().count();
    for (words, status, message) in [
        ("Syntax.hs f 1", 1, "Syntax.hs:2:"),
        ("Types.hs f", 1, "Types.hs:3:5"),
        ("Absent.hs f", 1, "cannot read Absent.hs"),
        ("Audio.hs overdirve 12 pluck.wav", 1, "did you mean `overdrive`?"),
        ("Audio.hs overdrive 12 pluck.wav --device cpuu", 2, "did you mean `cpu`?"),
        ("Audio.hs overdrive 12 pluck.wav --device gpu", 2, "choose from cpu, portable, "),
        ("Audio.hs overdrive pluck.wav 12", 2, "argument 2 is the number 12"),
        ("Audio.hs widen pluck.wav 12", 2, "argument 1 is the file pluck.wav"),
        ("Audio.hs overdrive pluck.wav", 2, "takes 1 number and 1 vector"),
        ("Audio.hs overdrive loud pluck.wav", 2, "`loud` is not a number"),
        ("Audio.hs mix16 40000 pluck.wav", 2, "from -32768 to 32767"),
        ("Vertex.hs shade pluck.wav", 1, "3 vectors, but was given 1 file with 2 channels"),
        ("Audio.hs mix pluck.wav slow.wav", 1, "22050 Hz"),
        ("Audio.hs overdrive 12 short.wav", 1, "short.wav: the file is cut short"),
        ("Audio.hs overdrive 12 header.wav", 1, "header.wav: this is not a valid WAV"),
        ("Audio.hs overdrive 12 text.wav", 1, "text.wav: this is not a valid WAV"),
        ("Audio.hs overdrive 12 huge.npy", 1, "cut short"),
        ("Pixels.hs applyCurve wide.npy wide.npy", 1, "element 1 is 300"),
        ("Audio.hs oscillator 1000000000000000 1", 1, "more than"),
        ("Audio.hs oscillator 1000000000000 1", 1, "too large"),
        ("Own.hs pick pluck.wav", 1, "Own.hs:5:"),
    ] {
        folder.refuse(&format!("{words} -o out.wav"), status, message);
        assert_eq!(fs::read(folder.path("out.wav")).unwrap(), b"precious");
        assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), files);
    }
}

#[test]
fn a_damaged_header_never_panics() {
    let folder = Folder::new("");
    folder.write_wav("in.wav", 24, &[signal(1, 9), signal(2, 9)]);
    let sound = fs::read(folder.path("in.wav")).unwrap();
    for (at, byte) in (0..68).flat_map(|at| [(at, 0), (at, 0xFF)]) {
        let mut damaged = sound.clone();
        damaged[at] = byte;
        fs::write(folder.path("in.wav"), damaged).unwrap();
        if let Ok(mut input) =
            kikori_media::Input::open(&folder.path("in.wav"), None, kikori::Type::F32)
        {
            assert!(input.read_all(0, kikori::Type::F32).unwrap().len() <= 9, "byte {at}");
        }
    }
}
