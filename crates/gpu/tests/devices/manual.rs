//! The tables in the manual. `UPDATE_DOCS=1` rewrites them.

use crate::accuracy::{self, BOUNDS};
use crate::harness::{compile, shared};
use crate::suite::{REDUCTION_ULPS, primitive_ulps};
use kikori_gpu::Api;
use kikori_kernel::*;
use kikori_runtime::Error;

fn of_one(ty: Type, finish: impl FnOnce(&mut Builder, Value)) -> Kernel {
    let mut builder = Builder::new("probe");
    let x = builder.input(ty);
    finish(&mut builder, x);
    builder.finish()
}

fn probes() -> Vec<(&'static str, Kernel)> {
    let arithmetic = |ty| accuracy::kernel(ty, Op::Binary(Binary::Div, Value(0), Value(1)));
    let sine = |ty| accuracy::kernel(ty, Op::Math(Math::Sin, Value(0)));
    let fold = |builder: &mut Builder, x| {
        let (fold, carried) = builder.begin_fold(Quantity::Const(5), &[x]);
        let next = builder.mul(carried[0], x);
        let result = builder.end_fold(fold, &[next])[0];
        builder.output(result);
    };
    let scan = |builder: &mut Builder, x| {
        let initial = builder.add_parameter(Type::F32);
        let (state, before) = builder.begin_state(initial);
        let next = builder.add(before, x);
        builder.end_state(state, next);
        builder.output(next);
    };
    let gather = |builder: &mut Builder, x| {
        let table = builder.add_input(Type::F32);
        let entry = builder.gather(table, x);
        builder.output(entry);
    };
    vec![
        ("8- and 16-bit integers", arithmetic(Type::I16)),
        ("32-bit integers", arithmetic(Type::I32)),
        ("64-bit integers", arithmetic(Type::I64)),
        ("`Float`", arithmetic(Type::F32)),
        ("`Double`", arithmetic(Type::F64)),
        ("elementary functions of `Float`", sine(Type::F32)),
        ("elementary functions of `Double`", sine(Type::F64)),
        (
            "`fmod` of `Float`",
            accuracy::kernel(Type::F32, Op::Math2(Math2::Fmod, Value(0), Value(1))),
        ),
        ("tables", of_one(Type::U8, gather)),
        ("inner loops", of_one(Type::F32, fold)),
        ("reductions", of_one(Type::F32, |builder, x| builder.reduce(Combine::Add, x))),
        ("faults", of_one(Type::Bool, |builder, x| builder.fault(x))),
        ("scans", of_one(Type::F32, scan)),
    ]
}

fn short(number: f64) -> String {
    if (0.01..1e5).contains(&number) { number.to_string() } else { format!("{number:e}") }
}

fn tables() -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let names = Api::ALL.map(|api| format!("`{}`", api.name())).join(" | ");
    let mut text = format!("| Kernels with | {names} |\n|---|---|---|---|\n");
    for (title, kernel) in probes() {
        let cell = |api| match compile(&shared(api), &kernel, Denormals::Keep) {
            Ok(_) => "yes".into(),
            Err(Error::Unsupported { what, .. }) => format!("refused: {what}"),
            Err(error) => panic!("{error}"),
        };
        text += &row([title.into()].into_iter().chain(Api::ALL.map(cell)).collect());
    }
    text += "\n| Most ULP of error in | For magnitudes of | `opencl` | `wgpu`, `gles2` |\n|---|---|---|---|\n";
    let bounds = |title: String, range: String, [opencl, others]: [f64; 2]| {
        row(vec![title, range, opencl.to_string(), others.to_string()])
    };
    text += &bounds(
        "arithmetic, `sqrt`, conversions".into(),
        "any".into(),
        [Api::OpenCl, Api::Wgpu].map(primitive_ulps),
    );
    text +=
        &bounds("sums and products of 7,000 terms".into(), "about 1".into(), [REDUCTION_ULPS; 2]);
    for (names, [least, most], ulps) in BOUNDS {
        text += &bounds(
            format!("`{}`", names.replace(' ', "`, `")),
            format!("{} to {}", short(*least), short(*most)),
            *ulps,
        );
    }
    text
}

#[test]
#[ignore = "needs every software driver"]
fn the_manual_has_the_tables() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/devices.md");
    let page = std::fs::read_to_string(path).unwrap();
    let (start, end) = ("<!-- generated -->\n", "<!-- end -->\n");
    let current = [
        page.split(start).next().unwrap(),
        start,
        &tables(),
        end,
        page.rsplit(end).next().unwrap(),
    ]
    .concat();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, &current).unwrap();
    } else {
        assert_eq!(page, current);
    }
}
