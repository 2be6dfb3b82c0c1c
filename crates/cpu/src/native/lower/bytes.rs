//! Values that only move bytes.
//!
//! Truncations, zero extensions, bitcasts, shifts by whole bytes, masks of whole bytes and merges
//! are traced to the values, or the memory, that their bytes come from. A run of them is then one
//! shuffle, together with the strided load before it and the strided store after it.

use super::values::Parts;
use super::{Job, Lowering};
use crate::native::isa::{Selection, Shuffle};
use crate::native::machine::instruction::Register;
use kikori_kernel::{Binary, Node, Op, Type, Value};
use smallvec::SmallVec;

/// Where a byte of a lane comes from: a byte of the same element's lane of a value, or `None` for 0.
pub type Origin = Option<(Value, u8)>;

/// The origins of a lane's bytes. Those past its size are `None`.
pub type View = [Origin; 8];

fn own(value: Value, size: usize) -> View {
    std::array::from_fn(|byte| (byte < size).then_some((value, byte as u8)))
}

/// The view of each value. A byte that must be computed is the value's own.
pub fn views(job: Job, scalar: &[bool]) -> Vec<View> {
    let kernel = job.kernel;
    let mut views: Vec<View> = Vec::with_capacity(kernel.instructions.len());
    for value in kernel.values() {
        // A scalar is computed in another place than what is made of it.
        let of = |operand: Value| match scalar[value.index()] || scalar[operand.index()] {
            true => own(operand, kernel.ty(operand).bytes()),
            false => views[operand.index()],
        };
        let opaque = |operand: Value| own(operand, kernel.ty(operand).bytes());
        let mut view = trace(job, value, of);
        // Part of a value that must be computed anyway is taken from it alone.
        let mut mixes = false;
        kernel.for_each_operand(value, |operand| {
            mixes |= view.iter().flatten().any(|&(from, _)| from == operand)
        });
        if mixes {
            let is_computed =
                |operand: Value| of(operand).iter().flatten().any(|&(from, _)| from == operand);
            view =
                trace(
                    job,
                    value,
                    |operand| if is_computed(operand) { opaque(operand) } else { of(operand) },
                );
        }
        views.push(view);
    }
    views
}

fn trace(job: Job, value: Value, of: impl Fn(Value) -> View) -> View {
    let (kernel, ty) = (job.kernel, job.kernel.ty(value));
    let itself = own(value, ty.bytes());
    let each = |origin: &dyn Fn(usize) -> Origin| {
        std::array::from_fn(|byte| itself[byte].and_then(|_| origin(byte)))
    };
    let above =
        |operand: Value, byte: usize| if job.bounds(operand).0 < 0 { itself[byte] } else { None };
    match *kernel.node(value) {
        Node::Op(Op::Bitcast(a)) => of(a),
        _ if !ty.is_integer() => itself,
        Node::Op(Op::Convert(a)) if kernel.ty(a).is_integer() => {
            let (from, size) = (of(a), kernel.ty(a).bytes());
            each(&|byte| if byte < size { from[byte] } else { above(a, byte) })
        }
        Node::Op(Op::Binary(op, a, b)) => match (op, job.constant(b)) {
            (Binary::Shl | Binary::Shr, Some(count @ ..64)) if count % 8 == 0 => {
                let (from, distance) = (of(a), count as usize / 8);
                match op {
                    Binary::Shl => each(&|byte| from[byte.checked_sub(distance)?]),
                    _ => each(&|byte| {
                        if byte + distance < ty.bytes() {
                            from[byte + distance]
                        } else {
                            above(a, byte)
                        }
                    }),
                }
            }
            (Binary::And, Some(mask)) => {
                let from = of(a);
                each(&|byte| match mask.to_le_bytes()[byte] {
                    0 => None,
                    0xff => from[byte],
                    _ => itself[byte],
                })
            }
            (Binary::Or | Binary::Xor | Binary::Add, None) => {
                let [left, right] = [a, b].map(|operand| {
                    let (view, (least, greatest)) = (of(operand), job.bounds(operand));
                    each(&|byte| view[byte].filter(|_| least < 0 || greatest >> (8 * byte) != 0))
                });
                let disjoint =
                    left.iter().zip(&right).all(|(left, right)| left.is_none() || right.is_none());
                if disjoint { each(&|byte| left[byte].or(right[byte])) } else { itself }
            }
            _ => itself,
        },
        _ => itself,
    }
}

/// The registers in which the lanes of a value, or of a load's window, lie.
pub struct Source {
    pub registers: SmallVec<[Register; 8]>,
    /// The position of lane 0's first byte.
    pub first: usize,
    /// The bytes from each lane to the next; 0 for a uniform value.
    pub stride: isize,
}

/// A [`View`] whose values have been computed.
pub struct Resolved {
    sources: SmallVec<[(Value, Source); 2]>,
    /// For each byte, the position of its source, and its own in that source's lane.
    origins: [Option<(u8, u8)>; 8],
}

impl Resolved {
    /// The bytes of a value that is in its own registers.
    pub fn of(value: Value, parts: Parts) -> Self {
        let origins = std::array::from_fn(|byte| Some((0, byte as u8)));
        Self { sources: smallvec::smallvec![(value, Source::of(parts))], origins }
    }

