//! Launching a kernel on a device with its own memory, in sections if its limits require.
#![allow(unsafe_code)]

use crate::device::Remote;
use crate::section::{Sectioned, Whole};
use crate::supply::{Supplied, Supplier};
use crate::{
    Call, Error, Event, Fault, Findings, Handle, Launched, Options, RawArray, VirtualArrays,
};
use kikori_kernel::{Assumptions, Denormals, Kernel, Node, Scalar, Type};
use std::ops::Range;
use std::sync::Arc;

/// Where an array is.
#[derive(Clone)]
pub(crate) enum Place {
    Device { array: Handle, len: usize },
    Host(RawArray),
}

impl Place {
    fn len(&self) -> usize {
        match self {
            Place::Device { len, .. } | Place::Host(RawArray { len, .. }) => *len,
        }
    }
}

/// A kernel that a driver has compiled.
pub(crate) struct Program {
    remote: Arc<Remote>,
    kernel: Kernel,
    sectioned: Sectioned,
    supplier: Option<Supplier>,
    code: Handle,
    /// Whether it uses the index, which it takes to have 32 bits.
    indexed: bool,
    denormals: Denormals,
}

/// A launch that may not have ended.
pub(crate) enum Queued {
    Running(Launched),
    Ended(Findings),
}

impl Queued {
    pub fn end(&self) -> Option<&Event> {
        if let Queued::Running(launched) = self { Some(&launched.done) } else { None }
    }

    pub fn wait(self) -> Result<Findings, Error> {
        match self {
            Queued::Running(Launched { done, collect }) => done.wait().and_then(|_| collect()),
            Queued::Ended(results) => Ok(results),
        }
    }
}

impl Program {
    pub fn new(remote: &Arc<Remote>, kernel: &Kernel, options: &Options) -> Result<Self, Error> {
        let denormals = options.denormals();
        let indexed = kernel.instructions.iter().any(|i| i.node == Node::Index);
        let kernel = kernel.optimise(&Assumptions { denormals, max_length: i32::MAX as u64 });
        let compile = |kernel: Kernel, supplier| {
            let sectioned = Sectioned::new(&kernel, Type::I32);
            let code = remote.driver.compile(&sectioned.kernel, denormals)?;
            Ok(Self {
                remote: remote.clone(),
                kernel,
                sectioned,
                supplier,
                code,
                denormals,
                indexed,
            })
        };
        let supplied = || {
            let parts = kernel.materialise_virtual_arrays(|_| true)?;
            Some(
                Supplier::new(parts.supplier, options)
                    .and_then(|supplier| compile(parts.consumer, Some(supplier))),
            )
        };
        let computed = || compile(kernel.clone(), None);
        match options.virtual_arrays.unwrap_or(remote.driver.capabilities().virtual_arrays) {
            VirtualArrays::Supplied => supplied().unwrap_or_else(computed),
            VirtualArrays::Computed => computed().or_else(|error| match error {
                Error::Unsupported { .. } if options.virtual_arrays.is_none() => {
                    supplied().unwrap_or(Err(error))
                }
                error => Err(error),
            }),
        }
    }

    /// Whether a launch on arrays that are on the device returns without waiting for anything.
    pub fn queues_at_once(&self, length: usize) -> bool {
        self.supplier.is_none() && length <= self.most_elements()
    }

    fn most_elements(&self) -> usize {
        let limits = self.remote.driver.capabilities();
        if self.kernel.states.is_empty() { limits.launch_elements } else { limits.scan_elements }
    }

