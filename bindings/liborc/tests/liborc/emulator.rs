//! liborc 0.4.42's emulator, the reference for what a program computes.

use crate::call::Call;
use kikori_cpu::InstructionSet;
use kikori_orc::{Function, bytecode};
use libloading::Library;
use orc::{Code, Executor};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::LazyLock;

static LIBORC: LazyLock<Library> = LazyLock::new(|| {
    let path = std::env::var("KIKORI_LIBORC").expect("KIKORI_LIBORC is the path of liborc 0.4.42");
    // SAFETY: liborc runs no code when it is loaded, and `orc_init` takes nothing.
    unsafe {
        let library = Library::new(path).unwrap();
        library.get::<extern "C" fn()>(b"orc_init").unwrap()();
        library
    }
});

/// Calls a function of liborc, given the types of its C declaration.
macro_rules! liborc {
    ($name:ident($($argument:expr => $ty:ty),*) -> $result:ty) => {{
        type Declared = unsafe extern "C" fn($($ty),*) -> $result;
        LIBORC.get::<Declared>(stringify!($name).as_bytes()).unwrap()($($argument),*)
    }};
}

/// A program that liborc has parsed.
pub struct Reference(*mut c_void);

/// The start of liborc's `OrcBytecode`.
#[repr(C)]
struct Bytecode {
    bytes: *const u8,
    length: c_int,
}

impl Reference {
    pub fn parse(text: &str) -> Vec<Reference> {
        let (text, mut list) = (CString::new(text).unwrap(), std::ptr::null_mut());
        // SAFETY: `orc_parse` gives a list of as many programs as it says.
        unsafe {
            let count = liborc!(
                orc_parse(text.as_ptr() => *const c_char, &mut list => *mut *mut *mut c_void) -> c_int
            );
            (0..count as usize).map(|at| Reference(*list.add(at))).collect()
        }
    }

    fn from_bytecode(bytes: &[u8]) -> Reference {
        // SAFETY: the bytecode is whole, and liborc copies what it keeps.
        Reference(unsafe {
            liborc!(orc_program_new_from_static_bytecode(bytes.as_ptr() => *const u8) -> *mut c_void)
        })
    }

    fn bytecode(&self) -> Vec<u8> {
        // SAFETY: the program is live, and the result describes its own bytes.
        unsafe {
            let made = liborc!(orc_bytecode_from_program(self.0 => *mut c_void) -> *const Bytecode);
            std::slice::from_raw_parts((*made).bytes, (*made).length as usize).to_vec()
        }
    }

    fn emulate(&self, call: &Call) -> Call {
        // SAFETY: the program is compiled, and a `Call` has room for every row and every fetch.
        call.run(std::ptr::null(), |executor| unsafe {
            executor.program = self.0;
            liborc!(orc_executor_emulate(executor => *mut Executor) -> ());
        })
    }

    /// Prepares the program for the emulator, which takes also what liborc's JIT cannot.
    fn compile(&self) -> Result<(), String> {
        // SAFETY: the program is live, and has a message if it is rejected.
        unsafe {
            if liborc!(orc_program_compile(self.0 => *mut c_void) -> c_int) < 0x200 {
                return Ok(());
            }
            let error = liborc!(orc_program_get_error(self.0 => *mut c_void) -> *const c_char);
            Err(format!("liborc rejects it: {:?}", CStr::from_ptr(error)))
        }
    }

    /// Holds to the emulator's results: our reading of the text on each instruction set, our
    /// reading of liborc's bytecode, the plan, and liborc's reading of our bytecode. liborc must
    /// also take the kernel as we export it.
    pub fn check(&self, function: &Function, calls: &[Call]) -> Result<(), String> {
        self.compare(function, calls).map_err(|error| format!("{}: {error}", function.name))
    }

    fn compare(&self, function: &Function, calls: &[Call]) -> Result<(), String> {
        let decoded = bytecode::decode(self.bytecode()).map_err(|error| error.to_string())?;
        let mut ways = vec![("bytecode".to_owned(), &decoded, InstructionSet::detect())];
        ways.extend(InstructionSet::available().map(|set| (set.to_string(), function, set)));
        self.compile()?;
        let expected: Vec<Call> = calls.iter().map(|call| self.emulate(call)).collect();
        let compare = |way: &str, run: &dyn Fn(&Call) -> Call| {
            let mut pairs = calls.iter().zip(&expected);
            let found = pairs.find_map(|(call, expected)| run(call).difference(expected, function));
            found.map_or(Ok(()), |found| Err(format!("{way}: {found}")))
        };
        for (way, function, set) in ways {
            let code = Code::compile(function, set).map_err(|error| error.to_string())?;
            assert_eq!(code.routine().unwrap().instruction_set(), set, "{}", function.name);
            compare(&way, &|call| call.run_code(&code))?;
        }
        // A plan reads zeros where a fetch from C would read the margins.
        let fetches = function.instructions().iter().any(|line| line.fetch().is_some());
        if let Some(last) = calls.iter().rposition(|call| call.m == 1 && !fetches) {
            let found = calls[last].run_plan(function).difference(&expected[last], function);
            found.map_or(Ok(()), |found| Err(format!("plan: {found}")))?;
        }
        if let Ok(text) = kikori_orc::export(&[function.plan(1, |_| None).plan]) {
            Reference::parse(&text)[0].compile().map_err(|error| format!("{error}\n{text}"))?;
        }
        let encoded = bytecode::encode(function).map_err(|error| error.to_string())?;
        let reread = Reference::from_bytecode(&encoded);
        reread.compile()?;
        compare("our bytecode", &|call| reread.emulate(call))
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        // SAFETY: nothing else has the program.
        unsafe { liborc!(orc_program_free(self.0 => *mut c_void) -> ()) }
    }
}

/// Fails with every message, so that one run shows the whole extent of a fault.
pub fn assert_all_pass(outcomes: impl Iterator<Item = Result<(), String>>) {
    let failures: Vec<String> = outcomes.filter_map(Result::err).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}
