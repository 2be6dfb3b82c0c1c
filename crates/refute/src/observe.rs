//! What a side gives, read as far as is practical, and whether two sides give the same.

use crate::{
    Obstacle,
    choices::Choices,
    generate::Generator,
    toolkit::{Toolkit, define},
};
use kikori_core::{
    Argument, Binder, Body, ConId, Expr, ExprKind, GlobalId, Literal, Program, Shape, Type, VarId,
    builtin,
};
use kikori_diagnostic::{Span, deeper};
use kikori_vm::{Error, ErrorKind, Handle, Scope, Value, Vm};
use rustc_hash::FxHashMap;

/// How many parts of a result are read, so that an endless one is compared by its start.
const MOST_PARTS: u32 = 600;

/// The most types in a result that are prepared for.
const MOST_TYPES: usize = 200;

/// How many arguments a function inside a result is tried on.
const SAMPLES: u64 = 3;

/// A value, as far as it was read.
pub(crate) enum Observed {
    Literal(Literal),
    Constructed(ConId, Vec<Observed>),
    /// What a function gives for some arguments.
    Function(Vec<Observed>),
    Failed(String),
    OutOfFuel,
    Unread,
    Incomparable(Obstacle),
}

/// How the two sides compare. Where their parts compare differently, the later here counts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Agreement {
    Values,
    Failures,
    Unknown,
    OnlyLeftFinished,
    Incomparable(Obstacle),
    Differ,
}

pub(crate) struct Outcome {
    pub agreement: Agreement,
    pub sides: [Observed; 2],
}

/// Reads values of one type.
pub(crate) struct Observer {
    /// For each type of vector in it, a function to a list; for each of function, sample arguments.
    probes: FxHashMap<Type, Vec<GlobalId>>,
    /// Its `show` and `==`, if it has both.
    interface: Option<[GlobalId; 2]>,
}

impl Observer {
    pub fn new(
        toolkit: &Toolkit,
        program: &mut Program,
        generator: &mut Generator,
        ty: &Type,
    ) -> Observer {
        let mut add = |value: Expr| {
            let ty = program.type_of(&value, &|_| None)?;
            Some(define(program, "probe", ty, Body::Expr(value.into())))
        };
        let (mut probes, mut pending) = (FxHashMap::default(), vec![ty.clone()]);
        while let Some(ty) = pending.pop().filter(|_| probes.len() < MOST_TYPES) {
            if probes.contains_key(&ty) {
                continue;
            }
            let mut values = Vec::new();
            match (ty.as_function(), ty.as_constructor()) {
                (Some((from, to)), _) => {
                    let sample = |seed| {
                        generator.values(std::slice::from_ref(from), 3, Choices::random(seed))
                    };
                    values.extend((0..SAMPLES).flat_map(sample).flat_map(|(values, _)| values));
                    pending.push(to.clone());
                }
                (_, Some((builtin::VECTOR, element))) => {
                    values.extend(toolkit.library("toList", element[0]));
                    pending.push(Type::Con(builtin::LIST).apply([element[0].clone()]));
                }
                (_, Some((tycon, parameters))) => {
                    let constructors = match &toolkit.program[tycon].shape {
                        Shape::Data(all) => &all[..],
                        Shape::Newtype(only) => std::slice::from_ref(only),
                        _ => &[],
                    };
                    let fields =
                        |&id| toolkit.program.field_types(id, parameters.iter().copied().cloned());
                    pending.extend(constructors.iter().flat_map(fields).filter(Type::is_closed));
                }
                _ => {}
            }
            probes.insert(ty, values.into_iter().filter_map(&mut add).collect());
        }
        let [show, equal] = ["show", "=="].map(|name| toolkit.library(name, ty).and_then(&mut add));
        Observer { probes, interface: show.zip(equal).map(<[_; 2]>::from) }
    }

    /// Compares the results of two functions of `()`.
    pub fn compare(
        &self,
        program: &Program,
        vm: &mut Vm,
        calls: [GlobalId; 2],
        ty: &Type,
    ) -> Outcome {
        let sides = calls.map(|call| {
            let read = vm.scope(|scope| {
                let value = result_of(scope, call)?;
                Ok(Reader { program, probes: &self.probes, scope }.read(value, ty, MOST_PARTS).0)
            });
            read.unwrap_or_else(Observed::from)
        });
        let mut agreement = sides[0].compare(&sides[1]);
        if let (Agreement::Differ | Agreement::Incomparable(_), Some(interface)) =
            (&agreement, self.interface)
        {
            match vm.scope(|scope| look_alike(scope, interface, calls)).map_err(Observed::from) {
                Ok(true) => agreement = Agreement::Values,
                Ok(false) => agreement = Agreement::Differ,
                // An endless list differs all the same; a value that holds functions may not.
                Err(Observed::OutOfFuel) if sides.iter().any(Observed::holds_function) => {
                    agreement = Agreement::Unknown
                }
                Err(_) => {}
            }
        }
        Outcome { agreement, sides }
    }
}

