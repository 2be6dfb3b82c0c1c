//! `Kikori.Dsp` at the ends of its parameters' ranges, and past them.

use crate::folder::Folder;

const OWN: &str = "\
import Kikori.Dsp
low, shelf :: Double -> Double -> Double -> Float
low rate frequency q = peak (biquad (lowPass rate frequency q) (V.replicate 99 0.5))
shelf rate frequency q = peak (biquad (highShelf rate frequency q 0) (V.replicate 99 0.5))
tone :: Double -> Double -> Float
tone rate frequency = peak (sine rate frequency 9)
camera :: Float -> Float -> Planes -> Planes
camera x y = transformPoints (lookAt (x, y, 0) (0, 0, 0) (0, 1, 0))
excess :: Float -> Float
excess taper = peak (V.zipWith (-) (tukey taper 9) (tukey 1 9))";

#[test]
fn the_ends_of_a_range_fuse_and_give_their_limits() {
    let folder = Folder::new(OWN);
    for (words, printed) in [
        ("low 100 0 1", "0.0\n"),
        ("low 100 50 1", "0.5\n"),
        ("shelf 100 50 1", "0.5\n"),
        ("tone 100 -125", "1.0\n"),
        ("excess 3", "0.0\n"),
    ] {
        assert_eq!(
            folder.apply(&format!("Own.hs {words}")),
            (printed.into(), "".into()),
            "{words}"
        );
    }
}

#[test]
fn what_has_no_meaning_is_an_error() {
    let folder = Folder::new(OWN);
    for (words, message) in [
        ("low 100 51 1", "half the sample rate"),
        ("low 100 -1 1", "half the sample rate"),
        ("shelf 100 nan 1", "half the sample rate"),
        ("low 100 10 0", "quality factor"),
        ("shelf 100 10 -1", "quality factor"),
        ("low 0 0 1", "rate must be above 0"),
        ("tone 0 1", "rate must be above 0"),
        ("tone 100 inf", "frequency finite"),
        ("camera 0 0 pyramid.obj -o out.obj", "a camera must face"),
        ("camera 0 5 pyramid.obj -o out.obj", "a camera must face"),
    ] {
        folder.refuse(&format!("Own.hs {words}"), 1, message);
    }
}
