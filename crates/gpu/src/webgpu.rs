//! Vulkan, Metal and Direct3D 12, through wgpu.

use crate::Api;
use crate::shared::blocking::{check_rounds, ended};
use crate::shared::{ENTRY, allocate_results, findings, own};
use kikori_emit::{LONGEST_LAUNCH, Language, ROW_GROUPS, Shader, ShaderOptions, WORKGROUP};
use kikori_kernel::{Denormals, Kernel, Scalar, Slice, SliceMut, Type};
use kikori_runtime::{Call, Capabilities, Driver, Error, Handle, Launched, VirtualArrays};
use pollster::block_on;
use std::sync::{Arc, mpsc};
use wgpu::{BufferUsages, ErrorFilter, Features};

const API: Api = Api::Wgpu;

/// Copies are of whole words.
const WORD: usize = wgpu::COPY_BUFFER_ALIGNMENT as usize;

pub struct Wgpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    capabilities: Capabilities,
    is_cpu: bool,
}

struct Program {
    shader: Shader,
    layout: wgpu::BindGroupLayout,
    pipeline: wgpu::ComputePipeline,
}

struct Memory {
    buffer: wgpu::Buffer,
    len: usize,
}

impl Wgpu {
    pub fn open() -> Result<Self, String> {
        let descriptor = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let instance = wgpu::Instance::new(descriptor.with_env());
        let power_preference =
            wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
        let adapter = block_on(instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference,
            ..Default::default()
        }))
        .map_err(|_| "no driver for Vulkan, Metal or Direct3D 12 has a device")?;
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let array_bytes =
            limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(i32::MAX as u64)
                as usize
                / 8
                * 8;
        let required_features =
            adapter.features() & (Features::SHADER_F64 | Features::SHADER_INT64);
        let descriptor = wgpu::DeviceDescriptor {
            required_features,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) =
            block_on(adapter.request_device(&descriptor)).map_err(|error| error.to_string())?;
        let is_cpu = info.device_type == wgpu::DeviceType::Cpu;
        let capabilities = Capabilities {
            name: API.name(),
            description: format!(
                "{}, {:?}{}",
                info.name,
                info.backend,
                if is_cpu { " (software)" } else { "" }
            ),
            array_bytes,
            launch_elements: LONGEST_LAUNCH,
            scan_elements: 1 << 12,
            virtual_arrays: VirtualArrays::Computed,
            wait_lists: false,
        };
        Ok(Self { device, queue, capabilities, is_cpu })
    }

    /// wgpu panics at an error that no scope catches.
    fn caught<T>(&self, work: impl FnOnce() -> T) -> Result<T, Error> {
        let filters = [ErrorFilter::OutOfMemory, ErrorFilter::Validation, ErrorFilter::Internal];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let result = work();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        errors.last().map_or(Ok(result), |error| Err(API.failed(error)))
    }

    fn buffer(&self, bytes: usize, usage: BufferUsages) -> wgpu::Buffer {
        // An empty buffer cannot be bound.
        let size = bytes.max(1).next_multiple_of(8) as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<(), Error> {
        let submission = self.caught(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()])
        })?;
        let wait = wgpu::PollType::Wait { submission_index: submission, timeout: None };
        self.device.poll(wait).map(drop).map_err(|error| API.failed(error))
    }
}

