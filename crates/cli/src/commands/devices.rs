//! `kikori devices`.

use crate::failure::Failure;
use kikori::{Error, runtime};
use std::{
    io::{self, Write},
    process::ExitCode,
};

/// List the devices that kernels can run on, and why the others are not there.
#[derive(clap::Args)]
pub struct Devices {}

impl Devices {
    pub fn run(self) -> Result<ExitCode, Failure> {
        for name in kikori::device_names() {
            let state = match kikori::device(name) {
                Ok(device) => device.description(),
                Err(Error::Call(runtime::Error::Unavailable { reason, .. })) => {
                    format!("not available: {reason}")
                }
                Err(error) => return Err(error.into()),
            };
            writeln!(io::stdout(), "{name:<10}{state}")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
