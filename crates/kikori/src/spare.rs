//! What a function keeps between calls, so that the next pays for no allocation and no page fault.

use crate::{Argument, Array, Executable, Returned, Workspace};
use kikori_kernel::plan::Operand;
use kikori_runtime::Error;
use std::sync::{Mutex, PoisonError};

/// Memory is kept after a call only up to this much.
const MOST_KEPT_BYTES: usize = 64 << 20;

/// Things that no call is using, such as workspaces, for callers on any thread to share.
pub struct Spares<T>(Mutex<Vec<T>>);

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Spares<T> {
    /// The one that was kept last, if there is any.
    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()
    }

    /// Keeps one for a later call.
    pub fn keep(&self, spare: T) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(spare);
    }
}

/// A function that is one plan.
pub(crate) struct Planned {
    pub executable: Executable,
    /// The results that are cut to the lengths that the plan gives last.
    pub roomy: Vec<usize>,
    spares: Spares<Room>,
}

struct Room {
    workspace: Workspace,
    /// For a plan with roomy results, its outputs before they are cut.
    outputs: Vec<Array>,
}

impl Planned {
    pub fn new(executable: Executable, roomy: Vec<usize>) -> Self {
        Self { executable, roomy, spares: Spares::default() }
    }

    pub fn call(&self, arguments: &[Argument]) -> Result<Vec<Returned>, Error> {
        let fresh = || Room { workspace: Workspace::new(&self.executable), outputs: Vec::new() };
        let mut room = self.spares.take().unwrap_or_else(fresh);
        let results = match self.roomy[..] {
            [] => room.workspace.call_allocating(arguments),
            _ => self.call_and_cut(&mut room, arguments),
        }?;
        let outputs = room.outputs.iter().map(|array| array.as_slice().bytes().len());
        if room.workspace.bytes() + outputs.sum::<usize>() <= MOST_KEPT_BYTES {
            self.spares.keep(room);
        }
        Ok(results)
    }

    fn call_and_cut(
        &self,
        room: &mut Room,
        arguments: &[Argument],
    ) -> Result<Vec<Returned>, Error> {
        let shapes: Vec<_> = room.workspace.shapes(arguments)?.collect();
        for (position, &(ty, length)) in shapes.iter().enumerate() {
            if room.outputs.get(position).is_none_or(|output| output.len() < length) {
                room.outputs.truncate(position);
                room.outputs.push(Array::zeroed(ty, length)?);
            }
        }
        let outputs = room.outputs.iter_mut().zip(shapes);
        let mut outputs: Vec<_> =
            outputs.map(|(output, (_, length))| output.as_mut_slice().slice(0..length)).collect();
        let scalars = room.workspace.call_parallel(arguments, &mut outputs)?;

        let (scalars, lengths) = scalars.split_at(scalars.len() - self.roomy.len());
        let (mut scalars, mut outputs) = (scalars.iter().copied(), outputs.iter());
        let results = self.executable.plan().results.iter().enumerate();
        let results = results.filter_map(|(position, result)| match result {
            Operand::Scalar(_) => scalars.next().map(|scalar| Ok(Returned::Scalar(scalar))),
            Operand::Array(_) => {
                let whole = outputs.next()?.as_slice();
                let cut = self.roomy.iter().position(|&roomy| roomy == position);
                let length = cut.map_or(whole.len(), |it| lengths[it].bits() as usize);
                Some(Array::copy_of(whole.slice(0..length.min(whole.len()))).map(Returned::Array))
            }
        });
        Ok(results.collect::<Result<_, _>>()?)
    }
}
