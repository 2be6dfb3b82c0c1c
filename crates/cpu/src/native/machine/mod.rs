//! What every instruction set shares: instructions on virtual registers, the scheduler and the
//! register allocator.

pub mod allocate;
pub mod code;
pub mod instruction;
mod liveness;
mod schedule;

use super::isa;
use crate::Options;
use code::Code;

/// Encoded code, after its constants.
pub struct Assembly {
    pub bytes: Vec<u8>,
    /// The offset of the first instruction.
    pub entry: usize,
    /// The instructions as text, if that was asked for.
    pub listing: Option<String>,
}

impl Assembly {
    pub fn list(&mut self, line: impl FnOnce() -> String) {
        if let Some(listing) = &mut self.listing {
            listing.extend([&line(), "\n"]);
        }
    }
}

/// The most stack that machine code may take. Kernels that need more run on the portable back end.
const MOST_STACK: usize = 128 << 10;

/// The registers of each class that [`Options::scarce_registers`] leaves.
const SCARCE: [usize; 3] = [4, 5, 3];

/// Schedules, allocates and encodes, unless the code is too large or would take too much stack.
pub fn assemble(mut code: Code, options: &Options, listing: bool) -> Option<Assembly> {
    let mut registers = isa::registers(options.instruction_set);
    if options.scarce_registers {
        registers.classes.iter_mut().zip(SCARCE).for_each(|(class, count)| class.truncate(count));
    }
    schedule::schedule(&mut code);
    allocate::allocate(&mut code, &registers);
    if code.stack > MOST_STACK {
        return None;
    }
    let mut bytes = std::mem::take(&mut code.pool);
    bytes.resize(bytes.len().next_multiple_of(code::WIDEST), 0);
    bytes.reserve(8 * code.instructions.len() + 256);
    let assembly = Assembly { entry: bytes.len(), bytes, listing: listing.then(String::new) };
    isa::encode(&code, assembly)
}
