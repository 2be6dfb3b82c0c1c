//! A device with memory of its own and tiny limits, whose launches are the reference evaluator's.

use kikori_kernel::{Array, CallError, Denormals, Kernel, Slice, SliceMut, Type};
use kikori_runtime::*;
use std::sync::Mutex;

struct Simulated(Capabilities);

pub fn device(array_bytes: usize, wait_lists: bool) -> Device {
    Device::new(Simulated(Capabilities {
        name: "simulated",
        description: String::new(),
        array_bytes,
        launch_elements: 1 << 12,
        scan_elements: 1 << 12,
        virtual_arrays: VirtualArrays::Computed,
        wait_lists,
    }))
}

fn memory(array: &Handle) -> std::sync::MutexGuard<'_, Array> {
    array.downcast_ref::<Mutex<Array>>().unwrap().try_lock().expect("nothing else uses the array")
}

impl Driver for Simulated {
    fn capabilities(&self) -> &Capabilities {
        &self.0
    }

    fn compile(&self, kernel: &Kernel, _: Denormals) -> Result<Handle, Error> {
        kernel.verify().unwrap();
        Ok(std::sync::Arc::new(kernel.clone()))
    }

    fn allocate(&self, ty: Type, len: usize) -> Result<Handle, Error> {
        assert!(len * ty.bytes() <= self.0.array_bytes);
        let rubbish = Array::from_fn(ty, len, |_| kikori_kernel::Scalar::from_i128(ty, 77))?;
        Ok(std::sync::Arc::new(Mutex::new(rubbish)))
    }

    fn upload(&self, array: &Handle, elements: Slice) -> Result<(), Error> {
        memory(array).as_mut_slice().copy_from(elements);
        Ok(())
    }

    fn download(&self, array: &Handle, first: usize, mut elements: SliceMut) -> Result<(), Error> {
        elements.copy_from(copy(array).as_slice().slice(first..first + elements.len()));
        Ok(())
    }

    fn launch(&self, program: &Handle, call: &Call) -> Result<Launched, Error> {
        let (program, length, parameters) =
            (program.clone(), call.length, call.parameters.to_vec());
        let (inputs, outputs, after) =
            (call.inputs.to_vec(), call.outputs.to_vec(), call.after.to_vec());
        let (end, (sender, receiver)) = (HostEvent::new(), std::sync::mpsc::channel());
        let done = end.event();
        std::thread::spawn(move || {
            after.iter().for_each(|event| drop(event.wait()));
            let inputs: Vec<_> = inputs.iter().map(copy).collect();
            let inputs: Vec<_> = inputs.iter().map(Array::as_slice).collect();
            let mut guards: Vec<_> = outputs.iter().map(memory).collect();
            let mut outputs: Vec<_> = guards.iter_mut().map(|array| array.as_mut_slice()).collect();
            let kernel = program.downcast_ref::<Kernel>().unwrap();
            let findings =
                kernel.evaluate(length, &parameters, &inputs, &mut outputs, Denormals::Keep);
            drop(guards);
            let _ = sender.send(findings.map_err(|error| match error {
                CallError::Fault { index, fault } => Fault { index, fault },
                error => panic!("{error}"),
            }));
            end.fire();
        });
        Ok(Launched { done, collect: Box::new(move || Ok(receiver.recv().unwrap())) })
    }
}

fn copy(array: &Handle) -> Array {
    array.downcast_ref::<Mutex<Array>>().unwrap().lock().unwrap().clone()
}
