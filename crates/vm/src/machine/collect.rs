//! A collection: its roots, in the order that decides what is promoted.

use super::{
    Machine,
    code::{Code, Site, UNMADE},
    copy::{Copier, Space},
    external::External,
    heap::NURSERY,
    stack::Frame,
    word::{Extent, WORD, Word},
};
use crate::{
    ErrorKind,
    bytecode::{Info, Payload, Static},
    error::Result,
};

/// The frames at the top, which are likely to end soon. What only they hold is not promoted early.
const RECENT_FRAMES: usize = 32;

impl Machine {
    /// Empties the nursery, and collects the old generation too if it has grown enough.
    pub fn collect(&mut self) -> Result<()> {
        if self.heap.old_weight() > self.heap.allowance {
            return self.collect_all();
        }
        let nothing = Extent { words: 0, ..self.heap.old.extent };
        self.copy_reachable(nothing);
        self.heap.statistics.minor_collections += 1;
        Ok(())
    }

    pub fn collect_all(&mut self) -> Result<()> {
        let heap = &mut self.heap;
        let stack_bytes = self.stack.top * WORD;
        let most = 2 * WORD * (heap.old_words() + 2 * NURSERY);
        let room = heap.allowance_for(most + stack_bytes).max(most);
        let emptied = heap.renew_old(room)?;
        self.stack.move_barrier(0);
        self.copy_reachable(emptied.0.extent);

        let heap = &mut self.heap;
        heap.retire(emptied);
        let externals = heap.externals().filter_map(|object| External::of(object.into()));
        let is_own = |it: &&External| !matches!(it, External::Array(array) if array.is_foreign());
        let external_bytes: usize = externals.filter(is_own).map(External::bytes).sum();
        let live = WORD * heap.old_words() + external_bytes;
        heap.statistics.major_collections += 1;
        heap.statistics.most_live_bytes = heap.statistics.most_live_bytes.max(live as u64);
        let foreign_bytes = heap.old_external_bytes.saturating_sub(external_bytes);
        let allowance = heap.allowance_for(heap.old_weight() + stack_bytes) + foreign_bytes;
        heap.allowance = allowance.min(room + heap.old_external_bytes);
        if live + WORD * heap.old_words() > heap.limit {
            heap.allowance = 0;
            return Err(ErrorKind::HeapExhausted { limit: heap.limit }.into());
        }
        Ok(())
    }

    /// Empties the young spaces and an old one, which is nothing in a minor collection.
    fn copy_reachable(&mut self, old: Extent) {
        let Machine { heap, stack, code, operands, held, .. } = self;
        let is_major = old.words > 0;
        let drops_statics = is_major && self.runs_once;
        let (young, nursery) = (heap.young.extent, heap.nursery());
        let (emptied, survivors) =
            if heap.flipped { (nursery.start, young.start) } else { (young.start, heap.end) };
        let listed = heap.remembered.len();
        let mut copier = Copier {
            emptied: [Extent { start: emptied, words: 2 * NURSERY }, old],
            nursery,
            young,
            survivors: Space::at(survivors),
            old: Space::at(heap.old_next),
            remembered: &mut heap.remembered,
            reached: vec![false; if drops_statics { code.units.len() } else { 0 }],
            unfollowed: Vec::new(),
        };

        // Nothing is a survivor yet, so the deep frames are left with only old objects.
        let clean = stack.clean();
        let recent = stack.frames(clean, stack.top, code).nth(RECENT_FRAMES);
        let recent = recent.map_or(clean, |frame| frame.start);
        let mut frames = 0;
        for frame in stack.frames(clean, recent, code) {
            scan_frame(&mut copier, frame, code, true);
            frames += 1;
        }
        for index in 0..listed {
            copier.scan(copier.remembered[index], true);
        }
        copier.drain();
        for frame in stack.frames(recent, stack.top, code) {
            scan_frame(&mut copier, frame, code, false);
            frames += 1;
        }
        stack.move_barrier(recent);
        for word in operands.iter_mut().chain(held) {
            *word = copier.moved(*word, false);
        }
        if drops_statics {
            keep_reachable_statics(&mut copier, code);
        } else {
            code.values.iter_mut().for_each(|word| *word = copier.moved(*word, false));
            copier.drain();
        }

        let (old_next, survived) = (copier.old.next, copier.survivors.next.since(survivors));
        heap.remembered.drain(..listed);
        let statistics = &mut heap.statistics;
        statistics.allocated_bytes += (WORD * heap.next.since(nursery.start)) as u64;
        statistics.copied_bytes += (WORD * (survived + old_next.since(heap.old_next))) as u64;
        statistics.scanned_frames += frames;
        (heap.next, heap.old_next, heap.flipped) = (nursery.start, old_next, !heap.flipped);
        heap.sweep(is_major);
    }
}

#[inline(always)]
fn scan_frame(copier: &mut Copier, frame: Frame, code: &Code, promote: bool) {
    copier.reach(frame.address.code());
    frame.for_each_live(code, |register| {
        frame.registers.set(register, copier.moved(frame.registers.get(register), promote));
    });
}

/// Keeps only those of the user's top-level values that some code that can still run mentions. So
/// an endless list at the top level, or `main` itself, is freed as it is consumed.
fn keep_reachable_statics(copier: &mut Copier, code: &mut Code) {
    let mut dropped: Vec<Word> = code.values.clone();
    for (slot, wanted) in code.statics.items.iter().enumerate() {
        code.values[slot] = match *wanted {
            Static::Global(global) if code.source.is_users(global) => UNMADE,
            _ => copier.moved(std::mem::replace(&mut dropped[slot], UNMADE), false),
        };
    }
    let (mut seen, mut sites) = (Vec::new(), Vec::<Site>::new());
    copier.drain();
    let mut undecided = dropped.iter().filter(|&&word| word != UNMADE).count();
    while undecided > 0
        && let Some(site) = sites.pop().or_else(|| Some(code.site(copier.unfollowed.pop()?)))
    {
        seen.resize(code.instructions.len(), false);
        if std::mem::replace(&mut seen[site], true) {
            continue;
        }
        let instruction = &code.instructions[site];
        sites.extend(instruction.targets.iter().map(|&target| target as Site));
        sites.extend(instruction.opcode.goes_on().then_some(site + 1));
        if let Payload::Object(_, _, Info::Routine(routine)) = instruction.payload {
            sites.push(routine as Site);
        }
        // The library mentions nothing of the user's.
        let Some(global) = instruction.global().filter(|&it| code.source.is_users(it)) else {
            continue;
        };
        if let Payload::Static(_) = instruction.payload {
            let slot = code.slot(&Static::Global(global));
            if let Some(word) = dropped.get_mut(slot).filter(|word| **word != UNMADE) {
                code.values[slot] = copier.moved(std::mem::replace(word, UNMADE), false);
                copier.drain();
                undecided -= 1;
            }
            if code.values[slot] != UNMADE {
                continue;
            }
        }
        sites.extend(code.link(global).ok().map(|entry| code.site(entry)));
    }
}