fn result_of(scope: &mut Scope, call: GlobalId) -> Result<Handle, Error> {
    let function = scope.global(call)?;
    scope.apply(function, &[Value::UNIT])
}

/// Whether two values of an abstract type, though built differently, are equal and show the same.
fn look_alike(
    scope: &mut Scope,
    interface: [GlobalId; 2],
    calls: [GlobalId; 2],
) -> Result<bool, Error> {
    let (show, equal) = (scope.global(interface[0])?, scope.global(interface[1])?);
    let (left, right) = (result_of(scope, calls[0])?, result_of(scope, calls[1])?);
    let is_shown_alike = scope.call(show, &[left.into()])? == scope.call(show, &[right.into()])?;
    let mut is_equal = |a: Handle, b: Handle| {
        Ok::<_, Error>(scope.call(equal, &[a.into(), b.into()])? == true.into())
    };
    // What holds a NaN is equal to nothing.
    Ok(is_shown_alike && (is_equal(left, right)? || !is_equal(left, left)?))
}

struct Reader<'a, 's> {
    program: &'a Program,
    probes: &'a FxHashMap<Type, Vec<GlobalId>>,
    scope: &'a mut Scope<'s>,
}

impl Reader<'_, '_> {
    /// Reads at most `budget` parts, and gives what is left of it.
    fn read(&mut self, value: Handle, ty: &Type, budget: u32) -> (Observed, u32) {
        let Some(mut left) = budget.checked_sub(1) else { return (Observed::Unread, 0) };
        (deeper(|| self.outermost(value, ty, &mut left)).unwrap_or_else(Observed::from), left)
    }

    /// Reads one of several parts. An endless one must leave some of the budget to the others.
    fn part(&mut self, value: Handle, ty: &Type, budget: &mut u32, is_last: bool) -> Observed {
        let share = if is_last { *budget } else { *budget - *budget / 4 };
        let (observed, left) = self.read(value, ty, share);
        *budget -= share - left;
        observed
    }

    fn outermost(&mut self, value: Handle, ty: &Type, budget: &mut u32) -> Result<Observed, Error> {
        let program = self.program;
        let opaque = || Observed::Incomparable(Obstacle::Opaque(program.show_type(ty).to_string()));
        let probes = self.probes.get(ty).map_or(&[][..], Vec::as_slice);
        let Some((tycon, parameters)) = ty.as_constructor() else { return Ok(opaque()) };
        match tycon {
            builtin::IO => return Ok(Observed::Incomparable(Obstacle::Action)),
            builtin::FUNCTION | builtin::VECTOR if probes.is_empty() => return Ok(opaque()),
            builtin::FUNCTION => {
                let mut results = Vec::new();
                for &sample in probes {
                    let argument = self.scope.global(sample)?;
                    let result = self.scope.apply(value, &[argument.into()]);
                    results.push(result.map_or_else(Observed::from, |it| {
                        self.part(it, parameters[1], budget, false)
                    }));
                }
                return Ok(Observed::Function(results));
            }
            builtin::VECTOR => {
                let to_list = self.scope.global(probes[0])?;
                let list = self.scope.apply(to_list, &[value.into()])?;
                let ty = Type::Con(builtin::LIST).apply([parameters[0].clone()]);
                return Ok(self.part(list, &ty, budget, true));
            }
            _ => {}
        }
        let (constructor, fields) = match &program[tycon].shape {
            Shape::Newtype(constructor) => (*constructor, vec![value.into()]),
            Shape::Primitive if ty.lane().is_none() && tycon != builtin::INTEGER => {
                return Ok(opaque());
            }
            _ => match self.scope.inspect(value)? {
                Value::Scalar(scalar) => match scalar.get() {
                    Some(truth) => (if truth { builtin::TRUE } else { builtin::FALSE }, Vec::new()),
                    None => return Ok(Observed::Literal(Literal::Scalar(tycon, scalar))),
                },
                Value::Integer(integer) => return Ok(Observed::Literal(Literal::Integer(integer))),
                Value::Tuple(fields) => (builtin::make_tuple(fields.len()), fields),
                Value::Constructor(constructor, fields) => (constructor, fields),
                _ => return Ok(opaque()),
            },
        };
        let types = program.field_types(constructor, parameters.into_iter().cloned());
        let mut parts = Vec::new();
        for (field, ty) in fields.iter().zip(&types) {
            let Value::Handle(field) = field else { return Ok(opaque()) };
            parts.push(self.part(*field, ty, budget, parts.len() + 1 == types.len()));
        }
        Ok(Observed::Constructed(constructor, parts))
    }
}

