//! Loading modules, and running programs.

use crate::{
    error::{Error, Result, catch, describe, discard, guard},
    native::Natives,
    pointer::{self, UserData, create, given},
};
use kikori::Report;
use std::{
    ffi::{CStr, c_char, c_int, c_void},
    io::{self, Write},
    mem::MaybeUninit,
    path::PathBuf,
};

/// How a module is compiled, and where its functions run. All zeros gives the defaults.
#[repr(C)]
pub struct Options {
    /// A name that `kikori devices` lists; null for "cpu".
    pub device: *const c_char,
    /// The most threads in one call; 0 for all that there are.
    pub threads: usize,
    /// The most bytes of stack for the VM; 0 for the default.
    pub stack_limit: usize,
    /// The most bytes of live data on the VM; 0 for the default.
    pub heap_limit: usize,
    /// Whether denormal floats count as zero in kernels.
    pub flush_denormals: bool,
    /// Whether the VM runs the code as written, with no rules and no kernels.
    pub unoptimised: bool,
    /// Takes each warning about the module or its functions; null for standard error.
    pub warn: Option<unsafe extern "C" fn(message: *const c_char, data: *mut c_void)>,
    /// What `warn` is given.
    pub warn_data: *mut c_void,
}

/// A source file with those that it imports, checked and ready to give functions.
pub struct Module {
    pub(crate) inner: kikori::Module,
    natives: Natives,
    warn: Option<(unsafe extern "C" fn(*const c_char, *mut c_void), UserData)>,
}

impl Module {
    /// # Safety
    /// The pointers in the options keep the contract.
    unsafe fn new(
        options: Option<&Options>,
        load: impl FnOnce(&kikori::Options) -> std::result::Result<kikori::Module, kikori::Error>,
    ) -> Result<Self> {
        let mut chosen = kikori::Options::default();
        if let Some(options) = options {
            if !options.device.is_null() {
                // SAFETY: the caller's promise.
                let name = unsafe { pointer::text(options.device, "device") }?;
                chosen.runtime.device = kikori::device(name)?;
            }
            let or = |given, default| if given == 0 { default } else { given };
            chosen.stack_limit = or(options.stack_limit, chosen.stack_limit);
            chosen.heap_limit = or(options.heap_limit, chosen.heap_limit);
            chosen.runtime.threads = options.threads;
            chosen.runtime.flush_denormals = options.flush_denormals;
            chosen.optimise = !options.unoptimised;
        }
        let inner = load(&chosen)?;
        let warn = options.and_then(|it| Some((it.warn?, UserData(it.warn_data))));
        let module = Self { natives: Natives(inner.natives().clone()), inner, warn };
        module.warn(module.inner.warnings());
        Ok(module)
    }

    pub(crate) fn warn(&self, reports: &[Report]) {
        for message in reports.iter().map(Report::to_string) {
            match self.warn {
                // SAFETY: the contract.
                Some((warn, data)) => unsafe {
                    warn(pointer::terminated(&message).as_ptr().cast(), data.0);
                },
                None => tell(&message),
            }
        }
    }
}

/// Unlike `eprintln!`, this does not panic if standard error is closed.
fn tell(message: &str) {
    let _ = writeln!(io::stderr(), "{message}");
}

#[cfg(unix)]
fn file_name(bytes: &CStr) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes.to_bytes()).into()
}

#[cfg(not(unix))]
fn file_name(bytes: &CStr) -> PathBuf {
    bytes.to_string_lossy().into_owned().into()
}

/// # Safety
/// These are as `main` gets them.
unsafe fn words(argc: c_int, argv: *const *mut c_char) -> Result<Vec<String>> {
    // SAFETY: the caller's promise.
    unsafe {
        let words = pointer::slice(argv, argc.max(0) as usize, "argv")?.iter();
        words.map(|&word| Ok(pointer::bytes(word, "argv")?.to_string_lossy().into())).collect()
    }
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn kikori_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Loads a `.hs` or `.orc` file. Its imports are found beside it. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_module_load(
    path: *const c_char,
    options: Option<&Options>,
    out: Option<&mut MaybeUninit<Option<Box<Module>>>>,
) -> Option<Box<Error>> {
    // SAFETY: the contract.
    let load = || unsafe {
        let path = file_name(pointer::bytes(path, "path")?);
        Module::new(options, |options| kikori::Module::load_with(path, options))
    };
    guard(|| create(out, load))
}

/// Compiles text, which may import only the library. `name` stands for it in messages.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_module_compile(
    name: *const c_char,
    text: *const c_char,
    options: Option<&Options>,
    out: Option<&mut MaybeUninit<Option<Box<Module>>>>,
) -> Option<Box<Error>> {
    // SAFETY: the contract.
    let compile = || unsafe {
        let (name, text) = (pointer::text(name, "name")?, pointer::text(text, "text")?);
        Module::new(options, |options| kikori::Module::compile(name, text, options))
    };
    guard(|| create(out, compile))
}

/// The native procedures of the module's `main` and of all its functions. It lasts as the module does.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_module_natives(module: Option<&Module>) -> Option<&Natives> {
    Some(&module?.natives)
}

/// Runs the module's `main` on the process's standard streams. `argv[0]` is the program's name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_module_run(
    module: Option<&Module>,
    argc: c_int,
    argv: *const *mut c_char,
    status: Option<&mut MaybeUninit<c_int>>,
) -> Option<Box<Error>> {
    guard(|| {
        let (module, status) = (given(module, "module")?, given(status, "status")?);
        // SAFETY: the contract.
        status.write(module.inner.run(&unsafe { words(argc, argv) }?)?);
        Ok(())
    })
}

/// Frees a module. Its functions go on working.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_module_free(module: Option<Box<Module>>) {
    discard(module);
}

/// The whole of an applet's `main`: runs an image that `kikori build --form c` wrote, shows any
/// error, and gives the exit status. `add_natives` may be null.
///
/// Damage is detected, but an image is trusted as machine code is. It must last until the process ends.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_applet_main(
    image: *const u8,
    size: usize,
    add_natives: Option<unsafe extern "C" fn(natives: *const Natives) -> Option<Box<Error>>>,
    argc: c_int,
    argv: *const *mut c_char,
) -> c_int {
    // SAFETY: the contract, and the caller's trust in the image.
    let outcome = catch(|| unsafe {
        let options = kikori::Options::from_environment()?;
        let mut main = kikori::Main::from_image(pointer::slice(image, size, "image")?, &options)?;
        if let Some(error) = add_natives.and_then(|add| add(&Natives(main.natives().clone()))) {
            return Err(error.for_machine().into());
        }
        Ok(main.run(&words(argc, argv)?)?)
    });
    outcome.unwrap_or_else(|cause| {
        tell(&format!("error: {}", describe(&cause)));
        1
    })
}
