//! Every device against the reference evaluator. Each test needs its device's driver.

mod accuracy;
#[path = "../../../runtime/tests/runtime/graphs.rs"]
mod graphs;
mod harness;
mod large;
mod manual;
mod pipelines;
mod suite;

use kikori_gpu::Api;
use kikori_runtime::Device;

macro_rules! on_each_device {
    ($($module:ident $api:ident $needs:literal;)*) => {$(
        mod $module {
            use super::*;
            on_each_device!(@ Api::$api, $needs, suite: primitives reductions random_kernels orc_opcodes);
            on_each_device!(@ Api::$api, $needs, accuracy: elementary_functions);
            on_each_device!(@ Api::$api, $needs, large: arrays_past_the_limit_are_split virtual_arrays_are_computed_or_supplied);
            on_each_device!(@ Api::$api, $needs, pipelines: example_pipelines);
            on_each_device!(@ Api::$api, $needs, order: jobs);
        }
    )*};
    (@ $api:expr, $needs:literal, $module:ident: $($test:ident)*) => {$(
        #[test]
        #[ignore = $needs]
        fn $test() {
            crate::$module::$test($api);
        }
    )*};
}

on_each_device! {
    opencl OpenCl "needs an OpenCL driver";
    wgpu Wgpu "needs a Vulkan, Metal or Direct3D 12 driver";
    gles2 Gles2 "needs an OpenGL ES 2.0 driver";
}

mod order {
    use crate::graphs::*;

    pub fn jobs(api: kikori_gpu::Api) {
        // The count of transfers is the device's, so no other test may be using it.
        let device = crate::harness::alone(api);
        an_independent_job_overtakes_a_blocked_one(&device);
        failure_reaches_dependants_and_no_others(&device);
        a_chain_makes_one_upload_and_one_download(&device);
    }
}

#[test]
#[ignore = "needs every driver"]
fn random_graphs_across_devices_equal_sequential_execution() {
    let gpus = Api::ALL.map(harness::shared);
    let devices: Vec<_> = gpus.iter().map(|gpu| (**gpu).clone()).chain([Device::cpu()]).collect();
    graphs::random_graphs_equal_sequential_execution(&devices, 100);
}
