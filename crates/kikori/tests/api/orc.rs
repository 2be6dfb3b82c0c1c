//! ORC files through the same API as Haskell modules.

use kikori::{Module, Options, Slice, Type};

const TEXT: &str = "
.function halve
.dest 4 d
.source 4 s
.floatparam 4 gain
mulf d, s, gain

.function ramp
.flags 2d
.dest 2 d
.source 2 s
.virtual 2 i index
addw d, s, i
";

fn module() -> Module {
    Module::compile("Test.ORC", TEXT, &Options::default()).unwrap()
}

#[test]
fn a_function_is_one_kernel_that_flushes_denormals() {
    let module = module();
    assert_eq!(module.functions(), ["halve", "ramp"]);
    let explanation = module.explain("halve").unwrap();
    assert!(explanation.is_fused() && explanation.kernels.len() == 1);
    let arguments = [Slice::new(&[3_f32, f32::MIN_POSITIVE]).into(), 0.5_f32.into()];
    let results = module.function("halve").unwrap().call(&arguments).unwrap();
    assert_eq!(results[0].elements::<f32>().unwrap(), [1.5, 0.0]);
}

#[test]
fn open_types_and_rows_come_from_the_caller() {
    let module = module();
    assert_eq!(
        module.signature("halve").unwrap().to_string(),
        "(s: [f32], gain: f32) -> (d: [f32])"
    );
    assert_eq!(module.signature("ramp").unwrap().to_string(), "(s: [number]) -> (d: [number])");
    let ramp = module.function_over_rows("ramp", &[Type::I16], 2).unwrap();
    let results = ramp.call(&[Slice::new(&[-5_i16; 4]).into()]).unwrap();
    assert_eq!(results[0].elements::<i16>().unwrap(), [-5, -4, -5, -4]);
}

#[test]
fn faults_have_a_place_or_a_suggestion() {
    let error =
        Module::compile("a.orc", ".function f\n  addb d", &Options::default()).err().unwrap();
    assert!(error.to_string().contains("a.orc:2:8"), "{error}");
    assert!(module().explain("half").unwrap_err().to_string().contains("halve"));
    assert!(module().run(&[]).unwrap_err().to_string().contains("needs a Haskell module"));
}
