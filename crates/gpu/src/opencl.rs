//! OpenCL. Launches go into an out-of-order queue as soon as they are submitted, with wait lists;
//! what is not a launch of this device is a user event there.
#![allow(unsafe_code)]

use crate::Api;
use crate::shared::{ENTRY, allocate_results, findings, own};
use kikori_emit::{LONGEST_LAUNCH, Language, Shader, ShaderOptions};
use kikori_kernel::{Denormals, Kernel, Slice, SliceMut, Type};
use kikori_runtime::{
    Call, Capabilities, Driver, Error, Event, Handle, HostEvent, Launched, VirtualArrays,
};
use opencl3::command_queue::{self, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{
    CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU,
    CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, Device,
};
use opencl3::error_codes::{ClError, DLOPEN_RUNTIME_LOAD_FAILED};
use opencl3::event::{self, CL_COMPLETE};
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE, ClMem};
use opencl3::types::{CL_BLOCKING, cl_event, cl_int};
use opencl3::{kernel, platform, program};
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

const API: Api = Api::OpenCl;

/// Work-items in a group. A CPU runs a group as one loop, and so likes them long.
const GPU_GROUP: usize = 256;
const CPU_GROUP: usize = 4096;

#[derive(Clone)]
pub struct OpenCl(Arc<Shared>);

struct Shared {
    launches: CommandQueue,
    /// Apart from the launches, which may be blocked.
    transfers: CommandQueue,
    context: Context,
    capabilities: Capabilities,
    build_options: &'static str,
    floats_64: bool,
    is_cpu: bool,
}

struct Program {
    shader: Shader,
    /// Its arguments are part of it, from when they are set until it is queued.
    kernel: Mutex<kernel::Kernel>,
    group: usize,
}

struct Memory {
    buffer: Buffer<u8>,
    len: usize,
}

/// The marker of a launch's event.
struct Command(event::Event);

fn failed(error: impl Into<ClError>) -> Error {
    API.failed(error.into())
}

/// Refuses a device whose `version` is that of OpenCL 1.0.
fn check_version(name: &str, version: &str) -> Result<(), String> {
    if version.split(' ').nth(1) == Some("1.0") {
        return Err(format!(
            "{name} has only OpenCL 1.0, which lacks the user events that order jobs; 1.1 is needed"
        ));
    }
    Ok(())
}

impl OpenCl {
    /// Prefers a GPU.
    pub fn open() -> Result<Self, String> {
        let platforms = platform::get_platforms().map_err(|error| match error.0 {
            DLOPEN_RUNTIME_LOAD_FAILED => "no OpenCL library is installed".into(),
            _ => format!("no OpenCL driver is installed ({error})"),
        })?;
        let ids = platforms
            .iter()
            .flat_map(|platform| platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default());
        let mut devices: Vec<_> = ids.map(Device::new).collect();
        devices.sort_by_key(|device| device.dev_type().unwrap_or(0) & CL_DEVICE_TYPE_GPU == 0);
        let mut reason = None;
        for device in devices {
            match Self::on(device) {
                Ok(driver) => return Ok(driver),
                Err(refusal) => reason = reason.or(Some(refusal)),
            }
        }
        Err(reason.unwrap_or_else(|| "the OpenCL drivers have no device".into()))
    }

    fn on(device: Device) -> Result<Self, String> {
        let (name, version) = (device.name()?, device.version()?);
        check_version(&name, &version)?;
        let context = Context::from_device(&device)?;
        let out_of_order =
            device.queue_on_host_properties()? & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        // The function that replaced this one needs OpenCL 2.0.
        #[allow(deprecated)]
        let queue = |properties| CommandQueue::create_default(&context, properties);
        let is_cpu = device.dev_type()? & CL_DEVICE_TYPE_CPU != 0;
        let rounds_correctly =
            device.single_fp_config()? & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0;
        let version: Vec<_> = version.split(' ').take(3).collect();
        Ok(Self(Arc::new(Shared {
            launches: queue(out_of_order)?,
            transfers: queue(0)?,
            capabilities: Capabilities {
                name: API.name(),
                description: format!(
                    "{name}, {}{}",
                    version.join(" ").trim(),
                    if is_cpu { " (software)" } else { "" }
                ),
                array_bytes: device.max_mem_alloc_size()?.min(i32::MAX as u64) as usize,
                launch_elements: LONGEST_LAUNCH,
                // A display's driver ends a kernel that runs for seconds.
                scan_elements: 1 << 20,
                virtual_arrays: VirtualArrays::Computed,
                wait_lists: out_of_order != 0,
            },
            context,
            build_options: if rounds_correctly {
                "-w -cl-fp32-correctly-rounded-divide-sqrt"
            } else {
                "-w"
            },
            floats_64: device.extensions()?.contains("cl_khr_fp64"),
            is_cpu,
        })))
    }

