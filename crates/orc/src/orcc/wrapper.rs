//! The C that callers call: it compiles a function on first use, fills an executor, and runs it.

use super::signature::{Argument, Role, Signature};
use super::{Error, Options, PlainC, plain};
use crate::{Kind, ParameterKind, bytecode};

pub(super) struct Wrapper<'a> {
    signature: &'a Signature<'a>,
    name: &'a str,
    has_backup: bool,
    /// The bytecode and each variable's slot, if liborc can take the function.
    encoded: Option<(Vec<u8>, Vec<usize>)>,
}

/// How far past a parameter's slot an executor has its high half.
const HIGH_HALF: usize = 8;

impl<'a> Wrapper<'a> {
    pub fn new(signature: &'a Signature<'a>, options: &Options) -> Self {
        let function = signature.function;
        let encoded = bytecode::encode(function).ok().zip(bytecode::slots(function).ok());
        Self { signature, name: &function.name, has_backup: !options.no_backup, encoded }
    }

    /// A statement that compiles the function now.
    pub fn compile_statement(&self) -> String {
        self.encoded.iter().map(|_| format!("  _orc_code_{} ();\n", self.name)).collect()
    }

    pub fn definition(&self, linkage: &str, plain: &PlainC) -> Result<String, Error> {
        let (name, list) = (self.name, self.signature.list(Role::name));
        let own = self.signature.function.backup.as_ref();
        let fallback = own.cloned().unwrap_or(format!("_orc_plain_{name}"));
        let mut support = match own {
            Some(_) => String::new(),
            None => plain::definition(&fallback, self.signature, plain)?,
        };
        let mut body = self.signature.call(&fallback, |argument| argument.role.name());
        if let Some((bytes, slots)) = &self.encoded {
            let mut backup = String::new();
            if self.has_backup {
                backup = self.backup(slots, &fallback);
            } else {
                support = format!("#ifdef DISABLE_ORC\n{support}#endif\n");
            }
            support += &format!("#ifndef DISABLE_ORC\n{backup}{}#endif\n\n", self.compiler(bytes));
            body = format!("#ifdef DISABLE_ORC\n{body}#else\n{}#endif\n", self.call_of_code(slots));
        }
        Ok(format!("\n{support}{linkage}void\n{name} {list}\n{{\n{body}}}\n"))
    }

    /// What liborc runs if it cannot compile: it unpacks the executor and calls the fallback.
    fn backup(&self, slots: &[usize], fallback: &str) -> String {
        let (name, variables) = (self.name, self.signature.function.variables());
        let (mut before, mut after) = (String::new(), String::new());
        for Argument { role, c_type } in &self.signature.arguments {
            if let Role::Accumulator(at) = *role {
                before += &format!("  {}v{at};\n", c_type.trim_end_matches('*'));
                after += &format!("  ex->accumulators[{} - ORC_VAR_A1] = v{at};\n", slots[at]);
            }
        }
        let call = self.signature.call(fallback, |argument| match argument.role {
            Role::Array(at) => format!("({}) ex->arrays[{}]", argument.c_type, slots[at]),
            Role::Stride(at) => format!("ex->params[{}]", slots[at]),
            Role::Accumulator(at) => format!("&v{at}"),
            Role::Parameter(at) => {
                let [low, high] =
                    [0, HIGH_HALF].map(|by| format!("ex->params[{}]", slots[at] + by));
                let whole = format!("(uint32_t) {low} | (uint64_t) {high} << 32");
                match variables[at].kind {
                    Kind::Parameter(ParameterKind::Float) => format!("_ORC_FLOAT ({low})"),
                    Kind::Parameter(ParameterKind::Double) => format!("_ORC_DOUBLE ({whole})"),
                    Kind::Parameter(ParameterKind::Long) => whole,
                    _ => low,
                }
            }
            Role::N => "ex->n".into(),
            Role::M => "ORC_EXECUTOR_M (ex)".into(),
        });
        let body = format!("{before}  (void) ex;\n{call}{after}");
        format!("static void\n_orc_backup_{name} (OrcExecutor *ex)\n{{\n{body}}}\n\n")
    }

    /// A function that compiles on its first call, from any thread, and gives the code.
    fn compiler(&self, bytes: &[u8]) -> String {
        let name = self.name;
        let line = |bytes: &[u8]| {
            bytes.iter().fold(String::from("   "), |line, byte| format!("{line} {byte},")) + "\n"
        };
        let bytes: String = bytes.chunks(16).map(line).collect();
        let backup =
            format!("    orc_program_set_backup_function (program, _orc_backup_{name});\n");
        let backup = if self.has_backup { &backup } else { "" };
        format!(
            "static OrcCode *
_orc_code_{name} (void)
{{
  static const orc_uint8 bytecode[] = {{
{bytes}  }};
  static OrcOnce once = ORC_ONCE_INIT;
  void *code;
  if (!orc_once_enter (&once, &code)) {{
    OrcProgram *program = orc_program_new_from_static_bytecode (bytecode);
{backup}    orc_program_compile (program);
    code = orc_program_take_code (program);
    orc_program_free (program);
    orc_once_leave (&once, code);
  }}
  return (OrcCode *) code;
}}
"
        )
    }

    /// Statements that fill an executor and run the code.
    fn call_of_code(&self, slots: &[usize]) -> String {
        let signature = self.signature;
        let mut lines = vec![
            "OrcExecutor executor, *ex = &executor".to_owned(),
            format!("OrcCode *code = _orc_code_{} ()", self.name),
            "ex->program = NULL".to_owned(),
            "ex->arrays[ORC_VAR_A2] = code".to_owned(),
            format!("ex->n = {}", signature.n()),
        ];
        if signature.function.shape.two_dimensional {
            lines.push(format!("ORC_EXECUTOR_M (ex) = {}", signature.m()));
        }
        let mut after = vec!["code->exec (ex)".to_owned()];
        for argument in &signature.arguments {
            match argument.role {
                Role::Array(at) => {
                    lines.push(format!("ex->arrays[{}] = (void *) v{at}", slots[at]))
                }
                Role::Stride(at) => lines.push(format!("ex->params[{}] = v{at}_stride", slots[at])),
                Role::Parameter(at) => {
                    // liborc reads a high half wherever a parameter meets a 64-bit opcode.
                    let bits = signature.bits(at);
                    let high = match signature.function.variables()[at].passed_size() {
                        8 => format!("(int) ((uint64_t) {bits} >> 32)"),
                        _ => "0".to_owned(),
                    };
                    lines.push(format!("ex->params[{}] = (int) {bits}", slots[at]));
                    lines.push(format!("ex->params[{}] = {high}", slots[at] + HIGH_HALF));
                }
                Role::Accumulator(at) => {
                    after
                        .push(format!("*v{at} = orc_executor_get_accumulator (ex, {})", slots[at]));
                }
                Role::N | Role::M => {}
            }
        }
        lines.iter().chain(&after).map(|line| format!("  {line};\n")).collect()
    }
}
