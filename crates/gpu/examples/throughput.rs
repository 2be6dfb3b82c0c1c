//! Times the example pipelines as jobs, beside OpenCL written by hand, on data that is on the device.
#![allow(unsafe_code)]

use kikori::{Array, Buffer, Device, JobArgument, Module, Options, Scalar, Type};
use kikori_gpu::Api;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_GPU, get_all_devices};
use opencl3::memory::{self, CL_MEM_COPY_HOST_PTR, ClMem};
use opencl3::{kernel::Kernel, program::Program};
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const LEN: usize = 1 << 22;

/// A function of the examples, and the same in OpenCL C as lines of `TYPE NAME = EXPRESSION`. An
/// input has no expression, and an output's name starts with `out`.
struct Pipeline {
    file: &'static str,
    name: &'static str,
    scalars: &'static [f64],
    by_hand: &'static str,
}

const PIPELINES: [Pipeline; 5] = [
    Pipeline {
        file: "Audio",
        name: "overdrive",
        scalars: &[12.0],
        by_hand: "float x; float driven = x * 3.981f; float bent = tanh(driven); float wet = bent * 0.6f;
            float dry = x * 0.3f; float out = dry + wet",
    },
    Pipeline {
        file: "Audio",
        name: "widen",
        scalars: &[1.5],
        by_hand: "float l; float r; float sum = l + r; float mid = sum * 0.5f; float gap = l - r;
            float side = gap * 0.75f; float out0 = mid + side; float out1 = mid - side",
    },
    Pipeline {
        file: "Audio",
        name: "mix16",
        scalars: &[3000.0],
        by_hand: "short a; short b; int product = a * 3000; int shifted = product >> 11;
            short scaled = convert_short_sat(shifted); short out = add_sat(scaled, b)",
    },
    Pipeline {
        file: "Vertex",
        name: "project",
        scalars: &[0.5, 7.0],
        by_hand: "float x; float y; float z; float cx = 0.87758f * x; float sz = 0.47943f * z; float cz = 0.87758f * z;
            float sx = 0.47943f * x; float across = cx + sz; float depth = cz - sx; float out2 = depth + 7.0f;
            float out0 = across / out2; float out1 = y / out2",
    },
    Pipeline {
        file: "Pixels",
        name: "blend",
        scalars: &[],
        by_hand: "uchar alpha; uchar over; uchar under; ushort front = over * alpha; uchar rest = 255 - alpha;
            ushort back = under * rest; ushort sum = front + back; uchar out = sum / 255",
    },
];

/// The least of several times, in milliseconds.
fn time(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..9 {
        let start = Instant::now();
        work()?;
        best = best.min(start.elapsed().as_secs_f64() * 1e3);
    }
    Ok(best)
}

fn data(ty: Type) -> Result<Array> {
    let scale = if ty.is_float() { 1.0 / 256.0 } else { 1.0 };
    let period: Vec<u8> = Array::from_fn(ty, 256, |i| Scalar::from_f64(ty, i as f64 * scale))?
        .as_slice()
        .bytes()
        .into();
    Ok(Array::copy_of(
        kikori::Slice::from_bytes(ty, &period.repeat(LEN / 256)).ok_or("whole elements")?,
    )?)
}

fn as_a_job(pipeline: &Pipeline, device: Device) -> Result<f64> {
    let mut options = Options::default();
    options.runtime.device = device;
    let function = Module::load_with(format!("examples/{}.hs", pipeline.file), &options)?
        .function(pipeline.name)?;
    let (signature, executable) = (function.signature(), function.executable().ok_or("one plan")?);
    let (scalars, arrays) = signature.parameters.split_at(pipeline.scalars.len());
    let inputs = arrays
        .iter()
        .map(|port| data(port.element).map(Buffer::from))
        .collect::<Result<Vec<_>>>()?;
    let outputs: Vec<_> =
        signature.results.iter().map(|port| Buffer::new(port.element, LEN)).collect();
    let scalars = scalars
        .iter()
        .zip(pipeline.scalars)
        .map(|(port, &number)| Scalar::from_f64(port.element, number).into());
    let (arguments, outputs): (Vec<JobArgument>, Vec<_>) =
        (scalars.chain(inputs.iter().map(Into::into)).collect(), outputs.iter().collect());
    time(|| Ok(executable.submit(&arguments, &outputs, &[]).wait().map(drop)?))
}

