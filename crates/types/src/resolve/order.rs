//! Sorts bindings so that each follows those that it needs.

use crate::resolved::{Binding, Group};
use kikori_core::components;
use rustc_hash::FxHashMap;

/// Groups the bindings of a block, given the positions of those that each mentions.
pub(super) fn groups(bindings: Vec<Binding>, mentions: &[Vec<usize>]) -> Vec<Group> {
    let signed: Vec<bool> = bindings.iter().map(|binding| binding.signature.is_some()).collect();
    let mut bindings: Vec<_> = bindings.into_iter().map(Some).collect();
    let group = |members: Vec<usize>| {
        let recursive = members.len() > 1 || mentions[members[0]].contains(&members[0]);
        let inner: FxHashMap<usize, usize> = members.iter().copied().zip(0..).collect();
        let needs_type_of = |&member: &usize| {
            let unsigned = mentions[member].iter().filter(|&&other| !signed[other]);
            unsigned.filter_map(|other| inner.get(other).copied()).collect()
        };
        let steps = components(&members.iter().map(needs_type_of).collect::<Vec<_>>());
        let take = |step: Vec<usize>| {
            step.into_iter().filter_map(|at| bindings[members[at]].take()).collect()
        };
        Group { recursive, steps: steps.into_iter().map(take).collect() }
    };
    components(mentions).into_iter().map(group).collect()
}
