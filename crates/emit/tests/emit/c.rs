//! The C that is emitted, compiled and held to the reference evaluator.
#![allow(unsafe_code)]

use crate::plans::{AWKWARD, assorted, look_up};
use kikori_emit::{Target, c, emit};
use kikori_kernel::testing::{Case, Features, Random, Run, Suite};
use kikori_kernel::*;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Any warning is an error, and any undefined behaviour a trap.
fn compile(folder: &Path, source: &str, flags: &[&str]) -> PathBuf {
    let (input, output) = (folder.join("emitted.c"), folder.join("emitted"));
    std::fs::write(&input, source).unwrap();
    let strict = [
        "-std=c99",
        "-pedantic",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsanitize=undefined,float-cast-overflow",
        "-fsanitize-undefined-trap-on-error",
    ];
    let compiler = std::env::var("CC").unwrap_or_else(|_| "cc".into());
    let run = Command::new(compiler)
        .args(strict)
        .args(flags)
        .arg(input)
        .arg("-o")
        .arg(&output)
        .arg("-lm")
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    output
}

/// A kernel's function, and `call{number}`, which takes a pointer to each argument.
fn callable(number: usize, case: &Case) -> String {
    let source = c::function(&format!("kernel{number}"), &case.kernel, case.denormals).unwrap();
    let declarations = source[source.find('(').unwrap() + 1..source.find(')').unwrap()].split(", ");
    let argument = |(k, declaration): (usize, &str)| match declaration.split_once(' ') {
        Some((ty, _)) if !declaration.contains('*') => format!("*({ty} *)a[{k}]"),
        _ => format!("a[{k}]"),
    };
    let arguments: Vec<_> = declarations.enumerate().map(argument).collect();
    format!(
        "{source}int call{number}(void **a) {{ return kernel{number}({}); }}\n",
        arguments.join(", ")
    )
}

/// Compiles all cases in one file, and runs each.
fn run_all(cases: &[Case]) -> Vec<Run> {
    let folder = tempfile::tempdir().unwrap();
    let same = |a: &Case, b: &Case| (&a.kernel, a.denormals) == (&b.kernel, b.denormals);
    let groups: Vec<_> = cases.chunk_by(same).enumerate().collect();
    let functions: String =
        groups.iter().map(|(number, cases)| callable(*number, &cases[0])).collect();
    let path = compile(folder.path(), &(c::PRELUDE.to_owned() + &functions), &["-shared", "-fPIC"]);
    // SAFETY: the library has no initialisers.
    let library = unsafe { libloading::Library::new(path) }.unwrap();
    let run = |number, case: &Case| {
        case.run(|inputs, outputs| {
            let (count, lengths) = (
                case.length as u64,
                inputs.iter().map(|input| input.len() as u64).collect::<Vec<_>>(),
            );
            let parameters: Vec<_> = case.parameters.iter().map(|scalar| scalar.bits()).collect();
            let mut results = vec![0_u64; case.kernel.result_types().count()];
            let mut arguments: Vec<*const u8> = [&count]
                .into_iter()
                .chain(&parameters)
                .map(|word| std::ptr::from_ref(word).cast())
                .collect();
            for (k, input) in inputs.iter().enumerate() {
                arguments.push(input.as_ptr());
                arguments.extend(
                    case.kernel
                        .gathers(InputId(k as u32))
                        .then(|| std::ptr::from_ref(&lengths[k]).cast()),
                );
            }
            arguments.extend(outputs.iter_mut().map(|output| output.as_mut_ptr().cast_const()));
            arguments.extend(
                results.iter_mut().map(|word| std::ptr::from_mut(word).cast_const().cast()),
            );
            // SAFETY: these are the function's type and arguments, and a case is within its arrays.
            let code = unsafe {
                library
                    .get::<unsafe extern "C" fn(*const *const u8) -> i32>(
                        format!("call{number}").as_bytes(),
                    )
                    .unwrap()(arguments.as_ptr())
            };
            match (code, Run::of(&case.kernel, case).results) {
                (0, _) => Ok(case
                    .kernel
                    .result_types()
                    .zip(results)
                    .map(|(ty, bits)| Scalar::from_bits(ty, bits))
                    .collect()),
                // C does not tell the element.
                (_, Err(CallError::Fault { index, .. })) => {
                    Err(CallError::Fault { index, fault: code as usize - 1 })
                }
                _ => panic!("a fault that is not there"),
            }
        })
    };
    groups
        .iter()
        .flat_map(|&(number, cases)| cases.iter().map(move |case| (number, case)))
        .map(|(number, case)| run(number, case))
        .collect()
}

