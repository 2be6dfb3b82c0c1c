//! The linked code: instructions packed into 16-bit units, and what is known about each.
//!
//! An instruction is its opcode, the depth of its frame, a count if its opcode leaves that open,
//! its payload, its targets, its operands and its results.

use super::word::{Header, Word};
use crate::{
    bytecode::{Info, Instruction, MOST_ARGUMENTS, Opcode, Payload, Register, Static, Unit},
    error::Result,
    liveness::find_live,
    register_set::RegisterSet,
    source::Source,
};
use kikori_core::GlobalId;
use kikori_diagnostic::Span;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Where the instructions that every machine has are: [`Code::new`] writes them in this order.
pub(super) const UPDATE: u32 = 0;
pub(super) const STOP: u32 = 2;
pub(super) const BARRIER: u32 = 4;
pub(super) const RESUME: u32 = 6;
pub(super) const ENTER: u32 = 8;

/// The `Adapt` for a number of arguments, which a partial application can take to twice the most.
#[inline(always)]
pub(super) const fn adapt(arguments: usize) -> u32 {
    ENTER + 3 + 4 * arguments as u32
}

/// The value of a [`Static`] that is yet to be made. It points to nothing.
pub(super) const UNMADE: Word = Word(1);

/// An instruction's position among all that are linked.
pub(super) type Site = usize;

/// Where a global's code starts.
struct Entry {
    offset: u32,
    /// While that is a `Link`: the units that hold the offset.
    uses: Option<Vec<usize>>,
}

pub(super) struct Code {
    pub source: Source,
    pub units: Vec<u16>,
    /// With targets and routines as sites.
    pub instructions: Vec<Instruction>,
    /// The position in `units` of each site.
    pub offsets: Vec<u32>,
    /// The site at each position in `units`.
    sites: Vec<u32>,
    entries: FxHashMap<GlobalId, Entry>,
    pub statics: Numbered<Static>,
    /// One for each of `statics`.
    pub values: Vec<Word>,
    pub marks: Numbered<Span>,
}

/// Distinct things, numbered in the order in which they came.
pub(super) struct Numbered<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

impl<T: Clone + Eq + Hash> Numbered<T> {
    pub fn new() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }

    pub fn number(&mut self, item: &T) -> usize {
        *self.numbers.entry(item.clone()).or_insert_with(|| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }
}

impl Code {
    pub fn new(source: Source) -> Self {
        let mut code = Self {
            source,
            units: Vec::new(),
            instructions: Vec::new(),
            offsets: Vec::new(),
            sites: Vec::new(),
            entries: FxHashMap::default(),
            statics: Numbered::new(),
            values: Vec::new(),
            marks: Numbered::new(),
        };
        code.marks.number(&Span::NONE);
        let with_live = |opcode, payload, live: usize| Instruction {
            live: RegisterSet::EMPTY.with(&Vec::from_iter(0..live as Register)),
            ..Instruction::new(opcode, payload)
        };
        let mut instructions = vec![
            with_live(Opcode::Update, Payload::None, 1),
            with_live(Opcode::Stop, Payload::None, 1),
            with_live(Opcode::Barrier, Payload::None, 0),
            with_live(Opcode::Resume, Payload::None, 0),
            Instruction { operands: [0][..].into(), ..with_live(Opcode::Enter, Payload::None, 1) },
        ];
        let adapter = |count| with_live(Opcode::Adapt, Payload::Index(count as u32), count + 1);
        instructions.extend((0..2 * MOST_ARGUMENTS).map(adapter));
        code.append(Unit { instructions, entry: 0 });
        assert_eq!(code.offsets[..7], [UPDATE, STOP, BARRIER, RESUME, ENTER, adapt(0), adapt(1)]);
        code
    }

    #[inline]
    pub fn site(&self, offset: u32) -> Site {
        self.sites[offset as usize] as Site
    }

    #[inline]
    pub fn at(&self, offset: u32) -> &Instruction {
        &self.instructions[self.site(offset)]
    }

    /// The size of the frame that waits at an instruction.
    #[inline]
    pub fn depth(&self, offset: u32) -> usize {
        self.units[offset as usize + 1].into()
    }

    /// The position of a static's value.
    pub fn slot(&mut self, wanted: &Static) -> usize {
        let slot = self.statics.number(wanted);
        self.values.resize(self.statics.items.len(), UNMADE);
        slot
    }

    /// Where to go for a global's code, which is compiled when something gets there.
    pub fn entry(&mut self, global: GlobalId) -> u32 {
        if let Some(entry) = self.entries.get(&global) {
            return entry.offset;
        }
        let offset = self.units.len() as u32;
        self.entries.insert(global, Entry { offset, uses: Some(Vec::new()) });
        let mut link = Instruction::new(Opcode::Link, Payload::Global(global));
        // Its frame must cover any arguments. Linking never collects, so none is ever read.
        link.live = RegisterSet::EMPTY.with(&[MOST_ARGUMENTS as Register]);
        self.append(Unit { instructions: vec![link], entry: 0 });
        offset
    }

