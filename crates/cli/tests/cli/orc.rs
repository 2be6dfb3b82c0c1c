//! `kikori apply` on ORC functions.

use crate::folder::Folder;
use image::{GrayImage, RgbImage, Rgba, RgbaImage};
use std::fs;

fn with_program(lines: &str) -> Folder {
    let folder = Folder::new("");
    fs::write(folder.path("f.orc"), format!(".function f\n{}", lines.replace(';', "\n"))).unwrap();
    folder
}

#[test]
fn raw_files_take_the_functions_types() {
    let folder = with_program(
        ".dest 4 d;.source 4 s;.accumulator 4 sum;.param 4 mask;andl d, s, mask;accl sum, s",
    );
    fs::write(folder.path("in.raw"), [1, 2, 3, 4, 5, 6, 7, 128]).unwrap();
    let (printed, _) = folder.apply("f.orc f in.raw 0xff0000ff -o out.raw");
    assert_eq!(printed, format!("{}\n", 0x840a_0806_u32));
    assert_eq!(fs::read(folder.path("out.raw")).unwrap(), [1, 0, 0, 4, 5, 0, 0, 128]);
}

#[test]
fn sounds_are_the_stored_integers_or_else_fractions() {
    let (left, right) = (vec![0.25; 70_000], vec![-0.75; 70_000]);
    for (lines, expected) in [
        (".dest 2 d;.source 2 s;addssw d, s, s", [0.5, -1.0]),
        (".dest 4 d;.source 4 s;mulf d, s, 0.5", [0.125, -0.375]),
        (".dest 4 d;.source 4 s;swapwl d, s", [-0.75, 0.25]),
        (".dest 8 d float;.source 8 s float;swaplq d, s", [-0.75, 0.25]),
    ] {
        let folder = with_program(lines);
        folder.write_wav("in.wav", 16, &[left.clone(), right.clone()]);
        folder.apply("f.orc f in.wav -o out.wav");
        assert!(
            folder.read_wav("out.wav").1 == expected.map(|level| vec![level; 70_000]),
            "{lines}"
        );
    }
}

#[test]
fn a_pixel_is_one_element() {
    let folder = Folder::new("");
    RgbaImage::from_pixel(5, 3, Rgba([255, 100, 50, 200])).save(folder.path("in.png")).unwrap();
    folder.apply("Dsp.orc dim in.png 51 -o out.png");
    let expected = RgbaImage::from_pixel(5, 3, Rgba([51, 20, 10, 200]));
    assert_eq!(image::open(folder.path("out.png")).unwrap().into_rgba8(), expected);

    RgbImage::new(4, 4).save(folder.path("rgb.png")).unwrap();
    let refusal = String::from_utf8(folder.attempt("Dsp.orc dim rgb.png 51 -o out.png").stderr);
    assert!(refusal.unwrap().contains("rgb.png has 3 channels"));
}

#[test]
fn a_picture_gives_the_rows() {
    let folder = with_program(".flags 2d;.dest 1 d;.source 1 s;.virtual 1 x index;addb d, s, x");
    GrayImage::new(3, 2).save(folder.path("in.png")).unwrap();
    folder.apply("f.orc f in.png -o out.png");
    assert_eq!(image::open(folder.path("out.png")).unwrap().as_bytes(), [0, 1, 2, 0, 1, 2]);
}
