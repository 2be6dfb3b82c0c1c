//! The life of a program: from bytecode, through compiling, to handing over its code.

use crate::{Code, CodeError, Entry};
use kikori_cpu::InstructionSet;
use kikori_orc::Function;
use kikori_orc::bytecode::{self, DecodeError};
use std::ffi::c_int;

/// liborc's `OrcProgram`, of which callers know no field. Programs share nothing.
pub struct Program {
    function: Result<Function, DecodeError>,
    backup: Option<Entry>,
    code: Option<Box<Code>>,
}

// The values of liborc's `OrcCompileResult`.
const COMPILED: c_int = 0;
const NOT_COMPILED: c_int = 0x100;
const NOT_PARSED: c_int = 0x200;

/// Reads a function. A fault in the bytecode is reported by [`orc_program_compile`].
///
/// # Safety
/// `bytecode` is readable up to the code that ends its function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn orc_program_new_from_static_bytecode(bytecode: *const u8) -> Box<Program> {
    // SAFETY: the decoder takes no byte after the end of the function.
    let bytes = (0..).map(|at| unsafe { bytecode.add(at).read() });
    Box::new(Program { function: bytecode::decode(bytes), backup: None, code: None })
}

/// Sets what runs if the program does not compile.
#[unsafe(no_mangle)]
pub extern "C" fn orc_program_set_backup_function(program: &mut Program, backup: Option<Entry>) {
    program.backup = backup;
}

/// Compiles for this processor, and gives 0 if that made machine code.
#[unsafe(no_mangle)]
pub extern "C" fn orc_program_compile(program: &mut Program) -> c_int {
    let compiled = match &program.function {
        Ok(function) => Code::compile(function, InstructionSet::detect()),
        Err(error) => Err(error.clone().into()),
    };
    let result = match compiled {
        Ok(_) => COMPILED,
        Err(CodeError::Decode(_)) => NOT_PARSED,
        Err(_) => NOT_COMPILED,
    };
    let code = compiled.unwrap_or_else(|error| Code::failed(error, program.backup));
    program.code = Some(Box::new(code));
    result
}

/// Hands over the compiled code, which then outlives the program.
#[unsafe(no_mangle)]
pub extern "C" fn orc_program_take_code(program: &mut Program) -> Option<Box<Code>> {
    program.code.take()
}

/// Frees a program, and its code unless that was taken.
#[unsafe(no_mangle)]
pub extern "C" fn orc_program_free(program: Option<Box<Program>>) {
    drop(program);
}
