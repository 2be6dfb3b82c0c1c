//! What stands for `native` on processors for which there is no instruction set.
#![allow(unsafe_code)]

use crate::engine::Variant;
use crate::{Fault, Layout, Options};
use kikori_kernel::Kernel;
use std::ops::Range;

pub enum MachineCode {}

pub fn listing(_: &Kernel, _: &Options, _: &Layout) -> Option<String> {
    None
}

impl MachineCode {
    pub fn new(_: &Kernel, _: &Options, _: &Layout, _: Variant) -> Option<Self> {
        None
    }

    pub unsafe fn run(&self, _: *const u8, _: Range<usize>, _: *mut u64) -> Result<(), Fault> {
        match *self {}
    }
}
