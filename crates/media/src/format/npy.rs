//! NumPy's `.npy`: an array of any shape, in C's order.

use super::{array, check_memory};
use crate::{Cause, Content, Description, Encoding, Format, Scale, input::Samples};
use kikori_kernel::Type;
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use std::{
    fs::File,
    io::{BufReader, Cursor, Read, Seek},
};

/// NumPy's own limit on a header, which keeps a wrong length from being allocated.
const LONGEST_HEADER: u32 = 10_000;

fn broken(problem: impl ToString) -> Cause {
    Cause::broken(".npy", problem)
}

fn unsupported(elements: &str) -> Cause {
    let readable = "bool, integers, float32 or float64";
    Cause::unsupported(".npy", format!("its elements are {elements}, not {readable}"))
}

pub fn read(file: File) -> Result<(Description, Samples), Cause> {
    let size = file.metadata()?.len();
    let mut reader = BufReader::new(file);
    let mut start = Vec::new();
    reader.by_ref().take(u64::from(LONGEST_HEADER) + 12).read_to_end(&mut start)?;
    let length = match start[6..] {
        [1, _, a, b, ..] => u32::from_le_bytes([a, b, 0, 0]),
        [_, _, a, b, c, d, ..] => u32::from_le_bytes([a, b, c, d]),
        _ => return Err(broken("it ends inside its header")),
    };
    // A plain array's header has two brackets; parsing takes exponential time in their depth.
    let brackets =
        start.iter().take(length as usize + 10).skip(10).filter(|it| b"([{".contains(it)).count();
    if brackets > 4 {
        return Err(unsupported("records"));
    }
    if length > LONGEST_HEADER {
        return Err(broken("its header is too long"));
    }
    reader.rewind()?;
    let header = NpyHeader::from_reader(&mut reader).map_err(broken)?;
    let dtype = header.dtype();
    let DType::Plain(element) = &dtype else { return Err(unsupported("records")) };
    let ty = match (element.type_char(), element.size_field()) {
        (TypeChar::Bool, 1) => Some(Type::U8),
        (TypeChar::Float, 4) => Some(Type::F32),
        (TypeChar::Float, 8) => Some(Type::F64),
        (kind @ (TypeChar::Int | TypeChar::Uint), bytes) => {
            Type::integer(kind == TypeChar::Int, bytes as usize)
        }
        _ => None,
    };
    let ty = ty.ok_or_else(|| {
        unsupported(&match (element.type_char(), element.size_field()) {
            (TypeChar::Float, bytes) => format!("float{}", 8 * bytes),
            (TypeChar::Complex, bytes) => format!("complex{}", 8 * bytes),
            _ => dtype.descr(),
        })
    })?;
    let encoding = Encoding {
        big_endian: element.endianness() == Endianness::Big,
        ..Encoding::new(ty, Scale::Plain)
    };

    let (shape, start) = (header.shape().to_vec(), reader.stream_position()?);
    let promised =
        shape.iter().fold(ty.bytes() as u128, |bytes, &side| bytes.saturating_mul(side.into()));
    if promised > u128::from(size - start) {
        return Err(Cause::Truncated { promised, found: size - start });
    }
    if header.order() == Order::C || shape.len() < 2 || promised == 0 {
        return Ok(array(Format::Npy, shape, encoding, reader.into_inner(), start));
    }
    check_memory(2 * promised as u64)?;
    let mut stored = vec![0; promised as usize];
    reader.read_exact(&mut stored)?;
    let reordered = in_c_order(&stored, &shape, ty.bytes());
    Ok(array(Format::Npy, shape, encoding, Cursor::new(reordered), 0))
}

fn in_c_order(fortran: &[u8], shape: &[u64], size: usize) -> Vec<u8> {
    let mut reordered = vec![0; fortran.len()];
    for (position, element) in fortran.chunks_exact(size).enumerate() {
        let digit =
            |(rest, place): (u64, u64), &side: &u64| (rest / side, place * side + rest % side);
        let (_, place) = shape.iter().fold((position as u64, 0), digit);
        reordered[place as usize * size..][..size].copy_from_slice(element);
    }
    reordered
}

/// It keeps the described shape if that has as many elements, and is as long either way.
pub fn header(description: &Description) -> Vec<u8> {
    let Content::Array { shape } = &description.content else { return Vec::new() };
    let (ty, frames) = (description.encoding.ty, description.frames as u64);
    let kind = match ty {
        Type::Bool => 'b',
        _ if ty.is_float() => 'f',
        _ if ty.is_signed() => 'i',
        _ => 'u',
    };
    let text = |shape: &[u64]| {
        let sides: String = shape.iter().map(|side| format!("{side}, ")).collect();
        let order = if ty.bytes() == 1 { '|' } else { '<' };
        format!(
            "{{'descr': '{order}{kind}{}', 'fortran_order': False, 'shape': ({sides}), }}",
            ty.bytes()
        )
    };
    let channels = description.channels as u64;
    let flat = |frames| text(&[frames, channels][..if channels > 1 { 2 } else { 1 }]);
    let room = (text(shape).len().max(flat(u64::MAX).len()) + 11).next_multiple_of(64) - 10;
    let elements = shape.iter().try_fold(1, |count: u64, &side| count.checked_mul(side));
    let text = if elements == Some(frames * channels) { text(shape) } else { flat(frames) };
    let text = format!("{text:width$}\n", width = room - 1);
    [b"\x93NUMPY\x01\x00", &(room as u16).to_le_bytes()[..], text.as_bytes()].concat()
}
