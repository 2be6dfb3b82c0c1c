//! The portable back end: each operation in turn runs over a block of elements.
//!
//! It flushes denormals in software, since a processor's mode does not reach the maths library.
#![allow(unsafe_code)]

mod lanes;
mod reduce;
mod scatter;

use crate::float_mode::FloatMode;
use crate::routine::read_scalar;
use crate::stages::{Stages, results_of, states_of};
use crate::{Fault, Layout, TableLength};
use kikori_kernel::*;
use lanes::Lanes;
use reduce::Reducer;
use smallvec::SmallVec;
use std::mem::MaybeUninit;
use std::ops::Range;

/// The words of lanes that a call keeps on the stack. Larger kernels use the heap.
const STACK_WORDS: usize = 8192;

/// The most and the fewest elements of a block. Both are multiples of a reduction's lanes.
const BLOCKS: [usize; 3] = [256, 128, 64];

pub struct Program {
    kernel: Kernel,
    layout: Layout,
    denormals: Denormals,
    stages: Stages,
    /// For each value, where its lanes start, in bytes for each element of a block.
    slots: Vec<usize>,
    /// For each fold and variable, likewise.
    variables: Vec<Vec<usize>>,
    /// For each value that has one, its loop.
    loops: Vec<Option<Lanes>>,
    /// The values that are each fold's results, and those that are states.
    folded: Vec<Vec<(Value, usize)>>,
    states: Vec<(Value, usize)>,
    block: usize,
    words: usize,
}

impl Program {
    pub fn new(kernel: &Kernel, denormals: Denormals, layout: &Layout) -> Self {
        let kernel = &kernel.expand_math();
        let mut bytes = 0;
        let mut reserve = |size: usize| {
            bytes += size;
            bytes - size
        };
        let slots =
            kernel.instructions.iter().map(|instruction| reserve(instruction.ty.bytes())).collect();
        let variables = |fold: &Fold| {
            fold.carried.iter().map(|each| reserve(kernel.ty(each.next).bytes())).collect()
        };
        let variables = kernel.folds.iter().map(variables).collect();
        let loops = kernel.instructions.iter().map(|instruction| {
            let Node::Op(op) = instruction.node else { return None };
            let mut operand = instruction.ty;
            op.for_each_operand(|value| operand = kernel.ty(value));
            lanes::select(op, instruction.ty, operand)
        });
        let block =
            BLOCKS.into_iter().find(|block| block * bytes <= 4 * STACK_WORDS).unwrap_or(BLOCKS[2]);
        Self {
            kernel: kernel.clone(),
            layout: layout.clone(),
            denormals,
            stages: Stages::new(kernel),
            slots,
            variables,
            loops: loops.collect(),
            folded: (0..kernel.folds.len() as u32)
                .map(|fold| results_of(kernel, FoldId(fold)).collect())
                .collect(),
            states: states_of(kernel).collect(),
            block,
            words: block * bytes / 8,
        }
    }

