//! Cheney's copying of what is reachable, into the survivor space and the old space.

use super::word::{Extent, Header, Object, Pointer, Word};
use crate::bytecode::Kind;

/// A space being filled. The objects from `scanned` on still point to where things were.
#[derive(Clone, Copy)]
pub(super) struct Space {
    scanned: Pointer,
    pub next: Pointer,
}

impl Space {
    pub fn at(start: Pointer) -> Self {
        Self { scanned: start, next: start }
    }

    #[inline(always)]
    fn next_unscanned(&mut self) -> Option<Object> {
        let object = Object(self.scanned);
        (self.scanned < self.next).then(|| {
            self.scanned = object.fields().plus(object.header().size());
            object
        })
    }
}

/// One collection.
pub(super) struct Copier<'a> {
    /// The young spaces being emptied, and the old one in a major collection.
    pub emptied: [Extent; 2],
    pub nursery: Extent,
    pub young: Extent,
    pub survivors: Space,
    pub old: Space,
    /// Old objects that are left pointing to survivors.
    pub remembered: &'a mut Vec<Object>,
    /// If it is not empty: for each position in the code, whether an object has it as its own.
    pub reached: Vec<bool>,
    /// Those positions, until they are followed.
    pub unfollowed: Vec<u32>,
}

impl Copier<'_> {
    #[inline(always)]
    fn is_emptied(&self, object: Object) -> bool {
        self.emptied[0].contains(object) || self.emptied[1].contains(object)
    }

    /// Where a value is from now on. What an old object holds is promoted at once.
    #[inline(always)]
    pub fn moved(&mut self, mut word: Word, promote: bool) -> Word {
        loop {
            let Some(object) = word.object().filter(|&object| self.is_emptied(object)) else {
                return word;
            };
            if let Some(moved) = object.forwarded() {
                return moved.into();
            }
            let header = object.header();
            let kind = header.kind();
            if kind == Kind::Indirection || (kind == Kind::Selector && self.select(object)) {
                word = object.field(0);
                continue;
            }
            let copy = if promote || !self.nursery.contains(object) {
                Self::copy(object, header, &mut self.old)
            } else {
                Self::copy(object, header, &mut self.survivors)
            };
            return copy.into();
        }
    }

    #[inline(always)]
    fn copy(object: Object, header: Header, space: &mut Space) -> Object {
        let copy = Object(space.next);
        space.next = copy.fields().plus(header.size());
        copy.set_header(header);
        let mut index = 0;
        while index < header.size() {
            copy.fields().set(index, object.field(index));
            index += 1;
        }
        object.0.set(0, copy);
        copy
    }

    /// What a word leads to through indirections, whether or not they have moved.
    fn followed(mut word: Word) -> Option<Object> {
        loop {
            let object = word.object()?;
            word = match object.forwarded() {
                Some(moved) => moved.into(),
                None if object.header().kind() == Kind::Indirection => object.field(0),
                None => return Some(object),
            };
        }
    }

    /// Turns a selector into its field if the whole is evaluated, so that it keeps no other part.
    #[inline(never)]
    fn select(&mut self, selector: Object) -> bool {
        let index = selector.header().extra();
        let has_field = |whole: &Object| {
            whole.header().kind() == Kind::Constructor && index < whole.header().size()
        };
        let field = Self::followed(selector.field(0)).filter(has_field).map(|it| it.field(index));
        // A selector that selects itself stays, to be found out when it is evaluated.
        let field = field.filter(|&field| Self::followed(field) != Some(selector));
        field.inspect(|&field| selector.overwrite(Kind::Indirection, 0, field)).is_some()
    }

    pub fn reach(&mut self, code: u32) {
        if let Some(reached @ false) = self.reached.get_mut(code as usize) {
            *reached = true;
            self.unfollowed.push(code);
        }
    }

    /// Updates an object's fields.
    #[inline(always)]
    pub fn scan(&mut self, object: Object, is_old: bool) {
        let header = object.header();
        match header.kind() {
            Kind::Wide | Kind::External => return,
            _ if self.reached.is_empty() => {}
            Kind::Function | Kind::Thunk | Kind::Selector => self.reach(header.info()),
            _ => {}
        }
        let mut holds_young = false;
        for index in 0..header.size() {
            let moved = self.moved(object.field(index), is_old);
            object.fields().set(index, moved);
            holds_young |= moved.object().is_some_and(|it| self.young.contains(it));
        }
        if is_old && header.kind() == Kind::Reference {
            object.set_header(Header::new(Kind::Reference, holds_young.into(), 1, 0));
        }
        if is_old && holds_young {
            self.remembered.push(object);
        }
    }

    /// Copies all that the copies so far can reach.
    pub fn drain(&mut self) {
        loop {
            while let Some(object) = self.old.next_unscanned() {
                self.scan(object, true);
            }
            if self.survivors.scanned == self.survivors.next {
                return;
            }
            while let Some(object) = self.survivors.next_unscanned() {
                self.scan(object, false);
            }
        }
    }
}