/// The times of one kernel with every line, and of one kernel for each.
fn by_hand(lines: &str, context: &Context) -> Result<[f64; 2]> {
    let parse = |line| -> (&str, &str, Option<&str>) {
        let (declaration, expression) =
            str::split_once(line, " = ").map_or((line, None), |(left, right)| (left, Some(right)));
        let (ty, name) = declaration.trim().split_once(' ').unwrap_or_default();
        (ty, name, expression)
    };
    let lines: Vec<_> = lines.split(';').map(parse).collect();
    let arguments: Vec<_> =
        lines.iter().map(|(ty, name, _)| format!("__global {ty} *restrict {name}s")).collect();
    // The compiler drops the loads that a kernel does not use.
    let kernel = |number: usize, computes: &dyn Fn(usize) -> bool| {
        let statements =
            lines.iter().enumerate().map(|(k, (ty, name, expression))| match expression {
                Some(value) if computes(k) && (number > 0 || name.starts_with("out")) => {
                    format!("{ty} {name} = {value}; {name}s[i] = {name};")
                }
                Some(value) if computes(k) => format!("{ty} {name} = {value};"),
                _ => format!("{ty} {name} = {name}s[i];"),
            });
        format!(
            "__kernel void k{number}({}) {{ size_t i = get_global_id(0); {} }}\n",
            arguments.join(", "),
            statements.collect::<String>()
        )
    };
    let steps: Vec<_> = (0..lines.len()).filter(|&k| lines[k].2.is_some()).collect();
    let source: String = [kernel(0, &|_| true)]
        .into_iter()
        .chain(steps.iter().map(|&step| kernel(step, &|k| k == step)))
        .collect();
    let program = Program::create_and_build_from_source(context, &source, "-w")?;
    #[allow(deprecated)]
    let queue = CommandQueue::create_default(context, 0)?;
    let floats = data(Type::F32)?;
    // SAFETY: the floats are copied, and no element is larger than one.
    let allocate = |_| unsafe {
        memory::Buffer::<f32>::create(
            context,
            CL_MEM_COPY_HOST_PTR,
            LEN,
            floats.as_slice().as_ptr().cast_mut().cast(),
        )
    };
    let arrays = lines.iter().map(allocate).collect::<std::result::Result<Vec<_>, _>>()?;
    let run = |numbers: &[usize]| -> Result<f64> {
        let mut kernels = Vec::new();
        for number in numbers {
            let kernel = Kernel::create(&program, &format!("k{number}"))?;
            // SAFETY: each kernel takes every array.
            (0..).zip(&arrays).try_for_each(|(position, array)| unsafe {
                kernel.set_arg(position, &array.get())
            })?;
            kernels.push(kernel);
        }
        time(|| {
            for kernel in &kernels {
                // SAFETY: each array has an element for each work-item. The driver chooses the group's size.
                unsafe {
                    queue.enqueue_nd_range_kernel(
                        kernel.get(),
                        1,
                        std::ptr::null(),
                        &LEN,
                        std::ptr::null(),
                        &[],
                    )
                }?;
            }
            Ok(queue.finish()?)
        })
    };
    Ok([run(&[0])?, run(&steps)?])
}

fn main() -> Result<()> {
    let mut ids = [CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL]
        .into_iter()
        .flat_map(|kind| get_all_devices(kind).unwrap_or_default());
    let context = Context::from_device(&ids.next().ok_or("no OpenCL device")?.into())?;
    println!("Device: {}.\n", Api::OpenCl.open()?.description());
    println!(
        "| Pipeline | kikori | By hand, fused | Ratio | One launch for each operation | Ratio |\n|---|--:|--:|--:|--:|--:|"
    );
    for pipeline in &PIPELINES {
        let (ours, [fused, apart]) =
            (as_a_job(pipeline, Api::OpenCl.open()?)?, by_hand(pipeline.by_hand, &context)?);
        println!(
            "| `{}` | {ours:.2} | {fused:.2} | {:.2} | {apart:.2} | {:.1} |",
            pipeline.name,
            fused / ours,
            apart / ours
        );
    }
    Ok(())
}
