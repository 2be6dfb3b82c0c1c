//! Devices by name.

use crate::Error;
use kikori_gpu::Api;
use kikori_runtime::Device;

/// The name of every device, whether or not this machine and this build have it.
pub fn device_names() -> impl Iterator<Item = &'static str> {
    ["cpu", "portable"].into_iter().chain(Api::ALL.map(Api::name))
}

/// The device of this name, or why it is not there. A GPU needs the Cargo feature of its name.
pub fn device(name: &str) -> Result<Device, Error> {
    match (name, Api::ALL.into_iter().find(|api| api.name() == name)) {
        ("cpu", _) => Ok(Device::cpu()),
        ("portable", _) => Ok(Device::portable()),
        (_, Some(api)) => Ok(api.open()?),
        (_, None) => Err(Error::UnknownDevice {
            name: name.into(),
            available: device_names().map(String::from).collect(),
        }),
    }
}
