//! The operators and functions of the language, by name.

use crate::Dtype;
use kikori_kernel::Math;

/// What Python's syntax applies, and so what its own numbers have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Modulo,
    Power,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Compare(Comparison),
    Negate,
    Positive,
    Invert,
    Real,
    Imaginary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Function {
    Operator(Operator),
    Cast(Dtype),
    Math(Math),
    Sqrt,
    Abs,
    Sign,
    Floor,
    Ceil,
    Trunc,
    Round,
    Conjugate,
    Copy,
    OnesLike,
    IsNan,
    IsInf,
    IsFinite,
    SignBit,
    Fmod,
    Arctan2,
    Hypot,
    NextAfter,
    CopySign,
    Maximum,
    Minimum,
    Complex,
    Where,
}

/// What combines the elements along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Reducer {
    Sum,
    Product,
    Min,
    Max,
}

/// The binary operators, with Python's precedences.
pub(crate) const INFIX: [(&str, Operator, u8); 18] = {
    use {Comparison::*, Operator::*};
    [
        ("==", Compare(Equal), 1),
        ("!=", Compare(Unequal), 1),
        ("<", Compare(Less), 1),
        ("<=", Compare(AtMost), 1),
        (">", Compare(Greater), 1),
        (">=", Compare(AtLeast), 1),
        ("|", Or, 2),
        ("^", Xor, 3),
        ("&", And, 4),
        ("<<", ShiftLeft, 5),
        (">>", ShiftRight, 5),
        ("+", Add, 6),
        ("-", Subtract, 6),
        ("*", Multiply, 7),
        ("/", Divide, 7),
        ("//", FloorDivide, 7),
        ("%", Modulo, 7),
        ("**", Power, 9),
    ]
};

pub(crate) const PREFIX_PRECEDENCE: u8 = 8;

pub(crate) const PREFIX: [(&str, Operator); 3] =
    [("-", Operator::Negate), ("+", Operator::Positive), ("~", Operator::Invert)];

pub(crate) const REDUCERS: [(&str, Reducer); 4] = [
    ("sum", Reducer::Sum),
    ("prod", Reducer::Product),
    ("min", Reducer::Min),
    ("max", Reducer::Max),
];

const NAMED: &[(&str, Function)] = &[
    ("sin", Function::Math(Math::Sin)),
    ("cos", Function::Math(Math::Cos)),
    ("tan", Function::Math(Math::Tan)),
    ("arcsin", Function::Math(Math::Asin)),
    ("arccos", Function::Math(Math::Acos)),
    ("arctan", Function::Math(Math::Atan)),
    ("sinh", Function::Math(Math::Sinh)),
    ("cosh", Function::Math(Math::Cosh)),
    ("tanh", Function::Math(Math::Tanh)),
    ("arcsinh", Function::Math(Math::Asinh)),
    ("arccosh", Function::Math(Math::Acosh)),
    ("arctanh", Function::Math(Math::Atanh)),
    ("exp", Function::Math(Math::Exp)),
    ("expm1", Function::Math(Math::Expm1)),
    ("log", Function::Math(Math::Log)),
    ("log2", Function::Math(Math::Log2)),
    ("log10", Function::Math(Math::Log10)),
    ("log1p", Function::Math(Math::Log1p)),
    ("sqrt", Function::Sqrt),
    ("abs", Function::Abs),
    ("sign", Function::Sign),
    ("floor", Function::Floor),
    ("ceil", Function::Ceil),
    ("trunc", Function::Trunc),
    ("round", Function::Round),
    ("real", Function::Operator(Operator::Real)),
    ("imag", Function::Operator(Operator::Imaginary)),
    ("conj", Function::Conjugate),
    ("copy", Function::Copy),
    ("ones_like", Function::OnesLike),
    ("isnan", Function::IsNan),
    ("isinf", Function::IsInf),
    ("isfinite", Function::IsFinite),
    ("signbit", Function::SignBit),
    ("fmod", Function::Fmod),
    ("arctan2", Function::Arctan2),
    ("hypot", Function::Hypot),
    ("nextafter", Function::NextAfter),
    ("copysign", Function::CopySign),
    ("maximum", Function::Maximum),
    ("minimum", Function::Minimum),
    ("complex", Function::Complex),
    ("where", Function::Where),
    ("int", Function::Cast(Dtype::I64)),
    ("float", Function::Cast(Dtype::F64)),
];

impl Function {
    /// Those that are called by name.
    pub fn named() -> impl Iterator<Item = (&'static str, Function)> {
        let casts = Dtype::ALL.into_iter().map(|dtype| (dtype.name(), Function::Cast(dtype)));
        casts.chain(NAMED.iter().copied())
    }

    pub fn name(self) -> &'static str {
        let operators = INFIX.iter().map(|&(name, operator, _)| (name, operator)).chain(PREFIX);
        let mut all =
            Self::named().chain(operators.map(|(name, it)| (name, Function::Operator(it))));
        all.find(|&(_, function)| function == self).expect("every function has a name").0
    }

    pub fn arity(self) -> usize {
        use {self::Operator::*, Function::*};
        match self {
            Where => 3,
            Operator(Negate | Positive | Invert | Real | Imaginary) => 1,
            Operator(_) | Fmod | Arctan2 | Hypot | NextAfter | CopySign => 2,
            Maximum | Minimum | Complex => 2,
            _ => 1,
        }
    }

    /// Roughly, how many additions take as long.
    pub fn cost(self) -> usize {
        use {self::Operator::*, Function::*};
        match self {
            Math(_) | Arctan2 | Hypot | Fmod | Operator(FloorDivide | Modulo) => 8,
            Sqrt | Operator(Divide | Power) => 4,
            _ => 1,
        }
    }
}

impl Comparison {
    /// Whether it holds between two values that are so ordered, or not at all.
    pub fn holds(self, ordering: Option<std::cmp::Ordering>) -> bool {
        ordering.map_or(self == Comparison::Unequal, |ordering| match self {
            Comparison::Equal => ordering.is_eq(),
            Comparison::Unequal => ordering.is_ne(),
            Comparison::Less => ordering.is_lt(),
            Comparison::AtMost => ordering.is_le(),
            Comparison::Greater => ordering.is_gt(),
            Comparison::AtLeast => ordering.is_ge(),
        })
    }
}

impl Reducer {
    pub(crate) fn name(self) -> &'static str {
        REDUCERS.iter().find(|&&(_, reducer)| reducer == self).expect("every reducer has a name").0
    }
}
