//! What `orcc` writes: a C header, and wrappers that hand each function's bytecode to liborc.

mod names;
mod plain;
mod signature;
mod wrapper;

use crate::Program;
use crate::bytecode::{self, BeyondLiborc};
use kikori_kernel::Kernel;
pub(crate) use names::is_identifier;
use signature::Signature;
use wrapper::Wrapper;

/// The flags of `orcc` that change what it writes.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Headers to include, without their angle brackets.
    pub includes: Vec<String>,
    /// The header defines each function, as `static inline`.
    pub inline: bool,
    /// The functions are hidden from other shared objects.
    pub internal: bool,
    /// What stands before each declaration, such as an export macro.
    pub decorator: Option<String>,
    /// The name of a function that compiles all the others. It overrides `.init`.
    pub init_function: Option<String>,
    /// That function does nothing, and each other is compiled on its first call.
    pub lazy_init: bool,
    /// liborc is given nothing to run where it cannot compile.
    pub no_backup: bool,
}

/// A back end that writes kernels as portable C, for backups and for builds with `DISABLE_ORC`.
pub struct PlainC<'a> {
    /// What its functions need before them, once in a file.
    pub prelude: &'a str,
    /// Defines `static int NAME(int64_t count, ...)`, which flushes denormals. It takes the
    /// parameters, the inputs (each that is gathered from followed by its length), the outputs,
    /// and a pointer for each result.
    pub function: &'a dyn Fn(&str, &Kernel) -> Result<String, String>,
}

/// Why no C was written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("`{}` cannot be {what} in C", text.escape_debug())]
    Name { text: String, what: &'static str },
    #[error("`{function}` cannot be written in C: {cause}")]
    Plain { function: String, cause: String },
}

const NOTICE: &str = "/* Written by kikori orcc. Edit the .orc file, not this one. */\n\n";

/// The types and macros that users of liborc's generated headers count on. `<orc/orc.h>` defines
/// the same under the same guards.
const TYPES: &str = include_str!("orcc/types.h");

/// The functions that the C runs as plain loops because liborc cannot take them, and why.
pub fn beyond_liborc(program: &Program) -> impl Iterator<Item = (&str, BeyondLiborc)> {
    program.functions.iter().filter_map(|f| Some((&*f.name, bytecode::encode(f).err()?)))
}

/// The header.
pub fn header(program: &Program, options: &Options, plain: &PlainC) -> Result<String, Error> {
    let signatures = Signature::all(program)?;
    let mut text = format!("{NOTICE}#pragma once\n\n{}{TYPES}\n", includes(options)?);
    if options.inline {
        text += &support(plain);
    }
    text += "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n";
    let linkage = options.decorator.as_deref().or(options.internal.then_some("ORC_INTERNAL"));
    let linkage = linkage.map_or(String::new(), |word| format!("{word} "));
    if let Some(name) = init_function(program, options)? {
        text += &format!("{linkage}void {name} (void);\n");
    }
    for signature in &signatures {
        text += &signature.backup_declaration();
        if options.inline {
            text += &Wrapper::new(signature, options).definition("static inline ", plain)?;
        } else {
            text += &format!("{linkage}{};\n", signature.declaration());
        }
    }
    Ok(text + "\n#ifdef __cplusplus\n}\n#endif\n")
}

/// The C file.
pub fn implementation(
    program: &Program,
    options: &Options,
    plain: &PlainC,
) -> Result<String, Error> {
    let configuration = "#ifdef HAVE_CONFIG_H\n#include \"config.h\"\n#endif\n";
    let mut text =
        format!("{NOTICE}{configuration}{}{TYPES}\n{}", includes(options)?, support(plain));
    let mut compile_all = String::new();
    for signature in &Signature::all(program)? {
        let wrapper = Wrapper::new(signature, options);
        text += &format!("\n{};\n{}", signature.declaration(), signature.backup_declaration());
        text += &wrapper.definition("", plain)?;
        compile_all += &wrapper.compile_statement();
    }
    if let Some(name) = init_function(program, options)? {
        let body = if options.lazy_init { "" } else { &compile_all };
        text += &format!(
            "\nvoid {name} (void);\n\nvoid\n{name} (void)\n{{\n#ifndef DISABLE_ORC\n{body}#endif\n}}\n"
        );
    }
    Ok(text)
}

fn includes(options: &Options) -> Result<String, Error> {
    let mut text = String::new();
    for include in &options.includes {
        if include.is_empty() || include.contains(|c: char| c == '>' || c.is_control()) {
            return Err(Error::Name { text: include.clone(), what: "the name of a header" });
        }
        text += &format!("#include <{include}>\n");
    }
    Ok(text)
}

/// What definitions need. The guard lets one file include several headers with inline functions.
fn support(plain: &PlainC) -> String {
    let (own, prelude) = (include_str!("orcc/support.h"), plain.prelude);
    format!("#ifndef KIKORI_ORCC_SUPPORT\n#define KIKORI_ORCC_SUPPORT\n{own}\n{prelude}#endif\n\n")
}

fn init_function<'a>(program: &'a Program, options: &'a Options) -> Result<Option<&'a str>, Error> {
    let name = options.init_function.as_deref().or(program.init.as_deref());
    name.map(names::function).transpose()
}
