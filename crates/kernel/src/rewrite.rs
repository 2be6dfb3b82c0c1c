//! The frame of every pass: copy a kernel's live values, letting a rule replace each operation.

use crate::range::Inference;
use crate::term::Term;
use crate::*;
use std::cell::RefCell;

/// Gives what replaces an operation with a result of some type. The operations that it makes are
/// offered to it in turn.
pub type Rule<'a> = &'a dyn for<'r> Fn(&'r Rewriter<'r>, Type, Op<Term<'r>>) -> Option<Term<'r>>;

/// The rule that replaces nothing.
pub(crate) const KEEP: Rule = &|_, _, _| None;

/// A kernel being made from another, with what is known about each new value.
pub struct Rewriter<'a> {
    pub(crate) assumptions: Assumptions,
    rule: Rule<'a>,
    made: RefCell<Made>,
}

struct Made {
    builder: Builder,
    ranges: Vec<Range>,
    /// Whether each value is certain to be the same for every element.
    uniform: Vec<bool>,
}

impl<'a> Rewriter<'a> {
    /// Adds an operation, or finds a simpler value that equals it.
    pub fn op(&'a self, ty: Type, op: Op<Term<'a>>) -> Term<'a> {
        let plain = op.map_operands(|term| term.value);
        let folded = self.made.borrow().builder.fold_constants(ty, plain);
        match op {
            _ if folded.is_some() => {
                return self.node(ty, Node::Op(folded.map_or(plain, Op::Const)));
            }
            Op::Convert(a) | Op::Saturate(a) | Op::Bitcast(a) if a.ty() == ty => return a,
            Op::Select(condition, a, b) | Op::SelectRare(condition, a, b) => {
                match condition.integer() {
                    Some(holds) => return if holds != 0 { a } else { b },
                    None if a == b => return a,
                    None => {}
                }
            }
            _ => {}
        }
        (self.rule)(self, ty, op).unwrap_or_else(|| self.node(ty, Node::Op(plain)))
    }

    /// Adds a constant.
    pub fn constant(&'a self, scalar: Scalar) -> Term<'a> {
        self.node(scalar.ty(), Node::Op(Op::Const(scalar)))
    }

    /// Adds an instruction as it is, unless its range shows that it is a constant.
    pub(crate) fn node(&'a self, ty: Type, node: Node) -> Term<'a> {
        let Made { builder, ranges, uniform } = &mut *self.made.borrow_mut();
        let range =
            Inference { kernel: &builder.kernel, ranges }.node(ty, &node, &self.assumptions);
        let node = match range {
            Range::Integer { least, greatest } if least == greatest => {
                Node::Op(Op::Const(Scalar::from_i128(ty, least)))
            }
            _ => node,
        };
        let value = builder.share(Instruction { ty, node });
        if value.index() == ranges.len() {
            let mut is_uniform = match builder.kernel.node(value) {
                Node::Index | Node::State(_) | Node::Recall(..) => false,
                Node::Carried(..) | Node::Folded(..) => false,
                Node::Load(_, address) => address.stride == 0,
                _ => true,
            };
            builder
                .kernel
                .for_each_operand(value, |operand| is_uniform &= uniform[operand.index()]);
            ranges.push(range);
            uniform.push(is_uniform);
        }
        Term { rewriter: self, value, ty }
    }

    /// Adds an input, and gives its element `i`.
    pub(crate) fn input(&'a self, ty: Type) -> Term<'a> {
        self.load(self.add_input(ty), Address::ELEMENT)
    }

    /// [`Builder::parameter`].
    pub fn parameter(&'a self, ty: Type) -> Term<'a> {
        let parameter = self.made.borrow_mut().builder.add_parameter(ty);
        self.node(ty, Node::Parameter(parameter))
    }

    /// [`Builder::add_input`].
    pub fn add_input(&self, ty: Type) -> InputId {
        self.made.borrow_mut().builder.add_input(ty)
    }

    /// [`Builder::add_output`].
    pub fn add_output(&self, ty: Type) -> OutputId {
        self.made.borrow_mut().builder.add_output(ty)
    }

    /// [`Builder::load`].
    pub fn load(&'a self, input: InputId, address: Address) -> Term<'a> {
        let ty = self.made.borrow().builder.kernel.inputs[input.index()];
        self.node(ty, Node::Load(input, address))
    }

    /// [`Builder::store`].
    pub fn store(&self, output: OutputId, address: Address, term: Term) {
        self.made.borrow_mut().builder.store(output, address, term.value);
    }

    /// [`Builder::reduce`].
    pub fn reduce(&self, combine: Combine, term: Term) {
        self.made.borrow_mut().builder.reduce(combine, term.value);
    }

    /// [`Builder::fault`].
    pub fn fault(&self, when: Term) {
        self.made.borrow_mut().builder.fault(when.value);
    }

    /// Adds a fold of one variable, and gives its result.
    pub fn fold(
        &'a self,
        rounds: i64,
        initial: Term<'a>,
        round: impl FnOnce(Term<'a>) -> Term<'a>,
    ) -> Term<'a> {
        let empty = Fold { rounds: Quantity::Const(rounds), carried: Vec::new() };
        let fold = FoldId(builder::append(&mut self.made.borrow_mut().builder.kernel.folds, empty));
        let next = round(self.node(initial.ty(), Node::Carried(fold, 0)));
        self.carry(fold, vec![Carried { initial: initial.value, next: next.value }]);
        self.node(initial.ty(), Node::Folded(fold, 0))
    }

    fn carry(&self, fold: FoldId, carried: Vec<Carried>) {
        self.made.borrow_mut().builder.kernel.folds[fold.index()].carried = carried;
    }

    /// The operation that defines a value, if one does.
    pub(crate) fn definition(&'a self, value: Value) -> Option<Op<Term<'a>>> {
        let kernel = &self.made.borrow().builder.kernel;
        let Node::Op(op) = *kernel.node(value) else { return None };
        Some(op.map_operands(|value| Term { rewriter: self, value, ty: kernel.ty(value) }))
    }

    pub(crate) fn is_index(&self, value: Value) -> bool {
        *self.made.borrow().builder.kernel.node(value) == Node::Index
    }

    pub(crate) fn range(&self, value: Value) -> Range {
        self.made.borrow().ranges[value.index()]
    }

    pub(crate) fn is_uniform(&self, value: Value) -> bool {
        self.made.borrow().uniform[value.index()]
    }
}

/// What has become of the values of the old kernel so far.
pub(crate) struct Translation<'r> {
    pub rewriter: &'r Rewriter<'r>,
    old: &'r Kernel,
    terms: Vec<Option<Term<'r>>>,
}

impl<'r> Translation<'r> {
    /// What stands for a value. A pass may have given it another type.
    pub fn stand_in(&self, old: Value) -> Term<'r> {
        self.terms[old.index()].expect("operands are live, and come first")
    }

    /// The value, in its old type.
    fn get(&self, old: Value) -> Term<'r> {
        self.stand_in(old).convert(self.old.ty(old))
    }

    fn copy(&self, old: Value) -> Term<'r> {
        let node = match *self.old.node(old) {
            Node::Op(op) => {
                return self.rewriter.op(self.old.ty(old), op.map_operands(|v| self.get(v)));
            }
            Node::Gather(input, position) => Node::Gather(input, self.get(position).value),
            Node::Recall(output, position) => Node::Recall(output, self.get(position).value),
            Node::Folded(fold, k) => {
                let copy = |c: &Carried| Carried {
                    initial: self.get(c.initial).value,
                    next: self.get(c.next).value,
                };
                self.rewriter
                    .carry(fold, self.old.folds[fold.index()].carried.iter().map(copy).collect());
                Node::Folded(fold, k)
            }
            ref node => node.clone(),
        };
        self.rewriter.node(self.old.ty(old), node)
    }
}

impl Kernel {
    /// A new kernel that is written with [`Term`]s, and what writing it gave.
    pub fn build<T>(name: &str, write: impl for<'r> FnOnce(&'r Rewriter<'r>) -> T) -> (Kernel, T) {
        let made = Made { builder: Builder::new(name), ranges: Vec::new(), uniform: Vec::new() };
        let rewriter =
            Rewriter { assumptions: Assumptions::default(), rule: KEEP, made: RefCell::new(made) };
        let written = write(&rewriter);
        (rewriter.made.into_inner().builder.finish(), written)
    }

    /// A copy in which a rule has had its way with every operation.
    pub fn rewrite(&self, assumptions: &Assumptions, rule: Rule) -> Kernel {
        self.translate(assumptions, rule, &|_, _| None)
    }

    /// [`Kernel::rewrite`], where `special` may first give the stand-in for each old value.
    pub(crate) fn translate(
        &self,
        assumptions: &Assumptions,
        rule: Rule,
        special: &dyn for<'r> Fn(&Translation<'r>, Value) -> Option<Term<'r>>,
    ) -> Kernel {
        let builder = Builder::like(self);
        let capacity = builder.kernel.instructions.capacity();
        let made = Made {
            builder,
            ranges: Vec::with_capacity(capacity),
            uniform: Vec::with_capacity(capacity),
        };
        let rewriter = Rewriter { assumptions: *assumptions, rule, made: RefCell::new(made) };
        let terms = Vec::with_capacity(self.instructions.len());
        let mut translation = Translation { rewriter: &rewriter, old: self, terms };
        for (value, live) in self.values().zip(self.live()) {
            let term = live
                .then(|| special(&translation, value).unwrap_or_else(|| translation.copy(value)));
            translation.terms.push(term);
        }
        let mut roots = Kernel {
            stores: self.stores.clone(),
            scatters: self.scatters.clone(),
            reductions: self.reductions.clone(),
            states: self.states.clone(),
            faults: self.faults.clone(),
            ..Kernel::default()
        };
        roots.rename_roots(|root| translation.get(root).value);
        let Kernel { stores, scatters, reductions, states, faults, .. } = roots;
        let mut kernel = Kernel {
            stores,
            scatters,
            reductions,
            states,
            faults,
            ..rewriter.made.into_inner().builder.finish()
        };
        kernel.remove_dead_code();
        debug_assert_eq!(kernel.verify(), Ok(()));
        kernel
    }

    fn rename_roots(&mut self, rename: impl Fn(Value) -> Value) {
        let scatters = self.scatters.iter_mut().flat_map(|scatter| {
            let (Place::At(operand) | Place::Next(operand)) = &mut scatter.place;
            [operand, &mut scatter.value]
        });
        (self.stores.iter_mut().map(|store| &mut store.value))
            .chain(scatters)
            .chain(self.reductions.iter_mut().map(|reduction| &mut reduction.value))
            .chain(self.states.iter_mut().map(|state| &mut state.next))
            .chain(&mut self.faults)
            .for_each(|root| *root = rename(*root));
    }

    /// Removes the values and the folds that nothing needs.
    pub fn remove_dead_code(&mut self) {
        let live = self.live();
        let values = retain(&mut self.instructions, &live);
        let ended: Vec<_> = self.fold_ends().iter().map(Option::is_some).collect();
        let folds = retain(&mut self.folds, &ended);
        let rename = |value: Value| Value(values[value.index()]);
        let renumber = |fold: &mut FoldId| *fold = FoldId(folds[fold.index()]);
        for instruction in &mut self.instructions {
            match &mut instruction.node {
                Node::Op(op) => *op = op.map_operands(rename),
                Node::Gather(_, at) | Node::Recall(_, at) => *at = rename(*at),
                Node::Load(_, address) => {
                    address.steps.iter_mut().for_each(|(fold, _)| renumber(fold))
                }
                Node::Counter(fold) | Node::Carried(fold, _) | Node::Folded(fold, _) => {
                    renumber(fold)
                }
                Node::Parameter(_) | Node::Index | Node::State(_) => {}
            }
        }
        for carried in self.folds.iter_mut().flat_map(|fold| &mut fold.carried) {
            *carried = Carried { initial: rename(carried.initial), next: rename(carried.next) };
        }
        self.rename_roots(rename);
    }
}

/// Keeps some items, and gives the new position for each old one that is kept.
fn retain<T>(items: &mut Vec<T>, keep: &[bool]) -> Vec<u32> {
    let mut positions = Vec::with_capacity(keep.len());
    let mut next = 0;
    items.retain(|_| {
        let kept = keep[positions.len()];
        positions.push(next);
        next += u32::from(kept);
        kept
    });
    positions
}
