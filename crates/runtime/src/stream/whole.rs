//! A launch whose writes depend on the order of its elements, which a stream runs on whole arrays.
#![allow(unsafe_code)]

use super::held::supply;
use super::{Pause, Phase, Stream, moment};

impl Stream {
    pub(super) fn whole_launch(&mut self) -> Result<(), Pause> {
        let (stage, frame) = (&self.executable.0.stages[self.stage], &mut self.frame);
        supply(&mut self.arrays, Some(moment(self.stage, true)), |id| {
            stage.inputs.iter().find(|input| input.id == id).map(|input| (0, 0..input.len(frame)))
        })
        .map_err(Pause::Turn)?;
        // An array that is both is pointed to for writing.
        for input in &stage.inputs {
            let start = self.arrays[input.id.index()].elements(0..input.len(frame)).as_ptr();
            input.point(frame, start);
        }
        for output in &stage.outputs {
            let mut room = self.arrays[output.id.index()].room(output.ty, 0..output.len(frame));
            output.point(frame, room.as_mut_ptr());
        }
        // SAFETY: the launch has been checked, and the frame points to whole arrays of the stream's.
        unsafe { stage.run(frame, 1) }?;
        (self.stage, self.phase) = (self.stage + 1, Phase::Scalars);
        Ok(())
    }
}