    /// # Safety
    /// As for [`crate::engine::Engine::run`].
    #[inline(never)]
    pub unsafe fn run(
        &self,
        record: *const u8,
        range: Range<usize>,
        results: *mut u64,
    ) -> Result<(), Fault> {
        let _mode = FloatMode::enter(Some(Denormals::Keep));
        let kernel = &self.kernel;
        let (mut stack, mut heap) =
            ([const { MaybeUninit::<u64>::uninit() }; STACK_WORDS], Vec::new());
        let memory = stack.get_mut(..self.words).unwrap_or_else(|| {
            heap.reserve(self.words);
            &mut heap.spare_capacity_mut()[..self.words]
        });
        // Arms that are not taken leave their lanes as they are, and selects still read them.
        memory.fill(MaybeUninit::new(0));
        let rounds = smallvec::smallvec![0; kernel.folds.len()];
        let mut block = Block {
            program: self,
            record,
            memory: memory.as_mut_ptr().cast(),
            start: range.start,
            rounds,
        };
        let reducer =
            |each: &Reduction| Reducer::new(each.combine, kernel.ty(each.value), self.denormals);
        let mut reducers: SmallVec<[Reducer; 16]> = kernel.reductions.iter().map(reducer).collect();
        let count = reducers.len() + kernel.states.len();
        // SAFETY: the caller's promise. Only the states are read, and they have been written.
        let result =
            |position: usize| unsafe { (position < count).then(|| &mut *results.add(position)) };

        let mut ends: SmallVec<[_; 16]> = smallvec::smallvec![range.start; kernel.scatters.len()];
        block.run(&self.stages.uniform, 0..self.block.min(range.len()));
        for start in range.clone().step_by(self.block) {
            let lanes = 0..self.block.min(range.end - start);
            block.start = start;
            block.run(&self.stages.before, lanes.clone());
            for lane in lanes.clone().filter(|_| kernel.has_cycle()) {
                for &(value, state) in &self.states {
                    let bits = result(reducers.len() + state).map_or(0, |bits| *bits);
                    block.lanes(value).set(lane, Scalar::from_bits(kernel.ty(value), bits));
                }
                block.run(&self.stages.cycle, lane..lane + 1);
                block.update(lane);
                for (bits, state) in (reducers.len()..).map_while(result).zip(&kernel.states) {
                    *bits = block.get(state.next, lane).bits();
                }
            }
            block.run(&self.stages.after, lanes.clone());
            block.check_faults(lanes.end)?;
            kernel.stores.iter().for_each(|store| block.store(store, lanes.end));
            block.append(&mut ends, lanes.end);
            for (reducer, reduction) in reducers.iter_mut().zip(&kernel.reductions) {
                reducer.push(block.lanes(reduction.value).as_slice().slice(lanes.clone()));
            }
        }
        (0..)
            .map_while(result)
            .zip(&mut reducers)
            .for_each(|(bits, reducer)| *bits = reducer.finish().bits());
        Ok(())
    }
}

/// The lanes of every value, for one block of elements of a call whose arguments are valid.
struct Block<'a> {
    program: &'a Program,
    record: *const u8,
    memory: *mut u8,
    /// The index of lane 0.
    start: usize,
    /// For each fold, the rounds that it has finished.
    rounds: SmallVec<[i64; 16]>,
}

