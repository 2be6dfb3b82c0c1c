//! The nesting of a kernel's values: out of the loop, in folds, and behind rare conditions.

use crate::analysis::common_ancestor;
use crate::{FoldId, Kernel, Node, Op, Value};
use rustc_hash::FxHashMap;

/// Each live value of a kernel, once, after its operands, in the outermost place that it can have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule {
    /// What is the same for every element. It may load, so it must not run for no elements.
    pub uniform: Vec<Item>,
    /// The rest.
    pub element: Vec<Item>,
}

/// One step of a [`Schedule`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// Computes a value.
    Value(Value),
    /// Runs a fold. Its [`Node::Folded`] values follow as items of their own, perhaps in rare arms.
    Fold {
        /// Which one.
        fold: FoldId,
        /// One round. Its `Counter` and `Carried` values are among the items.
        body: Vec<Item>,
    },
    /// Computes an [`Op::SelectRare`], whose condition and third operand are computed already.
    Rare {
        /// The select.
        select: Value,
        /// What only its second operand needs. It may be empty.
        body: Vec<Item>,
    },
}

/// A list of items.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scope {
    Uniform,
    Element,
    Fold(FoldId),
    Rare(Value),
}

impl Kernel {
    /// The order and nesting in which to compute the values.
    pub fn schedule(&self) -> Schedule {
        let (uniform, folds) = (self.uniform(), self.enclosing_folds());
        let homes: Vec<_> = (folds.iter().zip(uniform))
            .map(|(fold, uniform)| match fold {
                Some(fold) => Scope::Fold(*fold),
                None if uniform => Scope::Uniform,
                None => Scope::Element,
            })
            .collect();
        let ends = self.fold_ends();
        let scopes = self.scopes(&homes, &ends);

        let mut element = Vec::with_capacity(self.instructions.len());
        let mut uniform = Vec::with_capacity(self.instructions.len());
        let mut bodies = FxHashMap::<Scope, Vec<Item>>::default();
        for value in self.values() {
            let Some(scope) = scopes[value.index()] else { continue };
            let mut items = [None, Some(Item::Value(value))];
            match *self.node(value) {
                Node::Op(Op::SelectRare(..)) => {
                    let body = bodies.remove(&Scope::Rare(value)).unwrap_or_default();
                    items[1] = Some(Item::Rare { select: value, body });
                }
                Node::Folded(fold, _) if ends[fold.index()] == Some(value) => {
                    let body = bodies.remove(&Scope::Fold(fold)).unwrap_or_default();
                    items[0] = Some(Item::Fold { fold, body });
                }
                _ => {}
            }
            let list = match scope {
                Scope::Uniform => &mut uniform,
                Scope::Element => &mut element,
                scope => bodies.entry(scope).or_default(),
            };
            list.extend(items.into_iter().flatten());
        }
        Schedule { uniform, element }
    }

    /// The scope of each live value: its home, or the arm of a select with the same home.
    fn scopes(&self, homes: &[Scope], ends: &[Option<Value>]) -> Vec<Option<Scope>> {
        // The innermost rare select that alone needs each value: `ALWAYS` if there is none.
        // A select comes after all that it encloses, so enclosing ones have greater numbers.
        const ALWAYS: Value = Value(u32::MAX);
        let mut guards: Vec<Option<Value>> = vec![None; self.instructions.len()];
        let need = |guards: &mut [Option<Value>], value: Value, guard: Value| {
            let enclosing = |guard: Value| guards[guard.index()].unwrap_or(ALWAYS);
            let common = common_ancestor(guard, guards[value.index()].unwrap_or(guard), enclosing);
            guards[value.index()] = Some(common);
        };
        self.roots().for_each(|root| need(&mut guards, root, ALWAYS));

        let mut scopes = vec![None; self.instructions.len()];
        for value in self.values().rev() {
            let Some(mut guard) = guards[value.index()] else { continue };
            let home = homes[value.index()];
            // A select cannot hold a value that lives further out than it does. One around the
            // value's fold stays its guard, for the sake of the operands outside the fold.
            let around_fold =
                |guard| matches!(home, Scope::Fold(f) if ends[f.index()] < Some(guard));
            while guard != ALWAYS && homes[guard.index()] != home && !around_fold(guard) {
                guard = guards[guard.index()].unwrap_or(ALWAYS);
            }
            guards[value.index()] = Some(guard);
            let guarded = guard != ALWAYS && homes[guard.index()] == home;
            scopes[value.index()] = Some(if guarded { Scope::Rare(guard) } else { home });
            match *self.node(value) {
                Node::Op(Op::SelectRare(condition, rare, usual)) => {
                    need(&mut guards, rare, value);
                    need(&mut guards, condition, guard);
                    need(&mut guards, usual, guard);
                }
                // The first result stands for the fold, so it is needed wherever another is.
                Node::Folded(fold, _) if ends[fold.index()] != Some(value) => {
                    need(&mut guards, ends[fold.index()].unwrap_or(value), guard);
                }
                _ => self.for_each_operand(value, |operand| need(&mut guards, operand, guard)),
            }
        }
        scopes
    }
}
