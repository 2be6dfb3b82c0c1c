//! Any text is refused with a message that can be shown, or else becomes valid kernels.
//!
//! `cargo fuzz run --sanitizer none formula`
#![no_main]

use kikori_formula::{Dtype, Error, Formula, Nest, Number, Operand, Order, Step, View};

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Err(error) = compile(text) {
        assert!(!error.to_string().is_empty());
        assert!(!matches!(error, Error::Syntax { offset, .. } if !text.is_char_boundary(offset)));
    }
});

/// The first byte of a name chooses its value.
fn operand(name: &str) -> Operand<'static> {
    let numbers =
        [Number::Integer(-3), Number::Integer(200), Number::Float(0.5), Number::Bool(true)];
    match usize::from(name.as_bytes()[0]) % (Dtype::ALL.len() + numbers.len()) {
        choice if choice < numbers.len() => Operand::Number(numbers[choice]),
        choice => array(Dtype::ALL[choice - numbers.len()]),
    }
}

fn array(dtype: Dtype) -> Operand<'static> {
    Operand::Array(View { dtype, shape: &[40, 3], strides: &[64, 16] })
}

fn compile(text: &str) -> Result<(), Error> {
    let formula = Formula::parse(text)?;
    let mut slots = Vec::from_iter(formula.names().iter().map(|name| operand(name)));
    let is_number = Vec::from_iter(slots.iter().map(|it| matches!(it, Operand::Number(_))));
    for step in formula.steps(&is_number)? {
        let value = match step {
            Step::Number(expression) => {
                Operand::Number(expression.evaluate(|slot| match slots[slot] {
                    Operand::Number(number) => number,
                    Operand::Array(_) => panic!("a step on numbers reads an array"),
                })?)
            }
            Step::Pass(pass) => {
                let operands =
                    Vec::from_iter(pass.expression.inputs.iter().map(|&slot| slots[slot]));
                let nest = Nest::new(&pass, &operands, None, Order::Keep, true)?;
                let lowered = pass.lower(&operands, &nest.form)?.expect("it may accumulate");
                lowered.kernel.verify().unwrap();
                array(lowered.dtype)
            }
        };
        slots.push(value);
    }
    Ok(())
}