impl Block<'_> {
    fn address(&self, slot: usize, ty: Type, lane: usize) -> *mut u8 {
        self.memory.wrapping_add(slot * self.program.block + lane * ty.bytes())
    }

    fn lane(&self, value: Value, lane: usize) -> *mut u8 {
        self.address(self.program.slots[value.index()], self.program.kernel.ty(value), lane)
    }

    fn lanes(&mut self, value: Value) -> SliceMut<'_> {
        // SAFETY: each value has a block of initialised lanes to itself.
        unsafe {
            SliceMut::from_raw_parts(
                self.program.kernel.ty(value),
                self.lane(value, 0),
                self.program.block,
            )
        }
    }

    fn get(&self, value: Value, lane: usize) -> Scalar {
        // SAFETY: as in `lanes`.
        unsafe { read_scalar(self.program.kernel.ty(value), self.lane(value, lane)) }
    }

    fn fill(&mut self, value: Value, lanes: Range<usize>, bits: impl Fn(&Self, usize) -> u64) {
        for lane in lanes {
            let scalar = Scalar::from_bits(self.program.kernel.ty(value), bits(self, lane));
            self.lanes(value).set(lane, scalar);
        }
    }

    fn parameter(&self, id: ParameterId) -> Scalar {
        let Program { kernel, layout, .. } = self.program;
        // SAFETY: the record has this parameter.
        unsafe {
            read_scalar(
                kernel.parameters[id.index()],
                self.record.add(layout.parameters[id.index()] as usize),
            )
        }
    }

    fn word<T>(&self, offset: u32) -> T {
        // SAFETY: callers give the offset of an address or a length, with its type.
        unsafe { self.record.add(offset as usize).cast::<T>().read_unaligned() }
    }

    /// Where a lane's element is, in the array whose address is at an offset in the record.
    fn element(&self, array: u32, ty: Type, address: &Address, lane: usize) -> *mut u8 {
        let quantity = |quantity: Quantity| quantity.evaluate(|id| self.parameter(id).to_i64());
        let base = address.base.map_or(0, |base| quantity(Quantity::Parameter(base)));
        let steps = address
            .steps
            .iter()
            .map(|&(fold, step)| self.rounds[fold.index()].wrapping_mul(quantity(step)));
        let position = steps
            .chain([address.stride.wrapping_mul((self.start + lane) as i64), base])
            .fold(address.offset, i64::wrapping_add);
        self.word::<*mut u8>(array).wrapping_add((position as usize).wrapping_mul(ty.bytes()))
    }

    fn run(&mut self, items: &[Item], lanes: Range<usize>) {
        for item in items {
            match *item {
                Item::Value(value) => self.compute(value, lanes.clone()),
                Item::Fold { fold, ref body } => self.fold(fold, body, lanes.clone()),
                Item::Rare { select, ref body } => {
                    if let Node::Op(Op::SelectRare(condition, ..)) =
                        *self.program.kernel.node(select)
                        && self.lanes(condition).as_slice().bytes()[lanes.clone()].contains(&1)
                    {
                        self.run(body, lanes.clone());
                    }
                    self.compute(select, lanes.clone());
                }
            }
        }
    }

    fn copy(&self, ty: Type, target: usize, source: usize, lanes: &Range<usize>) {
        let [target, source] = [target, source].map(|slot| self.address(slot, ty, lanes.start));
        // SAFETY: both slots have these lanes.
        unsafe { target.copy_from(source, lanes.len() * ty.bytes()) }
    }

    fn fold(&mut self, id: FoldId, body: &[Item], lanes: Range<usize>) {
        let Program { kernel, slots, variables, folded, .. } = self.program;
        let (fold, variables) = (&kernel.folds[id.index()], &variables[id.index()]);
        let carried = || {
            fold.carried
                .iter()
                .zip(variables)
                .map(|(each, &slot)| (each, kernel.ty(each.next), slot))
        };
        carried()
            .for_each(|(each, ty, slot)| self.copy(ty, slot, slots[each.initial.index()], &lanes));
        for round in 0..fold.rounds.evaluate(|id| self.parameter(id).to_i64()) {
            self.rounds[id.index()] = round;
            self.run(body, lanes.clone());
            carried()
                .for_each(|(each, ty, slot)| self.copy(ty, slot, slots[each.next.index()], &lanes));
        }
        for &(value, variable) in &folded[id.index()] {
            self.copy(kernel.ty(value), slots[value.index()], variables[variable], &lanes);
        }
    }

    fn compute(&mut self, value: Value, lanes: Range<usize>) {
        let Program { kernel, layout, slots, variables, .. } = self.program;
        let ty = kernel.ty(value);
        match *kernel.node(value) {
            Node::Op(op) => self.operate(value, op, lanes),
            Node::Parameter(parameter) => {
                self.fill(value, lanes, |block, _| block.parameter(parameter).bits())
            }
            Node::Index => self.fill(value, lanes, |block, lane| (block.start + lane) as u64),
            Node::Counter(fold) => {
                self.fill(value, lanes, |block, _| block.rounds[fold.index()] as u64)
            }
            Node::Carried(fold, k) => {
                self.copy(ty, slots[value.index()], variables[fold.index()][k as usize], &lanes)
            }
            Node::Load(input, ref address) => {
                let source = self.element(layout.inputs[input.index()], ty, address, lanes.start);
                // SAFETY: the loads of the call are within their arrays.
                unsafe {
                    transfer(
                        ty,
                        (self.lane(value, lanes.start), 1),
                        (source, address.stride),
                        lanes.len(),
                    )
                }
            }
            Node::Gather(input, position) => {
                let table = self.word::<*const u8>(layout.inputs[input.index()]);
                let length = match layout.length(input) {
                    TableLength::At(offset) => self.word(offset),
                    TableLength::Unchecked => usize::MAX,
                };
                self.fill(value, lanes, |block, lane| {
                    match usize::try_from(block.get(position, lane).to_i128()) {
                        Ok(at) if at < length => {
                            // SAFETY: the position is within the array.
                            unsafe { read_scalar(ty, table.add(at * ty.bytes())) }.bits()
                        }
                        _ => 0,
                    }
                });
            }
            Node::Recall(output, position) => {
                self.fill(value, lanes, |block, lane| block.recall(output, position, lane).bits())
            }
            Node::State(_) | Node::Folded(..) => {}
        }
    }

    fn operate(&mut self, value: Value, op: Op, lanes: Range<usize>) {
        let Program { kernel, loops, denormals, .. } = self.program;
        let ty = kernel.ty(value);
        let Some(run) = loops[value.index()] else {
            let evaluate = |block: &Self, lane| {
                op.evaluate_in(*denormals, ty, |operand| block.get(operand, lane))
            };
            return self.fill(value, lanes, |block, lane| evaluate(block, lane).bits());
        };
        let moves_bits = matches!(
            op,
            Op::Unary(Unary::Neg | Unary::Abs, _)
                | Op::Select(..)
                | Op::SelectRare(..)
                | Op::Bitcast(_)
        );
        let flush = |ty| lanes::flush(ty).filter(|_| *denormals == Denormals::Flush && !moves_bits);
        // Room for the flushed operands, and for the result before it is flushed.
        let mut spare = [const { MaybeUninit::<[u64; BLOCKS[0]]>::uninit() }; 4];
        let spare = spare.each_mut().map(|lanes| lanes.as_mut_ptr().cast::<u8>());
        let (mut operands, mut count, output) =
            ([std::ptr::null(); 3], 0, self.lane(value, lanes.start));
        op.for_each_operand(|operand| {
            operands[count] = self.lane(operand, lanes.start).cast_const();
            if let Some(flush) = flush(kernel.ty(operand)) {
                // SAFETY: the loop is for this type, and the spare lanes are enough for any.
                unsafe { flush(spare[count], [operands[count]; 3], lanes.len()) };
                operands[count] = spare[count];
            }
            count += 1;
        });
        // SAFETY: the loops were chosen for these types, and each value has aligned lanes of its own.
        unsafe {
            run(if flush(ty).is_some() { spare[3] } else { output }, operands, lanes.len());
            flush(ty).inspect(|flush| flush(output, [spare[3].cast_const(); 3], lanes.len()));
        }
    }

    fn check_faults(&mut self, count: usize) -> Result<(), Fault> {
        let faults = self.program.kernel.faults.iter().enumerate().filter_map(|(fault, &value)| {
            let lane = self.lanes(value).as_slice().bytes()[..count]
                .iter()
                .position(|&holds| holds != 0)?;
            Some(Fault { index: self.start + lane, fault })
        });
        faults.min().map_or(Ok(()), Err)
    }

    fn store(&self, Store { output, address, value }: &Store, count: usize) {
        let ty = self.program.kernel.ty(*value);
        let target = self.element(self.program.layout.outputs[output.index()], ty, address, 0);
        // SAFETY: the stores of the call are within their arrays.
        unsafe { transfer(ty, (target, address.stride), (self.lane(*value, 0), 1), count) }
    }
}

/// Copies elements between places that are given by their first element and their stride.
unsafe fn transfer(ty: Type, target: (*mut u8, i64), source: (*mut u8, i64), count: usize) {
    unsafe fn each<T>(
        target: (*mut u8, i64),
        source: (*mut u8, i64),
        count: usize,
        convert: impl Fn(T) -> T,
    ) {
        let at = |(first, stride): (*mut u8, i64), lane| {
            first.cast::<T>().wrapping_offset(lane * stride as isize)
        };
        for lane in 0..count as isize {
            // SAFETY: the caller's promise.
            unsafe { at(target, lane).write_unaligned(convert(at(source, lane).read_unaligned())) }
        }
    }
    // SAFETY: the caller promises that both places have the elements.
    unsafe {
        match ty.bytes() {
            _ if ty == Type::Bool => each(target, source, count, |byte: u8| byte.min(1)),
            size if (target.1, source.1) == (1, 1) => target.0.copy_from(source.0, count * size),
            1 => each(target, source, count, |lane: u8| lane),
            2 => each(target, source, count, |lane: u16| lane),
            4 => each(target, source, count, |lane: u32| lane),
            _ => each(target, source, count, |lane: u64| lane),
        }
    }
}