fn passes(test: impl Fn(&Suite, &mut dyn FnMut(&Case) -> Option<Run>) -> usize) {
    let mut cases = Vec::new();
    test(&Suite { features: Features { math: false, ..Features::default() } }, &mut |case| {
        cases.push(case.clone());
        None
    });
    cases.iter().zip(run_all(&cases)).for_each(|(case, run)| case.check(&run));
}

#[test]
fn primitives() {
    passes(|suite, back_end| suite.primitives(back_end));
}

#[test]
fn reductions() {
    passes(|suite, back_end| suite.reductions(back_end));
}

#[test]
fn random_kernels() {
    passes(|suite, back_end| suite.random_kernels(0..200, back_end));
}

#[test]
fn elementary_functions_are_the_platform_s() {
    let (a, b) = (Value(0), Value(1));
    let ops = Math::ALL
        .iter()
        .map(|&f| Op::Math(f, a))
        .chain(Math2::ALL.iter().map(|&f| Op::Math2(f, a, b)));
    let ops: Vec<_> = ops.flat_map(|op| [(Type::F32, op), (Type::F64, op)]).collect();
    let case = |&(ty, op): &(Type, Op)| {
        let mut builder = Builder::new("math");
        assert_eq!([builder.input(ty), builder.input(ty)], [a, b]);
        let result = builder.op(ty, op);
        builder.output(result);
        Case::new(builder.finish(), 100, Vec::new(), &mut Random::new(1))
    };
    let cases: Vec<_> = ops.iter().map(case).collect();
    for (((ty, op), case), run) in ops.iter().zip(&cases).zip(run_all(&cases)) {
        for (at, found) in run.outputs[0].as_slice().iter().enumerate() {
            assert!(
                found.agrees_with(
                    op.evaluate(*ty, |value| case.inputs[value.index()]
                        .as_slice()
                        .get(at)
                        .unwrap())
                ),
                "{op}"
            );
        }
    }
}

#[test]
fn a_whole_plan_runs_and_keeps_names_as_text() {
    let (folder, plan) =
        (tempfile::tempdir().unwrap(), Plan { name: "look up".into(), ..look_up() });
    let main = r#"
        #include <stdio.h>
        int main(void) {
            uint8_t keys[] = { 1, 0, 1, 0, 3 };
            float shares[5], first;
            int64_t needs;
            if (kikori_look_up_counts(keys, 4, &needs) || kikori_look_up(keys, 4, shares, &first)) return 1;
            printf("%d %g %g %g|", (int)needs, shares[2], shares[3], first);
            printf("%s|", kikori_look_up_counts(keys, 0, &needs));
            printf("%s", kikori_look_up(keys, 5, shares, &first));
            return 0;
        }
"#;
    let program = compile(
        folder.path(),
        &(emit(&plan, Target::C, Denormals::Keep).unwrap() + main),
        &["-O2"],
    );
    let printed = String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap();
    assert_eq!(printed, format!("4 0.375 0.125 0.375|empty|{AWKWARD}"));
}

#[test]
fn any_plan_compiles_without_warnings() {
    let sources: String = assorted(&Features::default(), 30)
        .map(|plan| emit(&plan, Target::C, Denormals::Keep).unwrap())
        .collect();
    compile(tempfile::tempdir().unwrap().path(), &sources, &["-shared", "-fPIC"]);
}
