//! Moves each `let` inwards, to the smallest branch or thunk that holds all its uses. Other
//! branches then allocate nothing for it, and it is more often certain to be evaluated.

use super::shape::Binding;
use crate::{Binder, Expr, ExprKind, VarId};
use kikori_diagnostic::deeper;
use rustc_hash::{FxHashMap, FxHashSet};
use std::{cmp::Ordering, sync::Arc};

/// The expression with its bindings moved, if any moves. No two of its binders may share an id.
pub(super) fn sink(expr: &Expr) -> Option<Expr> {
    let mut plan = Plan::default();
    plan.regions.push(Region { node: node(expr), parent: 0, leap: 0, depth: 0 });
    plan.expr(expr, 0);
    (!plan.removed.is_empty()).then(|| plan.rebuild(expr))
}

type Node = *const ExprKind;

fn node(expr: &Expr) -> Node {
    Arc::as_ptr(&expr.kind)
}

/// A place that bindings can move to: the start of an alternative, a scrutinee or a thunk.
struct Region {
    node: Node,
    parent: usize,
    /// An ancestor at a distance that depends only on the depth, such that any other is a
    /// logarithmic number of steps away: Myers's "An applicative random-access stack".
    leap: usize,
    depth: u32,
}

#[derive(Default)]
struct Plan {
    regions: Vec<Region>,
    /// The region around each enclosing lambda. No binding moves into a lambda.
    lambdas: Vec<usize>,
    /// For each `let` in scope: how many lambdas are around it, and the region of its uses so far.
    uses: FxHashMap<VarId, (usize, Option<usize>)>,
    /// The `let`s that move or are dead.
    removed: FxHashSet<Node>,
    /// The bindings that arrive at each region, innermost first.
    arrivals: FxHashMap<Node, Vec<Binding>>,
}

impl Plan {
    /// The innermost region that holds two others.
    fn enclosing(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            let (first, second) = (&self.regions[a], &self.regions[b]);
            (a, b) = match first.depth.cmp(&second.depth) {
                Ordering::Less => (b, a),
                Ordering::Greater if self.regions[first.leap].depth >= second.depth => {
                    (first.leap, b)
                }
                Ordering::Greater => (first.parent, b),
                Ordering::Equal if first.leap != second.leap => (first.leap, second.leap),
                Ordering::Equal => (first.parent, second.parent),
            };
        }
        a
    }

    fn region(&mut self, expr: &Expr, parent: usize) {
        let outer = &self.regions[parent];
        let near = &self.regions[outer.leap];
        let is_even = outer.depth - near.depth == near.depth - self.regions[near.leap].depth;
        let (leap, depth) = (if is_even { near.leap } else { parent }, outer.depth + 1);
        self.regions.push(Region { node: node(expr), parent, leap, depth });
        self.expr(expr, self.regions.len() - 1);
    }

    /// A `let` around a value would make a thunk of it.
    fn operand(&mut self, expr: &Expr, region: usize) {
        if expr.is_atom() || expr.is_lambda() || matches!(*expr.callee().0.kind, ExprKind::Con(_)) {
            self.expr(expr, region);
        } else {
            self.region(expr, region);
        }
    }

    fn expr(&mut self, expr: &Expr, region: usize) {
        deeper(|| match &*expr.kind {
            ExprKind::Local(id) => {
                if let Some(&(lambdas, earlier)) = self.uses.get(id) {
                    let here = self.lambdas.get(lambdas).copied().unwrap_or(region);
                    let all = earlier.map_or(here, |earlier| self.enclosing(earlier, here));
                    self.uses.insert(*id, (lambdas, Some(all)));
                }
            }
            ExprKind::App(function, argument) => {
                self.expr(function, region);
                self.operand(argument, region);
            }
            ExprKind::Lam(_, body) => {
                self.lambdas.push(region);
                self.region(body, region);
                self.lambdas.pop();
            }
            ExprKind::Let(binder, value, body) => {
                self.binding(expr, &[(binder, value)], body, region)
            }
            ExprKind::LetRec(bindings, body) => {
                let bindings: Vec<_> =
                    bindings.iter().map(|(binder, value)| (binder, value)).collect();
                self.binding(expr, &bindings, body, region);
            }
            ExprKind::Case(case) => {
                self.operand(&case.scrutinee, region);
                case.alternatives.iter().for_each(|it| self.region(&it.body, region));
            }
            _ => expr.for_each_child(|child| self.expr(child, region)),
        })
    }

    fn binding(&mut self, expr: &Expr, bindings: &[(&Binder, &Expr)], body: &Expr, region: usize) {
        self.uses
            .extend(bindings.iter().map(|(binder, _)| (binder.id, (self.lambdas.len(), None))));
        self.expr(body, region);
        let used: Vec<_> = bindings.iter().filter_map(|it| self.uses.remove(&it.0.id)?.1).collect();
        let stays =
            bindings[0].1.selects_from().is_some_and(|whole| self.uses.contains_key(&whole));
        let destination = used.into_iter().reduce(|a, b| self.enclosing(a, b));
        let destination = destination.map(|inner| if stays { region } else { inner });
        if destination != Some(region) {
            self.removed.insert(node(expr));
        }
        let Some(destination) = destination else { return };
        bindings.iter().for_each(|(_, value)| self.operand(value, destination));
        if destination != region {
            let arrivals = self.arrivals.entry(self.regions[destination].node).or_default();
            arrivals.extend(Binding::of(expr).map(|(binding, _)| binding));
        }
    }

    fn rebuild(&self, expr: &Expr) -> Expr {
        let rebuilt = deeper(|| match &*expr.kind {
            ExprKind::Let(_, _, body) | ExprKind::LetRec(_, body)
                if self.removed.contains(&node(expr)) =>
            {
                self.rebuild(body)
            }
            _ => expr.map_children(|child| self.rebuild(child)),
        });
        self.arrivals.get(&node(expr)).into_iter().flatten().fold(rebuilt, |body, binding| {
            match binding {
                Binding::Plain(binder, value) => {
                    Binding::Plain(binder.clone(), self.rebuild(value))
                }
                Binding::Recursive(all) => Binding::Recursive(
                    all.iter()
                        .map(|(binder, value)| (binder.clone(), self.rebuild(value)))
                        .collect(),
                ),
            }
            .around(body)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtin;
    use kikori_diagnostic::Span;

    /// Two arms of a million regions each, which no walk from parent to parent would get through.
    #[test]
    fn far_regions_meet_in_few_steps() {
        const ARM: usize = 1 << 20;
        let leaf = Expr::new(ExprKind::Con(builtin::NIL), Span::NONE);
        let mut plan = Plan::default();
        plan.regions.push(Region { node: node(&leaf), parent: 0, leap: 0, depth: 0 });
        let fork = 1000;
        (0..2 * ARM).for_each(|last| plan.region(&leaf, if last == ARM { fork } else { last }));
        for region in (1..=ARM).step_by(7) {
            assert_eq!(plan.enclosing(region, ARM), region);
            assert_eq!(plan.enclosing(2 * ARM + 1 - region, region), region.min(fork));
        }
    }
}
