//! The types in which a plan takes and gives a function's variables.
//!
//! ORC knows only sizes. A C type in the declaration says most, the opcodes that use a variable
//! say less, and the caller's data fills in what they leave open.

use crate::lower::unsigned;
use crate::opcode::Effect;
use crate::{Function, Kind, Opcode, ParameterKind, Variable, Virtual};
use kikori_kernel::{Binary, Type};

/// How an opcode takes or gives a lane.
#[derive(Clone, Copy)]
struct Evidence {
    lane: Type,
    sign_matters: bool,
}

/// What has been settled for a source.
struct Source {
    size: usize,
    ty: Type,
    /// Whether each of its numbers is several lanes.
    packs: bool,
}

impl Function {
    /// The type of each variable's numbers. An array's element may be several of them.
    pub(crate) fn types(&self, offered: impl Fn(&Variable) -> Option<Type>) -> Vec<Type> {
        let known = |(variable, used): (&Variable, Option<Evidence>)| {
            let declared = declared(variable).map(|lane| Evidence { lane, sign_matters: true });
            declared.or(used)
        };
        let known: Vec<_> = self.variables().iter().zip(self.evidence()).map(known).collect();
        let taken = |array: &Variable, known| offered(array).filter(|&ty| suits(ty, array, known));
        let source = |array: &Variable, known: Option<Evidence>| {
            let lane = known.map(|evidence| evidence.lane);
            let ty = taken(array, known).or(lane).unwrap_or(unsigned(array.size));
            Source {
                size: array.size,
                ty,
                packs: lane.is_some_and(|lane| lane.bytes() < ty.bytes()),
            }
        };
        let sources = self.variables_of(Kind::Source).map(|(at, array)| source(array, known[at]));
        let sources: Vec<Source> = sources.collect();
        let ty = |(variable, &known): (&Variable, &Option<Evidence>)| match variable.kind {
            Kind::Source => source(variable, known).ty,
            Kind::Dest => taken(variable, known)
                .or(declared(variable))
                .unwrap_or_else(|| dest(variable.size, known, &sources)),
            Kind::Parameter(ParameterKind::Float) => Type::F32,
            Kind::Parameter(ParameterKind::Double) => Type::F64,
            Kind::Parameter(_) => {
                let float = known.map(|evidence| evidence.lane).filter(|lane| lane.is_float());
                let integer = offered(variable).filter(|ty| ty.is_integer());
                let (size, choices) =
                    (variable.passed_size(), [float, integer, declared(variable)]);
                let fitting = choices.into_iter().flatten().find(|ty| ty.bytes() == size);
                fitting.unwrap_or(unsigned(size).signed())
            }
            _ => declared(variable)
                .filter(|ty| ty.is_integer() && ty.bytes() == variable.size)
                .unwrap_or(unsigned(variable.size)),
        };
        self.variables().iter().zip(&known).map(ty).collect()
    }

    /// How each variable is first read or last written, looking through copies.
    fn evidence(&self) -> Vec<Option<Evidence>> {
        let waves = self.variables().iter().map(|variable| match variable.kind {
            Kind::Virtual(Virtual::Sin { .. } | Virtual::Cos { .. }) => {
                let lane = if variable.size == 4 { Type::F32 } else { Type::F64 };
                Some(Evidence { lane, sign_matters: true })
            }
            _ => None,
        });
        let mut evidence: Vec<Option<Evidence>> = waves.collect();
        let mut copy_of: Vec<usize> = (0..evidence.len()).collect();
        for instruction in self.instructions() {
            let opcode = instruction.opcode;
            let first = instruction.inputs()[0].variable();
            for (input, &lane) in instruction.inputs().iter().zip(opcode.inputs) {
                if let Some(origin) = input.variable().map(|at| copy_of[at]) {
                    evidence[origin] = evidence[origin].or(Evidence::of(opcode, lane));
                }
            }
            let copied = first.filter(|_| {
                matches!(opcode.effect, Effect::Move | Effect::Load | Effect::Fetch(_))
            });
            for result in instruction.results() {
                copy_of[result] = copied.map_or(result, |from| copy_of[from]);
                evidence[result] = match (copied, opcode.effect) {
                    (Some(from), _) => evidence[copy_of[from]]
                        .filter(|e: &Evidence| e.lane.bytes() <= self.variables()[result].size),
                    // Floats that are put side by side or cut apart are still floats.
                    (None, Effect::Pick(_) | Effect::Split) => {
                        first.and_then(|from| evidence[copy_of[from]]).filter(|e: &Evidence| {
                            e.lane.is_float() && e.lane.bytes() <= opcode.result.bytes()
                        })
                    }
                    (None, _) => Evidence::of(opcode, opcode.result),
                };
            }
        }
        evidence
    }
}

