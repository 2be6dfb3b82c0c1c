//! Orders a flat run of operators by precedence and associativity.

use crate::{
    error::{Error, Result},
    tree::{Ident, Piece},
};
use kikori_diagnostic::Span;
use serde::{Deserialize, Serialize};
use std::fmt;

/// How an operator groups with its like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Associativity {
    /// `infixl`
    Left,
    /// `infixr`
    Right,
    /// `infix`
    Neither,
}

/// What a fixity declaration says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fixity {
    /// How it groups.
    pub associativity: Associativity,
    /// From 0, the loosest, to 9.
    pub precedence: u8,
}

impl Fixity {
    /// That of `:`.
    pub const CONS: Fixity = Fixity { associativity: Associativity::Right, precedence: 5 };
    const NEGATION: Fixity = Fixity { associativity: Associativity::Left, precedence: 6 };
}

impl Default for Fixity {
    fn default() -> Self {
        Fixity { associativity: Associativity::Left, precedence: 9 }
    }
}

impl fmt::Display for Fixity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.associativity {
            Associativity::Left => "l",
            Associativity::Right => "r",
            Associativity::Neither => "",
        };
        write!(f, "infix{suffix} {}", self.precedence)
    }
}

/// The pieces reordered so that each operator follows its operands. The operator of a section
/// comes last.
pub fn postfix<T>(
    pieces: &[Piece<T>],
    mut fixity_of: impl FnMut(&Ident) -> Result<Fixity>,
) -> Result<Vec<&Piece<T>>> {
    let mut output = Vec::with_capacity(pieces.len());
    let mut waiting: Vec<(&Piece<T>, Fixity)> = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Operand(_) | Piece::Hole => output.push(piece),
            Piece::Minus(span) => match waiting.last() {
                Some(&left) if left.1.precedence >= Fixity::NEGATION.precedence => {
                    return mixed(left, (piece, Fixity::NEGATION), *span);
                }
                _ => waiting.push((piece, Fixity::NEGATION)),
            },
            Piece::Operator(operator) => {
                let fixity = fixity_of(operator)?;
                while let Some(&left) = waiting.last() {
                    match binds_tighter(left.1, fixity) {
                        Some(true) => output.extend(waiting.pop().map(|(piece, _)| piece)),
                        Some(false) => break,
                        None => return mixed(left, (piece, fixity), operator.span),
                    }
                }
                waiting.push((piece, fixity));
            }
        }
    }
    output.extend(waiting.iter().rev().map(|(piece, _)| piece));
    if let [Piece::Hole, section, ..] | [.., section, Piece::Hole] = pieces
        && let Piece::Operator(operator) = section
        && !output.last().is_some_and(|&last| std::ptr::eq(last, section))
    {
        return Err(Error::Section(operator.name.clone()).at(operator.span));
    }
    Ok(output)
}

/// Whether the left of two operators takes the operand between them; nothing if neither does.
fn binds_tighter(left: Fixity, right: Fixity) -> Option<bool> {
    match (left.associativity, right.associativity) {
        _ if left.precedence != right.precedence => Some(left.precedence > right.precedence),
        (Associativity::Left, Associativity::Left) => Some(true),
        (Associativity::Right, Associativity::Right) => Some(false),
        _ => None,
    }
}

fn mixed<T, R>(left: (&Piece<T>, Fixity), right: (&Piece<T>, Fixity), span: Span) -> Result<R> {
    let [left, right] = [left, right].map(|(piece, fixity)| match piece {
        Piece::Operator(operator) => format!("`{operator}` ({fixity})"),
        _ => format!("prefix `-` ({fixity})"),
    });
    Err(Error::Mixed(left, right).at(span))
}