    /// Where a global's own code starts.
    pub fn link(&mut self, global: GlobalId) -> Result<u32> {
        let link = self.entry(global);
        if self.entries[&global].uses.is_none() {
            return Ok(link);
        }
        let mut unit = self.source.unit(global)?;
        find_live(&mut unit.instructions);
        unit.instructions.iter_mut().for_each(Instruction::drop_idle_moves);
        let offset = self.append(unit);
        let waiting = self.entries.insert(global, Entry { offset, uses: None });
        for position in waiting.and_then(|entry| entry.uses).unwrap_or_default() {
            self.patch(position, offset);
        }
        self.units[link as usize] = Opcode::Forward as u16;
        Ok(offset)
    }

    /// Packs a unit's instructions, and gives the offset of its entry.
    fn append(&mut self, Unit { mut instructions, entry }: Unit) -> u32 {
        for instruction in &instructions {
            if let (Some(global), false) =
                (instruction.global(), instruction.opcode == Opcode::Load)
            {
                self.entry(global);
            }
        }
        let first = self.instructions.len();
        let mut references = Vec::new();
        for instruction in &mut instructions {
            instruction.targets.iter_mut().for_each(|target| *target += first as u32);
            if let Payload::Object(_, _, Info::Routine(routine)) = &mut instruction.payload {
                *routine += first as u32;
            }
            self.offsets.push(self.units.len() as u32);
            self.pack(instruction, &mut references);
            self.sites.resize(self.units.len(), self.offsets.len() as u32 - 1);
        }
        for (position, site) in references {
            self.patch(position, self.offsets[site as usize]);
        }
        self.instructions.append(&mut instructions);
        self.offsets[first + entry as usize]
    }

    /// Notes in `references` where the offsets of sites belong.
    fn pack(&mut self, instruction: &Instruction, references: &mut Vec<(usize, u32)>) {
        let Instruction { opcode, payload, targets, results, operands, .. } = instruction;
        let (opcode, count) = specialised(*opcode, results.len(), operands.len());
        self.units.extend([opcode as u16, instruction.depth() as u16]);
        self.units.extend(count.map(|count| count as u16));
        match *payload {
            _ if opcode == Opcode::Mark => {
                let mark = self.marks.number(&instruction.span);
                self.units.push(mark.try_into().unwrap_or(0));
            }
            Payload::None | Payload::Service(_) | Payload::Operation(_, None) => {}
            Payload::Immediate(immediate) => self.put(immediate.bits().to_ne_bytes()),
            Payload::Operation(_, Some(constant)) => self.put(constant.to_ne_bytes()),
            Payload::Index(index) => self.put(index.to_ne_bytes()),
            Payload::Global(global) => self.put_entry(global),
            Payload::Static(ref wanted) => {
                let slot = self.slot(wanted) as u32;
                self.put(slot.to_ne_bytes());
            }
            Payload::Object(kind, extra, info) => {
                let size =
                    if instruction.opcode == Opcode::Match { results } else { operands }.len();
                self.put((Header::new(kind, extra, size, 0).0 as u32).to_ne_bytes());
                match info {
                    Info::Tag(tag) => self.put(tag.to_ne_bytes()),
                    Info::Global(global) => self.put_entry(global),
                    Info::Routine(site) => self.put_reference(site, references),
                }
            }
        }
        targets.iter().for_each(|&site| self.put_reference(site, references));
        self.units.extend(operands.iter().chain(results).map(|&register| register as u16));
    }

    fn put<const BYTES: usize>(&mut self, bytes: [u8; BYTES]) {
        self.units.extend(bytes.as_chunks().0.iter().map(|&pair| u16::from_ne_bytes(pair)));
    }

    fn put_reference(&mut self, site: u32, references: &mut Vec<(usize, u32)>) {
        references.push((self.units.len(), site));
        self.put([0; 4]);
    }

    fn put_entry(&mut self, global: GlobalId) {
        let entry = self.entries.get_mut(&global).expect("`append` made it");
        if let Some(uses) = &mut entry.uses {
            uses.push(self.units.len());
        }
        let offset = entry.offset;
        self.put(offset.to_ne_bytes());
    }

    fn patch(&mut self, position: usize, offset: u32) {
        let [a, b, c, d] = offset.to_ne_bytes();
        self.units[position..][..2].copy_from_slice(&[[a, b], [c, d]].map(u16::from_ne_bytes));
    }
}

/// The opcode for this many registers, and their count if it is still the general one.
fn specialised(opcode: Opcode, results: usize, operands: usize) -> (Opcode, Option<usize>) {
    use Opcode::*;
    let (forms, count): (&[Opcode], _) = match opcode {
        Jump => (&[Jump0, Jump1, Jump2, Jump3, Jump4], operands),
        Call => (&[Call, Call1, Call2, Call3, Call4], operands),
        Apply => (&[Apply, Apply1, Apply2, Apply3], operands - 1),
        TailApply => (&[TailApply, TailApply1, TailApply2, TailApply3], operands - 1),
        Build => (&[Build0, Build1, Build2, Build3, Build4], operands),
        ReturnBuilt => (&[ReturnBuilt, ReturnBuilt1, ReturnBuilt2], operands),
        Match => (&[Match, Match1, Match2, Match3, Match4], results),
        _ => return (opcode, None),
    };
    let form = forms.get(count).copied().unwrap_or(opcode);
    (form, (form == opcode).then_some(count))
}
