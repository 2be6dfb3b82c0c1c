//! Devices by name.

use crate::Error;
use kikori_runtime::Device;

const NAMES: [&str; 2] = ["cpu", "portable"];

/// The device of this name.
pub fn device(name: &str) -> Result<Device, Error> {
    match name {
        "cpu" => Ok(Device::cpu()),
        "portable" => Ok(Device::portable()),
        _ => Err(Error::UnknownDevice {
            name: name.into(),
            available: NAMES.map(String::from).into(),
        }),
    }
}
