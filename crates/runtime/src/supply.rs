//! Virtual arrays that the CPU computes for a device, which keeps them.

use crate::device::Remote;
use crate::{Argument, Error, Executable, Handle, Options, Returned, lock};
use kikori_kernel::{Array, Kernel, Node, Plan, Quantity, Scalar};
use std::sync::{Arc, Mutex};

pub(crate) struct Supplier {
    executable: Executable,
    /// Whether each parameter matters to the arrays.
    matters: Vec<bool>,
    last: Mutex<Option<Arc<Supply>>>,
}

/// The arrays for some arguments.
pub(crate) struct Supply {
    length: usize,
    parameters: Vec<Scalar>,
    pub arrays: Vec<Supplied>,
}

pub(crate) enum Supplied {
    Device(Handle, usize),
    /// It is past the device's limit.
    Host(Array),
}

impl Supplier {
    pub fn new(kernel: Kernel, options: &Options) -> Result<Self, Error> {
        let mut matters = vec![false; kernel.parameters.len()];
        let values = kernel
            .instructions
            .iter()
            .filter_map(|i| if let Node::Parameter(id) = i.node { Some(id) } else { None });
        let rounds = kernel
            .folds
            .iter()
            .filter_map(|f| if let Quantity::Parameter(id) = f.rounds { Some(id) } else { None });
        values.chain(rounds).for_each(|id| matters[id.index()] = true);
        let options = Options { device: Default::default(), ..options.clone() };
        let executable = Executable::new(Plan::elementwise(kernel, Vec::new()).into(), &options)?;
        Ok(Self { executable, matters, last: Mutex::default() })
    }

    /// Arrays of at least `length` elements: the last ones, if they will do.
    pub fn supply(
        &self,
        remote: &Remote,
        length: usize,
        parameters: &[Scalar],
    ) -> Result<Arc<Supply>, Error> {
        let relevant = |(&scalar, &matters): (&Scalar, &bool)| {
            if matters { scalar } else { Scalar::zero(scalar.ty()) }
        };
        let parameters: Vec<_> = parameters.iter().zip(&self.matters).map(relevant).collect();
        let last = lock(&self.last).clone();
        if let Some(supply) =
            last.filter(|last| last.length >= length && last.parameters == parameters)
        {
            return Ok(supply);
        }
        let arguments: Vec<_> = [(length as i64).into()]
            .iter()
            .chain(&parameters)
            .copied()
            .map(Argument::Scalar)
            .collect();
        let mut arrays = Vec::new();
        for result in self.executable.call(&arguments)? {
            let Returned::Array(array) = result else { continue };
            arrays.push(if remote.holds(array.ty(), length) {
                let handle = remote.driver.allocate(array.ty(), length)?;
                remote.upload(&handle, array.as_slice())?;
                Supplied::Device(handle, length)
            } else {
                Supplied::Host(array)
            });
        }
        Ok(lock(&self.last).insert(Arc::new(Supply { length, parameters, arrays })).clone())
    }
}
