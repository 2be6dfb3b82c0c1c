//! Numbers and characters, with those on which rules most often break.

use crate::choices::Choices;
use kikori_core::{Expr, ExprKind, Literal, Pattern, Program, TyConId, builtin};
use kikori_kernel::{Scalar, Type as Lane};
use rustc_hash::FxHashSet;

const CHARACTERS: [char; 16] =
    ['a', 'b', 'A', '0', ' ', '\n', 'z', 'Z', '9', '-', '\t', '"', '\\', 'ß', '\0', char::MAX];

/// No more of the program's own constants are tried than this.
const MOST_CONSTANTS: usize = 64;

/// The constants in some code and in the user's definitions that it reaches: a function that
/// compares with one differs there.
pub(crate) fn constants<'a>(program: &'a Program, mut pending: Vec<&'a Expr>) -> Vec<Literal> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(expr) = pending.pop() {
        match &*expr.kind {
            ExprKind::Literal(literal) => found.push(literal.clone()),
            ExprKind::Global(id) if !program[*id].span.is_none() && seen.insert(*id) => {
                pending.extend(program[*id].written());
            }
            ExprKind::Case(case) => {
                for alternative in &case.alternatives {
                    if let Pattern::Scalar(bits) = alternative.pattern
                        && let Some((tycon, lane)) =
                            case.binder.ty.head().zip(case.binder.ty.lane())
                    {
                        found.push(Literal::Scalar(tycon, Scalar::from_bits(lane, bits)));
                    }
                }
            }
            _ => {}
        }
        expr.for_each_child(|child| pending.push(child));
    }
    let mut distinct = FxHashSet::default();
    found.into_iter().filter(|it| distinct.insert(it.clone())).take(MOST_CONSTANTS).collect()
}

/// A literal of a scalar type or of `Integer`. `known` holds constants that are worth repeating.
pub(crate) fn literal(tycon: TyConId, known: &[Literal], choices: &mut Choices) -> Literal {
    let lane = builtin::lane(tycon);
    let whole = |number: i128| match lane {
        Some(lane) if lane.is_float() => {
            Literal::Scalar(tycon, Scalar::from_f64(lane, number as f64))
        }
        Some(lane) => Literal::Scalar(tycon, Scalar::from_i128(lane, number)),
        None => Literal::Integer(number.into()),
    };
    let kind = choices.up_to(9);
    let fits = |it: &&Literal| it.ty().head() == Some(tycon);
    let known: Vec<_> = known.iter().filter(fits).collect();
    match lane {
        _ if kind >= 8 && !known.is_empty() => {
            let chosen = known[choices.up_to(known.len() as u64 - 1) as usize];
            match chosen {
                Literal::Scalar(_, it)
                    if kind == 9 && it.ty().is_integer() && tycon != builtin::CHAR =>
                {
                    whole(it.to_i128() + 1)
                }
                _ => chosen.clone(),
            }
        }
        _ if tycon == builtin::CHAR && kind == 7 => whole(choices.up_to(0x2FF).into()),
        _ if tycon == builtin::CHAR => {
            whole(u32::from(*choices.pick(&CHARACTERS).unwrap_or(&'a')).into())
        }
        Some(lane) if lane.is_float() && (3..8).contains(&kind) => {
            Literal::Scalar(tycon, Scalar::from_f64(lane, float(kind, lane, choices)))
        }
        _ => whole(match kind {
            4 => signed(choices.up_to(600)),
            5 | 6 => *choices.pick(&bounds(lane)).unwrap_or(&0),
            7 => signed(choices.up_to(u64::MAX)),
            _ => signed(choices.up_to(16)),
        }),
    }
}

/// 0, 1, -1, 2, -2 and so on.
fn signed(choice: u64) -> i128 {
    let magnitude = i128::from(choice.div_ceil(2));
    if choice % 2 == 1 { magnitude } else { -magnitude }
}

/// The ends of a type's range, and where doubling or squaring leaves it. For `Integer`, those of
/// the machine's word and the numbers just past them.
fn bounds(lane: Option<Lane>) -> Vec<i128> {
    let (least, most) = lane.filter(|it| it.is_integer()).unwrap_or(Lane::I64).limits();
    let root = most.isqrt() + 1;
    vec![
        most,
        least,
        most / 2 + 1,
        most - 1,
        least + 1,
        root,
        -root,
        most + 1,
        least - 1,
        2 * most + 2,
    ]
}

fn float(kind: u64, lane: Lane, choices: &mut Choices) -> f64 {
    let (largest, epsilon, smallest) = match lane {
        Lane::F32 => (f32::MAX.into(), f32::EPSILON.into(), f32::from_bits(1).into()),
        _ => (f64::MAX, f64::EPSILON, f64::from_bits(1)),
    };
    match kind {
        3 | 4 => signed(choices.up_to(200)) as f64 / 10.0,
        5 | 6 => {
            let special = [
                f64::NAN,
                f64::INFINITY,
                f64::NEG_INFINITY,
                -0.0,
                largest,
                -largest,
                smallest,
                2.0 / epsilon,
                1.0 + epsilon,
            ];
            *choices.pick(&special).unwrap_or(&0.0)
        }
        _ => Scalar::from_bits(lane, choices.up_to(u64::MAX)).to_f64(),
    }
}
