//! A function as plain C, for backups and for builds with `DISABLE_ORC`.

use super::signature::{Role, Signature};
use super::{Error, PlainC};
use crate::{Given, Lowered};
use kikori_kernel::InputId;

/// Defines the kernel, and a function with this name and signature that runs it on each row.
pub(super) fn definition(
    name: &str,
    signature: &Signature,
    plain: &PlainC,
) -> Result<String, Error> {
    let function = signature.function;
    let Lowered { kernel, lanes, parameters, inputs, outputs, accumulators } = function.kernel();
    let row_name = format!("_orc_row_{}", function.name);
    let row_function = (plain.function)(&row_name, &kernel)
        .map_err(|cause| Error::Plain { function: function.name.clone(), cause })?;

    let mut values = vec![format!("(int64_t) {} * {lanes}", signature.n())];
    values.extend(parameters.into_iter().map(|given| match given {
        Given::Parameter(at) => signature.bits(at),
        Given::Offset(at) => format!("(int32_t) {}", signature.bits(at)),
        Given::RowLength | Given::Pitch(_) => unreachable!("only plans have these"),
    }));
    let row = |at: usize, qualifier: &str, bits: u32| {
        let mut address = format!("({qualifier}char *) v{at}");
        if function.shape.two_dimensional {
            address += &format!(" + (ptrdiff_t) row * v{at}_stride");
        }
        format!("({qualifier}uint{bits}_t *) ({qualifier}void *) ({address})")
    };
    for (input, (&at, ty)) in (0..).zip(inputs.iter().zip(&kernel.inputs)) {
        values.push(row(at, "const ", ty.bits()));
        values.extend(kernel.gathers(InputId(input)).then(|| "INT32_MAX".to_owned()));
    }
    values.extend(outputs.iter().zip(&kernel.outputs).map(|(&at, ty)| row(at, "", ty.bits())));

    let (mut before, mut each_row, mut after) = (String::new(), String::new(), String::new());
    for at in accumulators {
        let bits = 8 * function.variables()[at].size;
        before += &format!("  uint{bits}_t sum{at} = 0, share{at};\n");
        values.push(format!("&share{at}"));
        each_row += &format!("    sum{at} += share{at};\n");
        after += &format!("  *v{at} = sum{at};\n");
    }
    let uses = signature.arguments.iter().map(|unused| format!(" (void) {};", unused.role.name()));
    let (uses, values) = (uses.collect::<String>(), values.join(", "));
    let (list, m) = (signature.list(Role::name), signature.m());
    Ok(format!(
        "{row_function}
static void
{name} {list}
{{
{before}  int row;
 {uses}
  for (row = 0; row < {m}; row++) {{
    {row_name} ({values});
{each_row}  }}
{after}}}

"
    ))
}
