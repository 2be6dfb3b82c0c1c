//! The OpenCL, wgpu and OpenGL ES 2.0 devices, a Cargo feature each.
//!
//! Drivers are loaded when a device is first opened, so a program builds and runs without any.

#[cfg(feature = "gles2")]
mod gles2;
#[cfg(feature = "opencl")]
mod opencl;
#[cfg(any(feature = "gles2", feature = "opencl", feature = "wgpu"))]
mod shared;
#[cfg(feature = "wgpu")]
mod webgpu;

use kikori_runtime::{Device, Error};
use std::sync::OnceLock;

/// A way to reach a GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Api {
    /// OpenCL 1.1 or later.
    OpenCl,
    /// Vulkan, Metal or Direct3D 12.
    Wgpu,
    /// OpenGL ES 2.0, through EGL.
    Gles2,
}

impl Api {
    /// Every one of them, whether or not this build has it.
    pub const ALL: [Api; 3] = [Api::OpenCl, Api::Wgpu, Api::Gles2];

    /// What users call its device, and the name of its Cargo feature.
    pub const fn name(self) -> &'static str {
        match self {
            Api::OpenCl => "opencl",
            Api::Wgpu => "wgpu",
            Api::Gles2 => "gles2",
        }
    }

    /// Its best device, or why there is none. Every call gives the same answer.
    pub fn open(self) -> Result<Device, Error> {
        static OPENED: [OnceLock<Result<Device, String>>; 3] = [const { OnceLock::new() }; 3];
        let opened = OPENED[self as usize].get_or_init(|| match self {
            #[cfg(feature = "opencl")]
            Api::OpenCl => opencl::OpenCl::open().map(Device::new),
            #[cfg(feature = "wgpu")]
            Api::Wgpu => webgpu::Wgpu::open().map(Device::new),
            #[cfg(feature = "gles2")]
            Api::Gles2 => gles2::Gles2::open().map(Device::new),
            #[allow(unreachable_patterns)]
            _ => Err(format!("kikori was built without the `{}` feature", self.name())),
        });
        opened.clone().map_err(|reason| Error::Unavailable { device: self.name(), reason })
    }
}