    /// What stands for an event in a wait list. A failure is the runtime's to pass on: drivers
    /// differ in what they do with a failed user event, and a kernel is harmless on any data.
    fn command_for(&self, event: &Event) -> Result<Handle, Error> {
        if let Some(marker) = event.marker().filter(|marker| marker.is::<Command>()) {
            return Ok(marker.clone());
        }
        let user = Arc::new(Command(event::Event::new(
            event::create_user_event(self.0.context.get()).map_err(failed)?,
        )));
        let fired = user.clone();
        event.then(move |_| {
            event::set_user_event_status(fired.0.get(), CL_COMPLETE)
                .expect("a live user event, set once")
        });
        Ok(user)
    }
}

impl Driver for OpenCl {
    fn capabilities(&self) -> &Capabilities {
        &self.0.capabilities
    }

    fn compile(&self, kernel: &Kernel, denormals: Denormals) -> Result<Handle, Error> {
        let Shared { context, floats_64, is_cpu, build_options, .. } = &*self.0;
        let options = ShaderOptions {
            floats_64: *floats_64,
            lockstep: !is_cpu,
            ..ShaderOptions::new(Language::OpenCl, denormals)
        };
        let shader = API.shader(kernel, options)?;
        let source: String = shader.sources().collect();
        let program =
            program::Program::create_and_build_from_source(context, &source, build_options)
                .map_err(|log| API.failed(log))?;
        let kernel = kernel::Kernel::create(&program, ENTRY).map_err(failed)?;
        let wanted = if *is_cpu && shader.results.is_empty() { CPU_GROUP } else { GPU_GROUP };
        let group =
            kernel.get_work_group_size(context.default_device()).map_err(failed)?.min(wanted);
        Ok(Arc::new(Program { shader, kernel: Mutex::new(kernel), group }))
    }

    fn allocate(&self, ty: Type, len: usize) -> Result<Handle, Error> {
        // SAFETY: no memory of the host is named.
        let buffer = unsafe {
            Buffer::create(
                &self.0.context,
                CL_MEM_READ_WRITE,
                len.max(1) * ty.bytes(),
                ptr::null_mut(),
            )
        };
        Ok(Arc::new(Memory { buffer: buffer.map_err(failed)?, len }))
    }

    fn upload(&self, array: &Handle, elements: Slice) -> Result<(), Error> {
        if elements.is_empty() {
            return Ok(());
        }
        let (queue, buffer, bytes) =
            (self.0.transfers.get(), own::<Memory>(array).buffer.get(), elements.bytes());
        // SAFETY: the write blocks, so the bytes outlive it.
        let written = unsafe {
            command_queue::enqueue_write_buffer(
                queue,
                buffer,
                CL_BLOCKING,
                0,
                bytes.len(),
                bytes.as_ptr().cast(),
                0,
                ptr::null(),
            )
        };
        // A blocking write promises only that the bytes have been taken, and launches are in another queue.
        event::Event::new(written.map_err(failed)?).wait().map_err(failed)
    }

