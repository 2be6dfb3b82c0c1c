//! The Rust that the manual shows.

use super::ROOT;
use kikori::vm::{Capture, Streams};
use kikori::{Argument, Buffer, Error, HostEvent, Main, Module, Options, Slice, SliceMut};

/// The manual's paths start at the root. No other test here depends on the current folder.
fn enter_root() {
    std::env::set_current_dir(ROOT).unwrap();
}

#[test]
fn calls() -> Result<(), Error> {
    enter_root();
    let audio = Module::load("examples/Audio.hs")?;
    let overdrive = audio.function("overdrive")?;

    let mut samples = [0.0_f32, 0.25, -0.5];
    let results = overdrive.call(&[12_f32.into(), Slice::new(&samples).into()])?;
    let wet: &[f32] = results[0].elements().expect("a vector of floats");

    let mut workspace = overdrive.executable().expect("one plan").workspace();
    workspace.call(&[12_f32.into(), Argument::Output(0)], &mut [SliceMut::new(&mut samples)])?;
    assert_eq!(samples, wet);
    Ok(())
}

#[test]
fn jobs() -> Result<(), Error> {
    enter_root();
    let mut options = Options::default();
    options.runtime.device = kikori::device("cpu")?; // or "opencl", "wgpu", "gles2"
    let gain = Module::load_with("examples/Audio.hs", &options)?.function("gain")?;
    let gain = gain.executable().expect("one plan");

    let (sound, go) = (Buffer::from(&[1_f32, -2.0][..]), HostEvent::new());
    gain.submit(&[0.5_f32.into(), (&sound).into()], &[&sound], &[go.event()]);
    gain.submit(&[0.5_f32.into(), (&sound).into()], &[&sound], &[]);
    go.fire();
    let quiet = sound.read()?; // on a GPU: one upload, two kernels, one download
    assert_eq!(quiet.typed(), Some(&[0.25_f32, -0.5][..]));
    Ok(())
}

#[test]
fn natives() -> Result<(), Error> {
    enter_root();
    let module = Module::load("examples/Twice.hs")?;
    module.natives().register("twice", |scope| {
        let (function, start) = (scope.argument(0)?, scope.argument(1)?);
        let once = scope.call(function, &[start.into()])?;
        scope.call(function, &[once])
    });
    let results = module.function("fourth")?.call(&[3_i64.into()])?;
    assert_eq!(results[0].scalar(), Some(81_i64));
    Ok(())
}

#[allow(unsafe_code)]
fn load(image: &'static [u8]) -> Result<Main, Error> {
    // SAFETY: the image is the output of `kikori build --form image`.
    let main = unsafe { Main::from_image(image, &Options::default()) }?;
    main.natives().register("answer", |_| Ok(42_i64.into()));
    Ok(main)
}

fn image() -> Result<Vec<u8>, Error> {
    let text = "foreign import ccall answer :: IO Int\nmain = answer >>= print";
    Module::compile("Answer.hs", text, &Options::default())?.main()?.image()
}

#[test]
fn an_image_runs_with_natives() -> Result<(), Error> {
    let (mut main, output) = (load(image()?.leak())?, Capture::default());
    main.set_streams(Streams { output: Box::new(output.clone()), ..Streams::default() });
    assert_eq!((main.run(&["answer".into()])?, output.take()), (0, "42\n".into()));
    Ok(())
}

#[test]
fn an_image_of_another_build_or_a_damaged_one_is_refused() -> Result<(), Error> {
    let image = image()?;
    let (heading, rest) = image.split_at(image.iter().position(|&it| it == b'\n').unwrap());
    let same_version = concat!("kikori image ", env!("CARGO_PKG_VERSION")).as_bytes();
    let cases = [
        ([same_version, rest].concat(), "make it again"),
        ([&heading[..heading.len() - 1], b"x", rest].concat(), "make it again"),
        ([heading, &rest[..rest.len() - 1]].concat(), "damaged"),
        (rest.to_vec(), "not an image"),
    ];
    for (bytes, cause) in cases {
        let error = load(bytes.leak()).err().expect("it is refused").to_string();
        assert!(error.contains(cause), "{error}");
    }
    Ok(())
}
