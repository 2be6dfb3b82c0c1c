//! What the command says about common slips, and about results that need a second look.

use crate::{folder::Folder, kikori};
use std::{fs, io};

#[test]
fn a_module_with_no_main_is_sent_to_apply() {
    let folder = Folder::new("");
    for command in ["run Audio.hs", "build Audio.hs -o bin"] {
        let output = kikori().current_dir(folder.path("")).args(command.split(' ')).output();
        let error = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(
            error.contains("no function `main`\n") && error.contains("kikori apply"),
            "{error}"
        );
    }
}

#[test]
fn a_wrong_command_line_is_told_its_form() {
    let folder = Folder::new("");
    for (words, message) in [
        ("Audio.hs overdrive 12 pluck.wav", "name the output with -o FILE"),
        ("Audio.hs overdrive 12 pluck.wav out.wav", "name the output with -o FILE"),
        ("Audio.hs widen 2 pluck.wav out.wav", "name the output with -o FILE"),
        ("pluck.wav Audio.hs gain 2", "module comes first, and pluck.wav is not one"),
        ("pyramid.obj pose 1 2", "module comes first"),
        ("gain Audio.hs 2 pluck.wav", "module comes first"),
        ("Audio.hs gain 2 pluck.wav --plot p.png", "a plot is SVG"),
    ] {
        folder.refuse(words, 2, message);
    }
    folder.apply("Audio.hs gain 1 pluck.wav --plot P.SVG");
    fs::write(folder.path("Latin.hs"), b"-- \xE9").unwrap();
    folder.refuse("Latin.hs f", 1, "UTF-8");
}

#[test]
fn a_valid_file_of_another_kind_is_not_called_broken() {
    let folder = Folder::new("");
    for (descr, elements) in [
        ("'<f2'", "float16"),
        ("'<c8'", "complex64"),
        ("'<U3'", "'<U3'"),
        ("[('x', '<f4'), ('y', '<f4')]", "records"),
    ] {
        let header = format!("'descr': {descr}, 'fortran_order': False, 'shape': (1,)");
        folder.write_npy("in.npy", &header, &[0; 12]);
        let message = format!("does not read this kind of .npy file: its elements are {elements}");
        folder.refuse("Audio.hs rms in.npy", 1, &message);
    }
    for start in ["RIFF\0\0\0\0WEBPVP8 ", "FORM\0\0\0\0ILBMBMHD"] {
        fs::write(folder.path("picture"), start).unwrap();
        folder.refuse("Audio.hs rms picture", 1, "this is not WAV, FLAC");
    }
}

#[test]
fn a_reader_that_stops_early_is_no_fault() {
    let folder = Folder::new("");
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let mut command = folder.command("Audio.hs widen 1 pluck.wav -o - -o right.wav");
    let output = command.stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    assert!(folder.path("right.wav").exists());
}

#[test]
fn normals_that_no_longer_fit_are_pointed_out() {
    let folder = Folder::new("");
    let bare = fs::read_to_string(folder.path("pyramid.obj")).unwrap();
    fs::write(folder.path("lit.obj"), bare + "vn 1 0 0\n").unwrap();
    for (words, are_stale) in [
        ("Pose.hs pose 1 90 lit.obj", true),
        ("Pose.hs pose 2 0 lit.obj", true),
        ("Audio.hs gain -1 lit.obj", true),
        ("Pose.hs pose 1 360 lit.obj", false),
        ("Audio.hs gain 0.01 lit.obj", false),
        ("Pose.hs pose 1 90 pyramid.obj", false),
    ] {
        let messages = folder.apply(&format!("{words} -o out.obj")).1;
        assert_eq!(messages.contains("normals"), are_stale, "{words}: {messages}");
    }
}

#[test]
fn nan_is_counted_apart_and_is_silence() {
    let folder =
        Folder::new("roots :: V.Vector Float -> V.Vector Float\nroots = V.map ((* 1.5) . sqrt)");
    folder.write_wav("in.wav", 16, &[vec![-0.5, 0.25, -0.25, 0.75]]);
    let warnings = |out: &str| folder.apply(&format!("Own.hs roots in.wav -o {out}")).1;
    assert_eq!(
        warnings("o.wav"),
        "warning: o.wav: 1 sample clipped\nwarning: o.wav: NaN in 2 samples, written as 0\n"
    );
    assert_eq!(folder.read_wav("o.wav").1[0][..3], [0.0, 0.75, 0.0]);
    assert_eq!(warnings("o.wav --depth f32"), "warning: o.wav: NaN in 2 samples, written as NaN\n");
    assert_eq!(warnings("o.npy"), "");
}
