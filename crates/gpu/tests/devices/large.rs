//! What matters only for long arrays.

use crate::harness::alone;
use kikori_gpu::Api;
use kikori_kernel::*;
use kikori_runtime::{Argument, Device, Executable, Options, VirtualArrays};

/// Adds the index to each element, and keeps the greatest sum.
fn ramp(device: &Device, virtual_arrays: Option<VirtualArrays>) -> Executable {
    let mut builder = Builder::new("ramp");
    let (x, index, step) =
        (builder.input(Type::U64), builder.index(Type::U64), builder.parameter(Type::U64));
    let ramp = builder.add(index, step);
    let sum = builder.add(x, ramp);
    builder.output(sum);
    builder.reduce(Combine::Max, sum);
    let options = Options { device: device.clone(), virtual_arrays, ..Options::default() };
    Executable::new(Plan::elementwise(builder.finish(), Vec::new()).into(), &options).unwrap()
}

fn agrees_with_the_cpu(executable: &Executable, len: u64, step: u64) {
    let xs: Vec<_> = (0..len).map(|i| i.wrapping_mul(0x9e37_79b9_7f4a_7c15)).collect();
    let arguments = [Slice::new(&xs).into(), Argument::Scalar(step.into())];
    assert!(
        executable.call(&arguments).unwrap()
            == ramp(&Device::cpu(), None).call(&arguments).unwrap()
    );
}

/// The lengths are past the limits of Mesa's drivers. OpenCL's is too much memory for a test.
pub fn arrays_past_the_limit_are_split(api: Api) {
    let device = alone(api);
    let (len, sections) = match api {
        Api::OpenCl => (1 << 22, 1),
        Api::Wgpu => (1 << 24, 2),
        Api::Gles2 => (1 << 21, 2),
    };
    let before = device.transfers().downloads;
    agrees_with_the_cpu(&ramp(&device, None), len + 1001, 5);
    assert!(
        device.transfers().downloads - before == sections
            || !device.description().contains("software")
    );
}

pub fn virtual_arrays_are_computed_or_supplied(api: Api) {
    let device = alone(api);
    let default = if api == Api::Gles2 { 2 } else { 0 };
    for (choice, supplies) in
        [(Some(VirtualArrays::Computed), 0), (Some(VirtualArrays::Supplied), 2), (None, default)]
    {
        let (executable, before) = (ramp(&device, choice), device.transfers().uploads);
        let calls = [(5000, 1), (5000, 1), (100, 1), (100, 2)];
        calls.iter().for_each(|&(len, step)| agrees_with_the_cpu(&executable, len, step));
        assert_eq!(device.transfers().uploads - before, calls.len() as u64 + supplies);
    }
}
