//! The kernels that take stored samples to a function's numbers, and back.

use crate::{Cause, Encoding, Scale};
use kikori_kernel::{
    Address, Array, Binary, Builder, Combine, Compare, Kernel, Scalar, Slice, SliceMut, Type,
    Unary, Value,
    plan::{Failure, Plan},
};
use kikori_runtime::{Argument, Executable, Options, Workspace};

/// The stored value of silence or black, and the distance from there to full scale.
fn zero_and_unit(encoding: Encoding) -> (i128, i128) {
    match encoding.scale {
        Scale::Sound => (if encoding.ty == Type::U8 { 128 } else { 0 }, 1 << (encoding.bits - 1)),
        _ => (0, (1 << encoding.bits) - 1),
    }
}

/// A kernel as a plan that takes the number of elements, that of each output, and its inputs.
fn compile(kernel: Kernel) -> Result<Workspace, Cause> {
    let failures = kernel.faults.iter().map(|_| Failure::new("out of range")).collect();
    let plan = Plan::of_kernel(kernel, failures);
    Ok(Executable::new(plan.into(), &Options::default())?.workspace())
}

/// Takes one channel out of interleaved samples, as numbers of one type.
pub struct Decoder {
    workspace: Workspace,
    channel: usize,
    channels: usize,
    decoded: Array,
}

impl Decoder {
    /// For blocks of up to `capacity` frames.
    pub fn new(
        encoding: Encoding,
        channel: usize,
        channels: usize,
        wanted: Type,
        capacity: usize,
    ) -> Result<Self, Cause> {
        let mut b = Builder::new("decode");
        let input = b.add_input(encoding.ty);
        let stored = b.load(
            input,
            Address { stride: channels as i64, offset: channel as i64, ..Address::ELEMENT },
        );
        let (zero, _) = zero_and_unit(encoding);
        let number = match encoding.scale {
            _ if wanted.is_float() && encoding.is_scaled() => {
                fraction(&mut b, encoding, wanted, stored)
            }
            _ if wanted.is_float() => b.convert(wanted, stored),
            Scale::Plain => exactly(&mut b, wanted, stored),
            _ if encoding.ty.is_float()
                || wanted.bytes() < encoding.bytes()
                || wanted == Type::Bool =>
            {
                return Err(Cause::Narrowing { stored: encoding.to_string(), wanted });
            }
            _ => {
                let number = b.convert(wanted, stored);
                b.binary_with(Binary::Sub, number, if wanted.is_signed() { zero } else { 0 })
            }
        };
        b.output(number);
        Ok(Self {
            workspace: compile(b.finish())?,
            channel,
            channels,
            decoded: Array::zeroed(wanted, capacity)?,
        })
    }

    /// `first` is the position of these frames in the file, for messages.
    pub fn decode(&mut self, frames: Slice, first: usize) -> Result<Slice<'_>, Cause> {
        let (count, wanted) = (frames.len() / self.channels, self.decoded.ty());
        let length = Argument::from(count as i64);
        let arguments = [length, length, frames.into()];
        match self.workspace.call(&arguments, &mut [self.decoded.as_mut_slice().slice(0..count)]) {
            Ok(_) => Ok(self.decoded.as_slice().slice(0..count)),
            Err(kikori_runtime::Error::Failed { index: Some(index), .. }) => {
                let value = frames
                    .get(index as usize * self.channels + self.channel)
                    .map_or(String::new(), |it| it.to_string());
                Err(Cause::Element { index: first as u64 + index, value, wanted })
            }
            Err(error) => Err(error.into()),
        }
    }
}

/// A stored integer as a part of the full scale.
fn fraction(b: &mut Builder, encoding: Encoding, ty: Type, stored: Value) -> Value {
    let (zero, unit) = zero_and_unit(encoding);
    let (number, zero) = (b.convert(ty, stored), b.float(ty, zero as f64));
    let (centred, unit) = (b.binary(Binary::Sub, number, zero), b.float(ty, unit as f64));
    b.binary(Binary::Div, centred, unit)
}

/// The same number as an integer or a `Bool`, with a fault where there is none.
fn exactly(b: &mut Builder, wanted: Type, stored: Value) -> Value {
    let (ty, number) = (b.ty(stored), b.convert(wanted, stored));
    let back = b.convert(ty, number);
    let changed = b.compare(Compare::Ne, back, stored);
    b.fault(changed);
    if ty.is_integer() && wanted.is_integer() {
        let clamped = b.saturate(wanted, stored);
        let wrapped = b.compare(Compare::Ne, clamped, number);
        b.fault(wrapped);
    }
    number
}

