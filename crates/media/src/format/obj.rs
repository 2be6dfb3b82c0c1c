//! Wavefront OBJ. The positions of its vertices are the channels; every other byte is kept.

use super::check_memory;
use crate::{Cause, Content, Description, Encoding, Format, Scale, Warning, input::Samples};
use kikori_kernel::Type;
use std::{
    fs::File,
    io::{Cursor, Read, Write},
    ops::Range,
};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// How far, as a part of a mesh's size, rounding may move a vertex before its shape has changed.
const TOLERANCE: f64 = 1e-3;

type Point = [f64; 3];

/// The text of a mesh, which may be in any encoding that extends ASCII.
#[derive(Debug, Default)]
pub struct Mesh {
    text: Vec<u8>,
    /// Where each vertex's three coordinates are in it.
    positions: Vec<Range<usize>>,
    /// The vertices that its normals are right for, if it has normals.
    lit: Option<Vec<Point>>,
}

pub(crate) fn read(mut file: File) -> Result<(Description, Samples), Cause> {
    check_memory(file.metadata()?.len().saturating_mul(2))?;
    let mut mesh = Mesh::default();
    file.read_to_end(&mut mesh.text)?;
    if mesh.text.contains(&0) {
        return Err(Cause::broken("OBJ", "it is binary, or UTF-16; save it as UTF-8 text"));
    }
    let text = mesh.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&mesh.text);
    let offset = |word: &[u8]| word.as_ptr().addr() - mesh.text.as_ptr().addr();
    let (mut samples, mut has_normals) = (Vec::new(), false);
    for line in text.split(|byte| b"\r\n".contains(byte)) {
        let code = line.split(|&byte| byte == b'#').next().unwrap_or(line);
        let mut words = code.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let keyword = words.next().unwrap_or_default();
        has_normals |= keyword.eq_ignore_ascii_case(b"vn");
        if !keyword.eq_ignore_ascii_case(b"v") {
            continue;
        }
        let wrong = |problem| {
            let before = mesh.text[..offset(line)].iter();
            Cause::Line { line: 1 + before.filter(|&&byte| byte == b'\n').count(), problem }
        };
        let (Some(x), Some(y), Some(z)) = (words.next(), words.next(), words.next()) else {
            return Err(wrong("a vertex needs three coordinates".into()));
        };
        for word in [x, y, z].map(String::from_utf8_lossy) {
            let number: f64 =
                word.parse().map_err(|_| wrong(format!("`{word}` is not a number")))?;
            samples.extend(number.to_le_bytes());
        }
        mesh.positions.push(offset(x)..offset(z) + z.len());
    }
    if mesh.positions.is_empty() {
        return Err(Cause::broken("OBJ", "it has no vertices"));
    }
    mesh.lit = has_normals.then(|| points(&samples, Type::F64).collect());
    let (frames, encoding) = (mesh.positions.len(), Encoding::new(Type::F64, Scale::Plain));
    let description = Description {
        format: Format::Obj,
        channels: 3,
        frames,
        encoding,
        content: Content::Mesh(mesh.into()),
    };
    Ok((description, Samples { bytes: Box::new(Cursor::new(samples)), start: 0 }))
}

impl Mesh {
    /// Writes it with other positions. With no text, it is those alone.
    pub(crate) fn write(
        &self,
        out: &mut impl Write,
        description: &Description,
        samples: &[u8],
    ) -> Result<Option<Warning>, Cause> {
        let (ty, own, given) = (description.encoding.ty, self.positions.len(), description.frames);
        if own != 0 && own != given {
            return Err(Cause::Shape(format!(
                "the mesh's faces use {own} vertices, but the results have {given}"
            )));
        }
        let number = |bytes: &[u8]| match bytes.try_into() {
            Ok(single) => f32::from_ne_bytes(single).to_string(),
            Err(_) => f64::from_ne_bytes(bytes.try_into().unwrap_or_default()).to_string(),
        };
        let mut written = 0;
        for (n, vertex) in samples.chunks_exact(3 * ty.bytes()).enumerate() {
            let position = Vec::from_iter(vertex.chunks_exact(ty.bytes()).map(number)).join(" ");
            match self.positions.get(n) {
                Some(place) => {
                    out.write_all(&self.text[written..place.start])?;
                    out.write_all(position.as_bytes())?;
                    written = place.end;
                }
                None => writeln!(out, "v {position}")?,
            }
        }
        out.write_all(&self.text[written..])?;
        let has_turned = |lit: &Vec<Point>| {
            let pairs = outline(lit.iter().copied()).zip(outline(points(samples, ty)));
            pairs.map(|(old, new)| (old - new).abs()).any(|distance| distance > TOLERANCE)
        };
        Ok(self.lit.as_ref().is_some_and(has_turned).then_some(Warning::StaleNormals))
    }
}

fn points(samples: &[u8], ty: Type) -> impl Iterator<Item = Point> + Clone {
    let number = |bytes: &[u8]| match bytes.try_into() {
        Ok(single) => f32::from_le_bytes(single).into(),
        Err(_) => f64::from_le_bytes(bytes.try_into().unwrap_or_default()),
    };
    let size = ty.bytes();
    samples.chunks_exact(3 * size).map(move |it| [0, 1, 2].map(|n| number(&it[n * size..][..size])))
}

/// The coordinates without the mesh's place and size, neither of which bears on its normals.
fn outline(points: impl Iterator<Item = Point> + Clone) -> impl Iterator<Item = f64> {
    let origin = points.clone().next().unwrap_or_default();
    let offsets = points.flat_map(move |point| [0, 1, 2].map(|n| point[n] - origin[n]));
    let size = offsets.clone().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
    offsets.map(move |offset| offset / size)
}