    /// Puts the first `size` bytes of a lane at a position of a shuffle.
    #[inline]
    pub fn place(&self, shuffle: &mut Shuffle, position: usize, lane: usize, size: usize) {
        let width = shuffle.picks().len();
        for (position, origin) in (position..).zip(&self.origins[..size]) {
            let Some((source, byte)) = *origin else {
                shuffle.clear(position);
                continue;
            };
            let Source { registers, first, stride } = &self.sources[usize::from(source)].1;
            // Any lane of a uniform value will do, and a near one is cheapest.
            let start = if *stride == 0 {
                position & !15
            } else {
                first.wrapping_add_signed(lane as isize * stride)
            };
            let at = start + usize::from(byte);
            shuffle.take(position, registers[at >> width.ilog2()], at & (width - 1));
        }
    }
}

impl Source {
    fn of(parts: Parts) -> Self {
        Self {
            registers: parts.registers,
            first: 0,
            stride: if parts.uniform { 0 } else { parts.size as isize },
        }
    }
}

impl Lowering<'_> {
    /// Whether every byte of an operation's result comes from elsewhere.
    pub(super) fn is_view(&self, value: Value) -> bool {
        self.views[value.index()].iter().flatten().all(|&(from, _)| from != value)
    }

    /// The view by which other values see this one.
    pub(super) fn view_of(&self, value: Value) -> View {
        let traced = self.is_view(value) && !self.scalar[value.index()] && !self.step.scalar;
        if traced { self.views[value.index()] } else { own(value, self.kernel.ty(value).bytes()) }
    }

    /// The value, if any, whose whole lanes are the low bytes of a view and are followed by zeros.
    pub(super) fn extended(&self, view: &View) -> Option<Value> {
        view[0]
            .map(|(first, _)| first)
            .filter(|&first| *view == own(first, self.kernel.ty(first).bytes()))
    }

    /// The value whose registers a view of `size` bytes is, if they need no shuffle.
    pub(super) fn unmoved(&self, view: &View, size: usize) -> Option<Value> {
        self.extended(view)
            .filter(|&first| self.kernel.ty(first).bytes() == size && !self.is_strided(first))
    }

    pub(super) fn resolve(&mut self, view: &View) -> Resolved {
        let mut sources = SmallVec::<[(Value, Source); 2]>::new();
        let origins = view.map(|origin| {
            let (value, byte) = origin?;
            let position =
                sources.iter().position(|(known, _)| *known == value).unwrap_or_else(|| {
                    sources.push((
                        value,
                        self.window_source(value).unwrap_or_else(|| Source::of(self.get(value))),
                    ));
                    sources.len() - 1
                });
            Some((position as u8, byte))
        });
        Resolved { sources, origins }
    }

    /// Computes a load, or an operation that only moves bytes.
    pub(super) fn view(&mut self, value: Value) -> Parts {
        let ty = self.kernel.ty(value);
        match *self.kernel.node(value) {
            Node::Load(..) if !self.is_strided(value) => return self.load(value),
            // One shift or mask is cheaper than a shuffle.
            Node::Op(op @ Op::Binary(Binary::Shl | Binary::Shr | Binary::And, a, _))
                if self.unmoved(&self.view_of(a), ty.bytes()).is_some() =>
            {
                return self.operate(ty, op);
            }
            _ => {}
        }
        let view = self.views[value.index()];
        self.materialise(&view, ty.bytes())
    }

    /// The registers of the first `size` bytes of a view.
    pub(super) fn materialise(&mut self, view: &View, size: usize) -> Parts {
        let view = &std::array::from_fn(|byte| view[byte].filter(|_| byte < size));
        if let Some(value) = self.unmoved(view, size) {
            return self.get(value);
        }
        if let Some(narrow) = self.extended(view).filter(|&narrow| self.is_contiguous(narrow)) {
            let wide = Type::integer(false, size).expect("lanes have the sizes of integers");
            return self.widen(wide, self.kernel.ty(narrow).unsigned(), narrow);
        }
        let (resolved, width, lanes) = (self.resolve(view), self.code.width, self.step.lanes);
        let uniform = resolved.sources.iter().all(|(_, source)| source.stride == 0);
        self.build(size, uniform, |this, part| {
            let mut shuffle = Shuffle::new(width);
            for (position, lane) in (0..width).step_by(size).zip(part * width / size..) {
                if lane < lanes || uniform {
                    resolved.place(&mut shuffle, position, lane, size);
                }
            }
            this.code.sharing(|code| code.shuffle(&shuffle))
        })
    }

    /// Converts a value, which has or may be read as the type `from`, to a larger type.
    pub(super) fn widen(&mut self, to: Type, from: Type, value: Value) -> Parts {
        let bytes = self.code.width * from.bytes() / to.bytes();
        let load = self
            .unmoved(&self.view_of(value), from.bytes())
            .filter(|&load| self.is_contiguous(load));
        let Some(load) = load else {
            let narrow = self.get(value);
            return self.widen_parts(to, from, &narrow);
        };
        self.build(to.bytes(), false, |this, part| {
            let low =
                this.load_bytes(load, part * bytes, bytes.min(this.step.lanes * from.bytes()));
            this.code.widen(to, from, low)
        })
    }

    pub(super) fn widen_parts(&mut self, to: Type, from: Type, narrow: &Parts) -> Parts {
        let (ratio, width) = (to.bytes() / from.bytes(), self.code.width);
        self.build(to.bytes(), narrow.uniform, |this, part| {
            let low = this.code.slide(
                narrow.at(part / ratio),
                part % ratio * width / ratio,
                width / ratio,
            );
            this.code.widen(to, from, low)
        })
    }
}