impl Evidence {
    fn of(opcode: &Opcode, lane: Type) -> Option<Evidence> {
        let sign_matters = match opcode.effect {
            Effect::Pick(_) | Effect::Split | Effect::Fetch(_) => return None,
            _ if opcode.is_bytewise() => return None,
            Effect::Binary(Binary::Add | Binary::Sub | Binary::Mul) => false,
            Effect::Shift(Binary::Shl) | Effect::Mask(_) | Effect::Sum => false,
            Effect::Convert => opcode.result.bytes() >= opcode.inputs[0].bytes(),
            _ => true,
        };
        Some(Evidence { lane, sign_matters: sign_matters || lane.is_float() })
    }
}

/// Whether data of this type can fill an array as it is.
fn suits(ty: Type, array: &Variable, known: Option<Evidence>) -> bool {
    let agrees = |Evidence { lane, .. }| {
        lane == ty
            || (lane.is_integer()
                && ty.is_integer()
                && [lane.bytes(), array.size].contains(&ty.bytes()))
    };
    ty != Type::Bool && ty.bytes() <= array.size && known.is_none_or(agrees)
}

/// What its own opcodes leave open, a dest takes from the sources.
fn dest(size: usize, known: Option<Evidence>, sources: &[Source]) -> Type {
    let twin = sources.iter().find(|source| source.size == size);
    let lane = match (known, twin) {
        (Some(Evidence { lane, .. }), Some(twin)) if twin.packs && lane.is_integer() => {
            return twin.ty;
        }
        (Some(Evidence { lane, sign_matters: true }), _) => return lane,
        (Some(Evidence { lane, .. }), _) => lane,
        (None, Some(twin)) => return twin.ty,
        (None, None) => unsigned(size),
    };
    let integers = || sources.iter().map(|source| source.ty).filter(|ty| ty.is_integer());
    let alike = integers().find(|ty| ty.bytes() == lane.bytes());
    alike.unwrap_or(lane.with_sign(lane.bytes() > 1 && integers().any(Type::is_signed)))
}

fn declared(variable: &Variable) -> Option<Type> {
    variable.c_type.as_deref().and_then(c_type).filter(|ty| ty.bytes() <= variable.size)
}

/// The numbers in a C type of the standard library, GLib, liborc or VOLK.
fn c_type(name: &str) -> Option<Type> {
    let name = ["orc_", "g"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let name = name.strip_suffix("_t").unwrap_or(name);
    let unsigned = name.strip_prefix("unsigned ").or(name.strip_prefix('u'));
    let ty = match unsigned.unwrap_or(name) {
        "float" | "lv_32fc" => Type::F32,
        "double" | "lv_64fc" => Type::F64,
        "int8" | "char" | "signed char" | "lv_8sc" => Type::I8,
        "int16" | "short" | "lv_16sc" => Type::I16,
        "int32" | "int" | "boolean" | "lv_32sc" => Type::I32,
        "int64" | "long long" => Type::I64,
        _ => return None,
    };
    Some(if unsigned.is_some() { ty.unsigned() } else { ty })
}
