//! What `kikori apply` does with a picture's alpha.

use crate::folder::Folder;
use image::{DynamicImage, ImageBuffer, LumaA, Rgba, RgbaImage};

const OWN: &str = "\
type F = V.Vector Float
invert, half, mirror :: F -> F
invert = V.map (1 -)
half xs = V.take (V.length xs `div` 2) xs
mirror = V.reverse
darker :: F -> F -> F
darker = V.zipWith min
red :: F -> F -> F -> F
red r _ _ = r
turn :: F -> F -> F -> F -> (F, F, F, F)
turn r g b a = (g, b, a, r)
key :: F -> F -> F -> (F, F, F, F)
key r g b = (r, g, b, g)
shifted :: F -> F -> F -> V.Vector Word8 -> Float -> F
shifted r _ _ steps k = V.zipWith (\\x step -> x + k * fromIntegral step / 255) r steps";

/// The pictures are two pixels wide, and these are their alphas.
fn folder() -> Folder {
    let folder = Folder::new(OWN);
    for (name, alphas) in [("glass.png", [0, 77]), ("mist.png", [9, 9]), ("solid.png", [255, 255])]
    {
        let picture = RgbaImage::from_fn(2, 1, |x, _| Rgba([10, 20, 30, alphas[x as usize]]));
        picture.save(folder.path(name)).unwrap();
    }
    folder
}

fn written(folder: &Folder) -> DynamicImage {
    image::open(folder.path("out.png")).unwrap()
}

#[test]
fn it_is_carried_unless_the_function_takes_it() {
    let folder = folder();
    std::fs::write(folder.path("steps.raw"), [1, 2]).unwrap();
    for (words, expected) in [
        ("Own.hs invert solid.png", &[245, 235, 225, 255, 245, 235, 225, 255][..]),
        ("Own.hs invert glass.png", &[245, 235, 225, 0, 245, 235, 225, 77]),
        ("Own.hs invert glass.png --include-alpha", &[245, 235, 225, 255, 245, 235, 225, 178]),
        ("Own.hs mirror glass.png", &[10, 20, 30, 77, 10, 20, 30, 0]),
        ("Grade.hs grade 0 1 glass.png", &[10, 20, 30, 0, 10, 20, 30, 77]),
        ("Own.hs red glass.png", &[10, 0, 10, 77]),
        ("Own.hs shifted glass.png steps.raw 2", &[12, 0, 14, 77]),
        ("Own.hs turn glass.png", &[20, 30, 0, 10, 20, 30, 77, 10]),
        ("Own.hs darker solid.png glass.png", &[10, 20, 30, 0, 10, 20, 30, 77]),
        ("Own.hs darker glass.png glass.png", &[10, 20, 30, 0, 10, 20, 30, 77]),
        ("Own.hs half solid.png --size 1x1", &[10, 20, 30]),
    ] {
        assert_eq!(folder.apply(&format!("{words} -o out.png")).1, "", "{words}");
        assert_eq!(written(&folder).as_bytes(), expected, "{words}");
    }
    assert_eq!(folder.apply("Audio.hs rms glass.png").0.lines().count(), 3);
}

#[test]
fn it_keeps_its_level_at_either_depth() {
    let folder = folder();
    let every = |grey| ImageBuffer::from_fn(256, 256, |x, y| LumaA([grey, (256 * y + x) as u16]));
    every(0).save(folder.path("deep.png")).unwrap();
    folder.apply("Own.hs invert deep.png -o out.png");
    assert!(written(&folder).as_luma_alpha16() == Some(&every(u16::MAX)));

    folder.apply("Own.hs invert deep.png --depth 8 -o out.png");
    let rounded = (0..=u16::MAX).flat_map(|it| [255, (f64::from(it) / 257.0).round() as u8]);
    assert!(rounded.eq(written(&folder).into_bytes()));

    folder.apply("Own.hs red glass.png --depth 16 -o out.png");
    assert_eq!(**written(&folder).as_luma_alpha16().unwrap(), [2570, 0, 2570, 77 * 257]);
}

#[test]
fn it_is_never_lost_in_silence() {
    let folder = folder();
    for (words, warning) in [
        ("invert glass.png -o out.jpg", "glass.png is left out, since only a PNG"),
        ("invert glass.png -o out.npy", "glass.png is left out, since only a PNG"),
        ("key glass.png -o out.png", "glass.png is left out, since the function gives"),
        ("darker glass.png mist.png -o out.png", "mist.png is left out, since it takes"),
    ] {
        let messages = folder.apply(&format!("Own.hs {words}")).1;
        assert!(messages.contains(warning) && messages.lines().count() == 1, "{messages}");
    }
    assert_eq!(folder.apply("Own.hs invert solid.png -o out.jpg").1, "");
    folder.refuse("Own.hs half glass.png --size 1x1 -o out.png", 1, "--include-alpha");
    folder.refuse("Own.hs darker glass.png -o out.png", 1, "4 channels in all, or 3 without alpha");
}