    /// # Safety
    /// The loop is within its arrays. Those on the host are alive, and nothing else is using the outputs.
    pub unsafe fn launch(
        &self,
        length: usize,
        parameters: Vec<Scalar>,
        mut inputs: Vec<Place>,
        outputs: Vec<Place>,
        after: &[Event],
    ) -> Result<Queued, Error> {
        if self.indexed && length > i32::MAX as usize {
            return Err(self.refuse("an index of 2^31 or more".into()));
        }
        let supply = self
            .supplier
            .as_ref()
            .map(|supplier| supplier.supply(&self.remote, length, &parameters))
            .transpose()?;
        inputs.extend(supply.iter().flat_map(|supply| &supply.arrays).map(
            |supplied| match supplied {
                Supplied::Device(array, len) => Place::Device { array: array.clone(), len: *len },
                Supplied::Host(array) => Place::Host(array.as_slice().into()),
            },
        ));
        let mut whole = Whole::new(&self.kernel, parameters, self.denormals);
        let views = self.sectioned.sources.iter().map(|source| inputs[source.index()].clone());
        let places: Vec<_> = views.chain(outputs).collect();
        let windows = |whole: &Whole, elements| {
            self.sectioned.windows(whole, elements, |input| inputs[input.index()].len())
        };
        let step = self.section_length(length, &places, |count| windows(&whole, 0..count))?;
        for start in (0..length).step_by(step) {
            let elements = start..length.min(start + step);
            let windows = windows(&whole, elements.clone());
            // SAFETY: the caller's promise.
            let queued = unsafe { self.section(&whole, elements, &places, &windows, after) }?;
            if step >= length {
                return Ok(queued);
            }
            match queued.wait()? {
                Ok(results) => whole.push(&results),
                Err(fault) => {
                    return Ok(Queued::Ended(Err(Fault { index: start + fault.index, ..fault })));
                }
            }
        }
        Ok(Queued::Ended(Ok(whole.results())))
    }

    /// A number of elements whose windows of the host's arrays are all within the device's limit.
    fn section_length(
        &self,
        length: usize,
        places: &[Place],
        windows: impl Fn(usize) -> Vec<Range<usize>>,
    ) -> Result<usize, Error> {
        let fits = |(place, window): (&Place, Range<usize>)| match place {
            Place::Host(array) => self.remote.holds(array.ty, window.len()),
            Place::Device { .. } => true,
        };
        let mut count = length.min(self.most_elements());
        while !places.iter().zip(windows(count)).all(fits) {
            if count == 1 {
                let limit = self.remote.driver.capabilities().array_bytes;
                return Err(self.refuse(format!(
                    "a table, or the reach of one element, of more than {limit} bytes"
                )));
            }
            count = count.next_power_of_two() / 2;
        }
        Ok(count)
    }

    /// Runs some elements. The windows of the host's arrays are moved to the device, and back.
    unsafe fn section(
        &self,
        whole: &Whole,
        elements: Range<usize>,
        places: &[Place],
        windows: &[Range<usize>],
        after: &[Event],
    ) -> Result<Queued, Error> {
        let (remote, inputs) = (&self.remote, self.sectioned.sources.len());
        let mut arrays = Vec::new();
        let mut returning = Vec::new();
        for (position, (place, window)) in places.iter().zip(windows).enumerate() {
            let array = match place {
                Place::Device { array, .. } => array.clone(),
                Place::Host(host) if !remote.holds(host.ty, window.len()) => {
                    return Err(
                        self.refuse("stores at several strides to an array past its limit".into())
                    );
                }
                Place::Host(host) => {
                    let array = remote.driver.allocate(host.ty, window.len())?;
                    if position < inputs || !self.sectioned.dense[position - inputs] {
                        // SAFETY: the caller's promise.
                        remote.upload(&array, unsafe { host.view() }.slice(window.clone()))?;
                    }
                    if position >= inputs {
                        returning.push((array.clone(), *host, window.clone()));
                    }
                    array
                }
            };
            arrays.push(array);
        }
        let begin = |array: usize| {
            if let Place::Host(_) = places[array] { windows[array].start } else { 0 }
        };
        let parameters = &self.sectioned.parameters(whole, elements.start, begin);
        let (inputs, outputs) = arrays.split_at(inputs);
        let call = Call { length: elements.len(), parameters, inputs, outputs, after };
        let queued = Queued::Running(remote.driver.launch(&self.code, &call)?);
        if returning.is_empty() {
            return Ok(queued);
        }
        let results = queued.wait()?;
        for (array, host, window) in returning {
            // SAFETY: the caller's promise.
            remote.download(&array, unsafe { host.view_mut() }.slice(window))?;
        }
        Ok(Queued::Ended(results))
    }

    fn refuse(&self, what: String) -> Error {
        Error::Unsupported { device: self.remote.driver.capabilities().name, what }
    }
}