    fn download(&self, array: &Handle, first: usize, mut elements: SliceMut) -> Result<(), Error> {
        if elements.is_empty() {
            return Ok(());
        }
        let (queue, buffer, size) =
            (self.0.transfers.get(), own::<Memory>(array).buffer.get(), elements.ty().bytes());
        let (offset, bytes, target) =
            (first * size, elements.len() * size, elements.as_mut_ptr().cast());
        // SAFETY: the read blocks, and there is room for it. Kernels write `Bool`s as 0 or 1.
        let read = unsafe {
            command_queue::enqueue_read_buffer(
                queue,
                buffer,
                CL_BLOCKING,
                offset,
                bytes,
                target,
                0,
                ptr::null(),
            )
        };
        read.map(|read| drop(event::Event::new(read))).map_err(failed)
    }

    fn launch(&self, handle: &Handle, call: &Call) -> Result<Launched, Error> {
        let Program { shader, kernel, group } = own(handle);
        let results = allocate_results(self, shader, call.length)?;
        let after = call
            .after
            .iter()
            .map(|event| self.command_for(event))
            .collect::<Result<Vec<_>, _>>()?;
        let wait_list: Vec<_> =
            after.iter().map(|command| own::<Command>(command).0.get()).collect();
        let scalars = shader.uniform_values(call.length, call.parameters, |input| {
            own::<Memory>(&call.inputs[input.index()]).len
        });

        let kernel = kernel.lock().unwrap_or_else(PoisonError::into_inner);
        let mut position = 0..;
        for (array, position) in
            call.inputs.iter().chain(call.outputs).chain(&results).zip(&mut position)
        {
            // SAFETY: the shader takes its arrays first.
            unsafe { kernel.set_arg(position, &own::<Memory>(array).buffer.get()) }
                .map_err(failed)?;
        }
        for (scalar, position) in scalars.into_iter().zip(position) {
            let bytes = scalar.bits().to_le_bytes();
            // SAFETY: the shader takes these scalars next, and the bytes are copied.
            unsafe {
                kernel::set_kernel_arg(
                    kernel.get(),
                    position,
                    scalar.ty().bytes(),
                    bytes.as_ptr().cast(),
                )
            }
            .map_err(failed)?;
        }
        let enqueue = |first: usize, items: usize, group: usize, after: &[cl_event]| {
            // SAFETY: every argument is set, and the runtime has checked the bounds.
            unsafe {
                self.0.launches.enqueue_nd_range_kernel(
                    kernel.get(),
                    1,
                    &first,
                    &items,
                    &group,
                    after,
                )
            }
        };
        // What does not fill a group runs in groups of one: a driver may compile anew for each size.
        let items = shader.invocations(call.length);
        let queued = match (items - items % group, items % group) {
            (0, rest) => enqueue(0, rest, 1, &wait_list),
            (whole, 0) => enqueue(0, whole, *group, &wait_list),
            (whole, rest) => enqueue(whole, rest, 1, &wait_list)
                .and_then(|tail| enqueue(0, whole, *group, &[tail.get()])),
        };

        drop(kernel);

        let (command, end) = (Arc::new(Command(queued.map_err(failed)?)), HostEvent::new());
        let done = end.event();
        end.mark(command.clone());
        self.0.launches.flush().map_err(failed)?;
        command
            .0
            .set_callback(CL_COMPLETE, on_end, Box::into_raw(Box::new(end)).cast())
            .map_err(failed)?;
        let (driver, handle, length) = (self.clone(), handle.clone(), call.length);
        let collect =
            Box::new(move || findings(&driver, &own::<Program>(&handle).shader, length, &results));
        Ok(Launched { done, collect })
    }
}

extern "C" fn on_end(_: cl_event, status: cl_int, end: *mut c_void) {
    // SAFETY: `launch` boxed this for a callback that is made once.
    let end = unsafe { Box::from_raw(end.cast::<HostEvent>()) };
    end.finish(if status == CL_COMPLETE { Ok(Vec::new()) } else { Err(failed(status)) });
}

#[cfg(test)]
mod tests {
    use super::check_version;

    #[test]
    fn only_opencl_1_0_is_refused() {
        assert!(check_version("Old", "OpenCL 1.0 CUDA").unwrap_err().contains("user events"));
        assert_eq!(check_version("New", "OpenCL 1.1 Mesa 21.0"), Ok(()));
    }
}
