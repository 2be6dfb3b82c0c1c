//! Kernels as ORC text, which must compute the same when it is read back.

use crate::{function, parse};
use kikori_kernel::testing::{Case, Features, Random, Run, Suite};
use kikori_kernel::{
    Address, Array, Binary, Builder, Denormals, Math, Plan, Scalar, Slice, SliceMut, Type, Value,
};
use kikori_orc::{Given, Kind, export};

fn exported(build: impl FnOnce(&mut Builder)) -> Result<String, String> {
    let mut builder = Builder::new("f'");
    build(&mut builder);
    export(&[Plan::elementwise(builder.finish(), Vec::new())])
        .map_err(|refusal| refusal.to_string())
}

/// Runs the text of a kernel with no virtual arrays, unless it is refused.
fn through_text(case: &Case) -> Option<Run> {
    let floats = case.kernel.instructions.iter().any(|made| made.ty.is_float());
    if (floats && case.denormals != Denormals::Flush) || !case.kernel.faults.is_empty() {
        return None;
    }
    let text = export(&[Plan::elementwise(case.kernel.clone(), Vec::new())]).ok()?;
    let function = parse(&text).unwrap().functions.remove(0);
    if function.variables_of(Kind::Source).count() > case.inputs.len() {
        return None;
    }
    let lowered = function.kernel();
    let (outputs, inputs) = (case.outputs.len(), case.inputs.len());
    let parameter = |(given, &ty): (&Given, &Type)| match *given {
        Given::Parameter(at) => {
            Scalar::from_bits(ty, case.parameters[at - outputs - inputs].bits())
        }
        _ => panic!("the suite has no addresses"),
    };
    let parameters: Vec<_> =
        lowered.parameters.iter().zip(&lowered.kernel.parameters).map(parameter).collect();
    let as_bits = |(&at, &ty): (&usize, &Type)| {
        Slice::from_bytes(ty, case.inputs[at - outputs].as_slice().bytes()).unwrap()
    };
    let sources: Vec<_> = lowered.inputs.iter().zip(&lowered.kernel.inputs).map(as_bits).collect();
    let mut dests: Vec<_> =
        lowered.kernel.outputs.iter().map(|&ty| Array::zeroed(ty, case.length).unwrap()).collect();
    let mut slices: Vec<SliceMut> = dests.iter_mut().map(Array::as_mut_slice).collect();
    let sums =
        lowered.kernel.evaluate(case.length, &parameters, &sources, &mut slices, Denormals::Flush);
    let retype = |(bits, ty): (Scalar, Type)| Scalar::from_bits(ty, bits.bits());
    Some(case.run(|_, outputs| {
        for (output, dest) in outputs.iter_mut().zip(&dests) {
            for (at, bits) in dest.as_slice().iter().enumerate() {
                output.set(at, retype((bits, output.ty())));
            }
        }
        Ok(sums?.into_iter().zip(case.kernel.result_types()).map(retype).collect())
    }))
}

#[test]
fn what_is_not_refused_computes_the_same() {
    let none = Features {
        addresses: false,
        gathers: false,
        scans: false,
        folds: false,
        faults: false,
        math: false,
        ..Features::default()
    };
    let suite = Suite { features: none };
    let counts = [suite.primitives(through_text), suite.random_kernels(0..3000, through_text)];
    assert!(counts[0] > 300 && counts[1] > 2000, "{counts:?}");
}

#[test]
fn constants_past_the_eighth_share_slots() {
    for ty in [Type::U8, Type::I16, Type::I32] {
        let mut builder = Builder::new("many");
        let mut value = builder.input(ty);
        for step in 1..7 {
            value = builder.binary_with(Binary::Xor, value, -11 * step);
            value = builder.binary_with(Binary::Add, value, 7 * step);
        }
        builder.output(value);
        let case = Case::new(builder.finish(), 50, Vec::new(), &mut Random::new(1));
        case.check(&through_text(&case).expect("twelve constants fit"));
    }
}

#[test]
fn sources_and_parameters_keep_the_order_of_the_arguments() {
    let lines = ".dest 4 d;.source 2 a;.source 4 b;.param 4 p;.floatparam 4 q;.temp 4 t;.temp 4 u;\
                 mulf t, b, q;convswl u, a;addl t, t, u;subl d, t, p";
    let text = export(&[function(lines).plan(1, |_| None).plan]).unwrap();
    let parts =
        [".source 2 in0", ".source 4 in1", ".param 4 p0", ".floatparam 4 p1", ", in1\nmulf"];
    assert!(parts.iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn strides_become_wider_elements() {
    let text = exported(|builder| {
        let (input, output) = (builder.add_input(Type::U8), builder.add_output(Type::U8));
        for (from, to) in [(3, 0), (4, 1)] {
            let sample = builder.load(input, Address::strided(4, from));
            builder.store(output, Address::strided(2, to), sample);
        }
    });
    let lowered = parse(&text.unwrap()).unwrap().functions[0].kernel();
    let (source, mut dest) = ([0x0403_0201_u32, 5], [0_u16]);
    let mut outputs = [SliceMut::new(&mut dest)];
    lowered
        .kernel
        .evaluate(1, &[], &[Slice::new(&source)], &mut outputs, Denormals::Flush)
        .unwrap();
    assert_eq!(dest, [0x0504]);
}

#[test]
fn a_virtual_array_becomes_a_source_with_its_recipe() {
    let text = exported(|builder| {
        let (sample, index) = (builder.input(Type::F32), builder.index(Type::I64));
        let time = builder.convert(Type::F32, index);
        let wave = builder.math(Math::Sin, time);
        let product = builder.mul(sample, wave);
        builder.output(product);
    });
    let text = text.unwrap();
    for part in
        [".function f_\n", "# Fill in1 from out0", "= sin ", ".source 4 in1 float", "mulf out0"]
    {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }

    let text =
        function(".dest 4 d;.floatparam 4 w;.virtual 4 v cos w 0.5;mulf d, d, v").export().unwrap();
    assert!(
        text.contains("# Fill v[i] with cos(w * i + 0.5)") && text.contains(".source 4 v float")
    );
}

#[test]
fn a_refusal_names_the_operation() {
    let refusal = |build: fn(&mut Builder, Value) -> Value| {
        let refused = exported(|builder| {
            let sample = builder.input(Type::F32);
            let result = build(builder, sample);
            builder.output(result);
        });
        refused.unwrap_err()
    };
    assert_eq!(refusal(|builder, x| builder.math(Math::Tanh, x)), "ORC has no `tanh`");
    assert!(refusal(|builder, x| builder.fma(x, x, x)).contains("`fma`"));
    let long = refusal(|builder, x| (0..100).fold(x, |y, _| builder.mul(y, x)));
    assert!(long.contains("too large"), "{long}");
}