impl Driver for Wgpu {
    fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    fn compile(&self, kernel: &Kernel, denormals: Denormals) -> Result<Handle, Error> {
        let (device, features) = (&self.device, self.device.features());
        let options = ShaderOptions {
            floats_64: features.contains(Features::SHADER_F64),
            integers_64: features.contains(Features::SHADER_INT64),
            lockstep: !self.is_cpu,
            ..ShaderOptions::new(Language::Wgsl, denormals)
        };
        let shader = API.shader(kernel, options)?;
        let arrays = kernel.inputs.len() + kernel.outputs.len() + shader.results.len();
        let limit = device.limits().max_storage_buffers_per_shader_stage as usize;
        if arrays > limit {
            return Err(API.refuses(format!(
                "a kernel of {arrays} arrays and scalar results; its limit is {limit}"
            )));
        }
        let entry = |binding: usize| {
            let storage =
                wgpu::BufferBindingType::Storage { read_only: binding <= kernel.inputs.len() };
            let ty = if binding == 0 { wgpu::BufferBindingType::Uniform } else { storage };
            let ty =
                wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry {
                binding: binding as u32,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            }
        };
        let entries: Vec<_> = (0..=arrays).map(entry).collect();
        let source = wgpu::ShaderSource::Wgsl(shader.sources().collect::<String>().into());
        let (layout, pipeline) = self.caught(|| {
            let module =
                device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let groups = wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&layout)],
                ..Default::default()
            };
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&device.create_pipeline_layout(&groups)),
                module: &module,
                entry_point: Some(ENTRY),
                compilation_options: Default::default(),
                cache: None,
            });
            (layout, pipeline)
        })?;
        Ok(Arc::new(Program { shader, layout, pipeline }))
    }

    fn allocate(&self, ty: Type, len: usize) -> Result<Handle, Error> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Arc::new(Memory { buffer: self.caught(|| self.buffer(len * ty.bytes(), usage))?, len }))
    }

    fn upload(&self, array: &Handle, elements: Slice) -> Result<(), Error> {
        let (buffer, (words, rest)) =
            (&own::<Memory>(array).buffer, elements.bytes().as_chunks::<WORD>());
        self.submit(|_| {
            self.queue.write_buffer(buffer, 0, words.as_flattened());
            if !rest.is_empty() {
                self.queue.write_buffer(
                    buffer,
                    size_of_val(words) as u64,
                    &[rest, &[0; WORD]].concat()[..WORD],
                );
            }
        })
    }

    fn download(&self, array: &Handle, first: usize, mut elements: SliceMut) -> Result<(), Error> {
        let (ty, start) = (elements.ty(), first * elements.ty().bytes());
        let wanted = start % WORD..start % WORD + elements.len() * ty.bytes();
        let size = wanted.end.next_multiple_of(WORD);
        let staging =
            self.caught(|| self.buffer(size, BufferUsages::MAP_READ | BufferUsages::COPY_DST))?;
        let (sender, mapped) = mpsc::channel();
        self.submit(|encoder| {
            encoder.copy_buffer_to_buffer(
                &own::<Memory>(array).buffer,
                (start - wanted.start) as u64,
                &staging,
                0,
                size as u64,
            );
            encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., move |outcome| {
                sender.send(outcome).unwrap_or(())
            });
        })?;
        // Another thread's poll may be the one that maps the buffer.
        mapped.recv().map_err(|error| API.failed(error))?.map_err(|error| API.failed(error))?;
        let bytes = staging.get_mapped_range(..).map_err(|error| API.failed(error))?;
        elements.copy_from(Slice::from_bytes(ty, &bytes[wanted]).expect("whole elements"));
        Ok(())
    }

    fn launch(&self, program: &Handle, call: &Call) -> Result<Launched, Error> {
        let Program { shader, layout, pipeline } = own(program);
        check_rounds(API, self, shader, call)?;
        let results = allocate_results(self, shader, call.length)?;
        let scalars = shader.uniform_values(call.length, call.parameters, |input| {
            own::<Memory>(&call.inputs[input.index()]).len
        });
        let word = |scalar: Scalar| {
            if scalar.ty().is_signed() { scalar.to_i64() as u64 } else { scalar.bits() }
        };
        let scalars: Vec<_> =
            scalars.into_iter().flat_map(|scalar| word(scalar).to_le_bytes()).collect();
        self.submit(|encoder| {
            let uniforms = self.buffer(
                scalars.len().next_multiple_of(16),
                BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            );
            self.queue.write_buffer(&uniforms, 0, &scalars);
            let arrays = call
                .inputs
                .iter()
                .chain(call.outputs)
                .chain(&results)
                .map(|array| &own::<Memory>(array).buffer);
            let entries: Vec<_> = ((0..).zip([&uniforms].into_iter().chain(arrays)))
                .map(|(binding, buffer)| wgpu::BindGroupEntry {
                    binding,
                    resource: buffer.as_entire_binding(),
                })
                .collect();
            let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            });
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &bindings, &[]);
            let groups = shader.invocations(call.length).div_ceil(WORKGROUP);
            pass.dispatch_workgroups(
                groups.min(ROW_GROUPS) as u32,
                groups.div_ceil(ROW_GROUPS) as u32,
                1,
            );
        })?;
        findings(self, shader, call.length, &results).map(ended)
    }
}