/// How many samples were outside an encoding's range, and how many were NaN.
#[derive(Default)]
pub struct Misfits {
    pub clipped: u64,
    pub not_numbers: u64,
}

/// Interleaves channels as stored samples, rounding and saturating.
pub struct Encoder {
    workspace: Workspace,
}

impl Encoder {
    /// Integers are samples of `integer_bits`, and are rescaled if the encoding has another depth.
    pub fn new(encoding: Encoding, channels: &[Type], integer_bits: u32) -> Result<Self, Cause> {
        let mut b = Builder::new("encode");
        let output = b.add_output(encoding.ty);
        let [mut clipped, mut not_numbers] = [b.integer(Type::I32, 0); 2];
        for (channel, &ty) in channels.iter().enumerate() {
            let mut number = b.input(ty);
            if ty.is_float() {
                let is_nan = b.compare(Compare::Ne, number, number);
                not_numbers = tally(&mut b, not_numbers, is_nan);
                if encoding.is_scaled() {
                    let nothing = b.float(ty, 0.0);
                    number = b.select(is_nan, nothing, number);
                }
            }
            if ty.is_integer()
                && encoding.scale != Scale::Plain
                && (encoding.ty.is_float() || encoding.bits != integer_bits)
            {
                number = fraction(
                    &mut b,
                    Encoding { ty, bits: integer_bits, ..encoding },
                    Type::F64,
                    number,
                );
            }
            let stored = if encoding.is_scaled() {
                let (stored, outside) = quantise(&mut b, encoding, number);
                clipped = tally(&mut b, clipped, outside);
                stored
            } else {
                b.convert(encoding.ty, number)
            };
            let address = Address {
                stride: channels.len() as i64,
                offset: channel as i64,
                ..Address::ELEMENT
            };
            b.store(output, address, stored);
        }
        b.reduce(Combine::Add, clipped);
        b.reduce(Combine::Add, not_numbers);
        Ok(Self { workspace: compile(b.finish())? })
    }

    /// Fills `frames`, and adds to `misfits`.
    pub fn encode(
        &mut self,
        channels: &[Slice],
        frames: SliceMut,
        misfits: &mut Misfits,
    ) -> Result<(), Cause> {
        let lengths = [channels[0].len(), frames.len()].map(|it| Argument::from(it as i64));
        let arguments: Vec<_> =
            lengths.into_iter().chain(channels.iter().map(|&it| it.into())).collect();
        let counts = self.workspace.call(&arguments, &mut [frames])?;
        misfits.clipped += counts[0].bits();
        misfits.not_numbers += counts[1].bits();
        Ok(())
    }
}

/// One more than `count` where a condition holds.
fn tally(b: &mut Builder, count: Value, condition: Value) -> Value {
    let step = b.convert(Type::I32, condition);
    b.binary(Binary::Add, count, step)
}

/// A number as a stored integer, and whether it had to be clipped.
fn quantise(b: &mut Builder, encoding: Encoding, number: Value) -> (Value, Value) {
    let (ty, (zero, unit)) = (b.ty(number), zero_and_unit(encoding));
    let (least, greatest) =
        if encoding.scale == Scale::Sound { (-unit, unit - 1) } else { (0, unit) };
    // Singles hold every level up to 24 bits, and scale exactly by a power of two.
    let exact = if ty == Type::F32 && encoding.bits <= 24 && encoding.scale == Scale::Sound {
        ty
    } else {
        Type::F64
    };
    let level = match ty {
        Type::F32 | Type::F64 => {
            let (number, unit) = (b.convert(exact, number), b.float(exact, unit as f64));
            let scaled = b.binary(Binary::Mul, number, unit);
            b.unary(Unary::Round, scaled)
        }
        Type::Bool => {
            let (full, nothing) = (b.integer(Type::I32, greatest), b.integer(Type::I32, 0));
            b.select(number, full, nothing)
        }
        // The same bits, as fixed-point code and ORC expect.
        _ if ty.bytes() == encoding.bytes() && (zero == 0 || !ty.is_signed()) => {
            return (b.convert(encoding.ty, number), b.constant(false));
        }
        _ => b.saturate(Type::I64, number),
    };
    let ty = b.ty(level);
    let [least, greatest] = [least, greatest].map(|it| b.constant(Scalar::from_i128(ty, it)));
    let raised = b.binary(Binary::Max, least, level);
    let clamped = b.binary(Binary::Min, greatest, raised);
    let outside = b.compare(Compare::Ne, clamped, level);
    let whole = b.convert(Type::I32, clamped);
    let stored = b.binary_with(Binary::Add, whole, zero);
    (b.convert(encoding.ty, stored), outside)
}
