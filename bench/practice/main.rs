//! Times one pipeline from Rust, from C, and as each build of its peer.
//!
//! Usage: `bench-practice FOLDER FILE FUNCTION ARGUMENT...`. An argument is a number or a raw file,
//! and `FOLDER` has the libraries that `run` builds. It prints the nanoseconds of each call.
#![allow(unsafe_code)]

use kikori::{Argument, Array, Module, Options, Returned, Scalar, Slice};
use kikori_bench::race;
use libloading::Library;
use std::error::Error;
use std::ffi::{CString, c_char};
use std::time::Duration;

const BUILDS: [&str; 4] =
    ["gcc-wide-fast", "gcc-wide-strict", "clang-wide-fast", "clang-wide-strict"];

type Peer = unsafe extern "C" fn(*const f64, *const usize, *const *const u8);
type Open =
    unsafe extern "C" fn(*const c_char, *const c_char, *const f64, *const usize, *const *const u8);

/// A function of a library, which stays loaded.
///
/// # Safety
/// The library has no initialisers, and the function has this type.
unsafe fn load<T: Copy>(path: String, name: &str) -> Result<T, Box<dyn Error>> {
    // SAFETY: the caller's promise.
    unsafe { Ok(*Box::leak(Box::new(Library::new(path)?)).get::<T>(name.as_bytes())?) }
}

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<_> = std::env::args().collect();
    let [_, folder, file, name, words @ ..] = &words[..] else {
        return Err("too few arguments".into());
    };
    let mut options = Options::default();
    options.runtime.threads = 1;
    let function = Module::load_with(file, &options)?.function(name)?;

    let (mut scalars, mut values) = (Vec::<f64>::new(), Vec::new());
    for (port, word) in function.signature().parameters.iter().zip(words) {
        values.push(if port.array {
            let bytes = std::fs::read(word)?;
            let elements = Slice::from_bytes(port.element, &bytes).ok_or("a broken array")?;
            Returned::Array(Array::copy_of(elements)?)
        } else {
            scalars.push(word.parse()?);
            Returned::Scalar(Scalar::from_f64(port.element, word.parse()?))
        });
    }
    let arguments = values.iter().map(|value| match value {
        Returned::Scalar(scalar) => Argument::Scalar(*scalar),
        Returned::Array(array) => Argument::Array(array.as_slice()),
    });
    let arguments: Vec<_> = arguments.collect();
    let arrays = |values: &[Returned]| -> Vec<_> {
        let array = |value: &Returned| match value {
            Returned::Array(array) => Some((array.ty(), array.as_slice().as_ptr(), array.len())),
            Returned::Scalar(_) => None,
        };
        values.iter().filter_map(array).collect()
    };

    // A peer that filters may write past what it keeps.
    let (inputs, results) = (arrays(&values), arrays(&function.call(&arguments)?));
    let longest = inputs.iter().map(|&(.., length)| length).max().unwrap_or(0);
    let outputs = results.iter().map(|&(ty, _, length)| Array::zeroed(ty, length.max(longest)));
    let mut outputs = outputs.collect::<Result<Vec<_>, _>>()?;
    let targets = outputs.iter_mut().zip(&results);
    let mut targets: Vec<_> =
        targets.map(|(array, it)| array.as_mut_slice().slice(0..it.2)).collect();
    let mut scalar_results = [0_f64; 2];
    let lengths: Vec<_> = inputs.iter().chain(&results).map(|&(.., length)| length).collect();
    let starts: Vec<_> = (inputs.iter().map(|&(_, start, _)| start))
        .chain(targets.iter_mut().map(|target| target.as_mut_ptr().cast_const()))
        .chain([scalar_results.as_mut_ptr().cast_const().cast()])
        .collect();
    let (scalars, lengths, starts) = (scalars.as_ptr(), lengths.as_ptr(), starts.as_ptr());

    // SAFETY: the libraries are builds of `peer.c` and `door.c`, and the arrays are long enough.
    let (peers, door) = unsafe {
        let (path, symbol) = (CString::new(&**file)?, CString::new(&**name)?);
        let open = load::<Open>(format!("{folder}/door.so"), "open_door")?;
        open(path.as_ptr(), symbol.as_ptr(), scalars, lengths, starts);
        let peers = BUILDS.map(|build| load::<Peer>(format!("{folder}/{build}.so"), name));
        (peers, load::<unsafe extern "C" fn()>(format!("{folder}/door.so"), "call_door")?)
    };
    let peers = peers.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut workspace = function.executable().map(kikori::Executable::workspace);
    let times = race(2 + BUILDS.len(), Duration::from_millis(60), |contender| {
        match (contender, &mut workspace) {
            (0, Some(workspace)) => assert!(workspace.call(&arguments, &mut targets).is_ok()),
            (0, None) => assert!(function.call(&arguments).is_ok()),
            // SAFETY: as above.
            (1, _) => unsafe { door() },
            // SAFETY: as above.
            (build, _) => unsafe { peers[build - 2](scalars, lengths, starts) },
        }
    });
    for (contender, time) in ["Rust", "C"].iter().chain(&BUILDS).zip(times) {
        println!("{contender} {time}");
    }
    Ok(())
}
