//! The loops whose elements go to places that depend on the data.

use super::{
    Evaluator,
    looping::Recipe,
    state::Tree,
    value::{Array, Eval, Thunk, Value},
};
use crate::{
    graph::{Id, Node},
    hazard::Hazard,
    known::LONGEST,
    loops::{LoopId, Stored, Writes},
    refusal::Reason,
};
use kikori_kernel::{Combine, Type};

impl<'p> Evaluator<'p> {
    /// The vector of what is in the `Just`s that a function gives.
    pub(super) fn pack(&mut self, length: Thunk, element: Thunk) -> Eval<Value<'p>> {
        let (length, element) = (self.scalar(length)?, self.force(element)?);
        let (id, fields) = self.in_loop(length, false, |this, id, position| {
            let Tree::Data(variants) = this.generated(&element, position)? else {
                return this.refuse(Reason::State);
            };
            let just =
                variants.into_iter().find_map(|(_, when, mut held)| Some((when, held.pop()?)));
            let Some((kept, fields)) = just else { return this.refuse(Reason::NoGain) };
            let one = this.graph.convert(Type::I64, kept);
            this.graph.loops[id.0].writes = Writes::Packed(kept);
            this.graph.loops[id.0].reductions.push((Combine::Add, one));
            Ok(fields)
        })?;
        self.run_whole(id)?;
        Ok(self.computed(id, &fields, Recipe::None))
    }

    /// A vector that is generated, and then has one element replaced in each round.
    pub(super) fn update(
        &mut self,
        [size, initial]: [Thunk; 2],
        rounds: Thunk,
        step: Thunk,
    ) -> Eval<Value<'p>> {
        let (size, initial) = (self.scalar(size)?, self.force(initial)?);
        let (rounds, step) = (self.scalar(rounds)?, self.force(step)?);
        let (base, shape) =
            self.in_loop(size, false, |this, _, at| this.generated(&initial, at))?;
        self.run_whole(base)?;
        let (has_rounds, has_places) =
            (self.graph.is_positive(rounds), self.graph.is_positive(size));
        let is_empty = self.graph.not(has_places);
        let nowhere = self.graph.and(has_rounds, is_empty);
        self.fail_if(nowhere, "index out of bounds")?;

        let (id, fields) = self.in_loop(rounds, false, |this, id, position| {
            this.graph.loops[id.0].writes = Writes::Over(base, position);
            let vector = this.columns(&shape, &mut (0..).map(|field| Array::Unfinished(id, field)));
            let vector = this.ready(vector);
            let (place, fields) = this.scanned(&step, vector, position)?;
            this.graph.loops[id.0].writes = Writes::Over(base, place.scalars()[0]);
            Ok(fields)
        })?;
        self.run_whole(id)?;
        Ok(self.computed(id, &fields, Recipe::None))
    }

    /// Such a loop is a kernel of its own, and runs as soon as its vector is looked at.
    fn run_whole(&mut self, id: LoopId) -> Eval<()> {
        if self.graph.loops[id.0].is_inner() {
            return self.refuse(Reason::InnerVector);
        }
        self.incur(Hazard::Loop(id));
        Ok(())
    }

    pub(super) fn recall(&mut self, owner: LoopId, field: usize, position: Id) -> Eval<Id> {
        let Writes::Over(base, _) = self.graph.loops[owner.0].writes else {
            unreachable!("only such a loop has an unfinished vector")
        };
        if self.graph.scope(position) & !self.graph.loops[owner.0].own != 0 {
            return self.refuse(Reason::InnerRecall);
        }
        let ty = self.graph.element_type(Stored::Output(base, field));
        Ok(self.graph.intern(ty, Node::Recall(owner, field, position)))
    }

    /// Passes on what `measure` gives, if that is the same for every argument and needs no loop.
    pub(super) fn given(
        &mut self,
        measure: Thunk,
        usage: Thunk,
        otherwise: Thunk,
    ) -> Eval<Value<'p>> {
        let longest = self.graph.int(LONGEST);
        // The probe's loop never runs. What it risks, `usage` risks again.
        let probe = |this: &mut Self, _, position| {
            let measure = this.force(measure)?;
            this.generated(&measure, position)
        };
        let probed = self.in_loop(longest, true, probe).ok();
        let is_inner = |it| matches!(it, Hazard::Loop(id) if self.graph.loops[id.0].is_inner());
        let loops = |id: LoopId| {
            self.graph.each_hazard(self.graph.loops[id.0].hazards).into_iter().any(is_inner)
        };
        let measured = probed.filter(|&(id, _)| !loops(id)).map(|(_, it)| it.scalars()[0]);
        let (function, argument) =
            match measured.filter(|&it| self.graph.is_uniform(it) && self.graph.stage(it) == 0) {
                Some(number) => (usage, Value::Scalar(number)),
                None => (otherwise, Value::World),
            };
        let (function, argument) = (self.force(function)?, self.ready(argument));
        self.apply(function, &[argument])
    }
}