impl From<Error> for Observed {
    fn from(error: Error) -> Observed {
        use ErrorKind::*;
        match error.kind {
            OutOfFuel
            | StackOverflow { .. }
            | HeapExhausted { .. }
            | OutOfMemory { .. }
            | TooLong { .. }
            | TooDeep { .. } => Observed::OutOfFuel,
            UnknownNative(_) => Observed::Incomparable(Obstacle::Native),
            kind => Observed::Failed(kind.to_string()),
        }
    }
}

impl Agreement {
    fn rank(&self) -> u8 {
        match self {
            Agreement::Values => 0,
            Agreement::Failures => 1,
            Agreement::Unknown => 2,
            Agreement::OnlyLeftFinished => 3,
            Agreement::Incomparable(_) => 4,
            Agreement::Differ => 5,
        }
    }
}

impl Observed {
    fn compare(&self, right: &Observed) -> Agreement {
        use Observed::*;
        let all = |a: &[Observed], b: &[Observed]| {
            let parts = a.iter().zip(b).map(|(a, b)| deeper(|| a.compare(b)));
            parts.max_by_key(Agreement::rank).unwrap_or(Agreement::Values)
        };
        match (self, right) {
            (Incomparable(why), _) | (_, Incomparable(why)) => Agreement::Incomparable(why.clone()),
            (Unread, _) | (_, Unread) => Agreement::Values,
            (OutOfFuel, _) | (Failed(_), OutOfFuel) => Agreement::Unknown,
            (_, OutOfFuel) => Agreement::OnlyLeftFinished,
            (Failed(_), Failed(_)) => Agreement::Failures,
            (Literal(self::Literal::Scalar(_, a)), Literal(self::Literal::Scalar(_, b)))
                if a.agrees_with(*b) =>
            {
                Agreement::Values
            }
            (Literal(a), Literal(b)) if a == b => Agreement::Values,
            (Constructed(a, ours), Constructed(b, theirs)) if a == b => all(ours, theirs),
            (Function(ours), Function(theirs)) => all(ours, theirs),
            _ => Agreement::Differ,
        }
    }

    fn holds_function(&self) -> bool {
        match self {
            Observed::Constructed(_, parts) => {
                parts.iter().any(|part| deeper(|| part.holds_function()))
            }
            other => matches!(other, Observed::Function(_)),
        }
    }

    /// As Haskell, in at most so many characters.
    pub fn show(&self, program: &Program, characters: usize) -> String {
        let mut remarks = Vec::new();
        let expr = self.to_expr(&mut remarks);
        program.show_expr(&expr).within(&remarks).abridged(characters)
    }

    /// What has no expression is a variable with a remark for a name.
    fn to_expr(&self, remarks: &mut Vec<Binder>) -> Expr {
        let mut remark = |text: String| {
            let known = remarks.iter().position(|it| *it.name == text);
            let id = VarId(known.unwrap_or(remarks.len()) as u32);
            if known.is_none() {
                remarks.push(Binder { id, name: text.into(), ty: Type::Con(builtin::INT) });
            }
            ExprKind::Local(id)
        };
        let (head, parts) = match self {
            Observed::Literal(literal) => (ExprKind::Literal(literal.clone()), &[][..]),
            Observed::Constructed(constructor, parts) => (ExprKind::Con(*constructor), &parts[..]),
            Observed::Function(results) => (remark("<a function that gives>".into()), &results[..]),
            Observed::Failed(message) => (remark(format!("<error: {message}>")), &[][..]),
            Observed::OutOfFuel => (remark("<out of fuel>".into()), &[][..]),
            Observed::Unread | Observed::Incomparable(_) => (remark("<not read>".into()), &[][..]),
        };
        let parts = parts.iter().map(|part| Argument::Value(deeper(|| part.to_expr(remarks))));
        Expr::new(head, Span::NONE).apply(parts)
    }
}
