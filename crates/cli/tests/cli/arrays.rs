//! Arrays whose last axis is channels, in `kikori apply`.

use crate::folder::Folder;

const OWN: &str = "\
type F = V.Vector Float
turn :: F -> F -> F -> (F, F, F)
turn x y z = (y, z, x)
middle :: F -> F -> F -> F
middle _ y _ = y
backwards :: F -> F
backwards = V.reverse
firsts :: F -> F -> F -> (F, F)
firsts x y _ = (V.take 1 x, V.take 1 y)
mixed :: F -> (F, V.Vector Word8)
mixed xs = (xs, V.map round xs)
bytes :: V.Vector Word8 -> V.Vector Word8 -> V.Vector Word8
bytes = V.zipWith (+)";

/// Writes in.npy, whose elements count from 0 in steps of a pixel's level.
fn count(folder: &Folder, shape: &[u64]) {
    let levels = (0..shape.iter().product()).flat_map(|n| (n as f32 / 255.0).to_le_bytes());
    let sides = String::from_iter(shape.iter().map(|side| format!("{side},")));
    let header = format!("'descr': '<f4', 'fortran_order': False, 'shape': ({sides})");
    folder.write_npy("in.npy", &header, &Vec::from_iter(levels));
}

fn counts(folder: &Folder) -> (Vec<u64>, Vec<u8>) {
    let (shape, levels) = folder.read_npy("out.npy");
    (shape, levels.iter().map(|level| (level * 255.0).round() as u8).collect())
}

#[test]
fn the_last_axis_fills_several_vectors_and_one_takes_it_whole() {
    let folder = Folder::new(OWN);
    for (function, shape, expected) in [
        ("turn", &[2, 3][..], (vec![2, 3], vec![1, 2, 0, 4, 5, 3])),
        ("turn", &[1, 2, 3], (vec![1, 2, 3], vec![1, 2, 0, 4, 5, 3])),
        ("turn", &[0, 3], (vec![0, 3], vec![])),
        ("middle", &[2, 1, 3], (vec![2, 1], vec![1, 4])),
        ("firsts", &[2, 3], (vec![1, 2], vec![0, 1])),
        ("backwards", &[2, 3], (vec![2, 3], vec![5, 4, 3, 2, 1, 0])),
    ] {
        count(&folder, shape);
        folder.apply(&format!("Own.hs {function} in.npy -o out.npy"));
        assert_eq!(counts(&folder), expected, "{function} {shape:?}");
    }
    count(&folder, &[3, 2]);
    folder.refuse("Own.hs turn in.npy -o out.npy", 1, "its last axis, which has 2");
    folder.refuse("Own.hs mixed in.npy -o out.npy", 1, "differ in type");
    folder.refuse("Own.hs bytes in.npy -o out.npy", 1, "in.npy: element ");
}

#[test]
fn pictures_and_arrays_keep_each_other_s_shape() {
    let folder = Folder::new(OWN);
    for shape in [&[2, 5][..], &[2, 5, 3]] {
        count(&folder, shape);
        folder.apply("Audio.hs gain 1 in.npy -o out.png");
        let picture = image::open(folder.path("out.png")).unwrap();
        let levels = Vec::from_iter(0..shape.iter().product::<u64>() as u8);
        assert_eq!((picture.width(), picture.height(), picture.as_bytes()), (5, 2, &levels[..]));
        folder.apply("Audio.hs gain 1 out.png -o out.npy");
        assert_eq!(counts(&folder), (shape.to_vec(), levels));
    }
    folder.apply("Own.hs turn in.npy -o out.png");
    let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
    assert_eq!((picture.dimensions(), picture[(0, 1)].0), ((5, 2), [16, 17, 15]));
}

#[test]
fn a_sound_has_a_column_for_each_channel() {
    let folder = Folder::new("");
    folder.write_wav("in.wav", 16, &[vec![0.0, 0.25, 0.5], vec![-0.25, -0.5, -1.0]]);
    folder.apply("Audio.hs gain 1 in.wav -o out.npy");
    assert_eq!(folder.read_npy("out.npy"), (vec![3, 2], vec![0.0, -0.25, 0.25, -0.5, 0.5, -1.0]));
}
