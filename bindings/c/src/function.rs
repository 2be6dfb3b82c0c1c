//! Compiled functions, and what they take and give.

use crate::{
    call::Workspace,
    error::{Cause, Error, Result, discard, guard},
    module::Module,
    pointer::{self, create, given},
    value::{Storage, Type},
};
use kikori::Executable;
use std::{ffi::c_char, mem::MaybeUninit};

/// One scalar or array of a signature.
#[repr(C)]
pub struct Port {
    /// The name that the source gives it, or null.
    pub name: *const c_char,
    pub element: Type,
    pub is_array: bool,
}

/// What a function takes and gives, with tuples and records flattened.
#[repr(C)]
pub struct Signature {
    pub parameters: *const Port,
    pub parameter_count: usize,
    pub results: *const Port,
    pub result_count: usize,
    /// Whether it runs without the VM and its results' lengths follow from its arguments, as
    /// lengths, workspaces and jobs require.
    pub is_plan: bool,
}

/// A compiled function from scalars and arrays to scalars and arrays.
pub struct Function {
    pub(crate) inner: kikori::Function,
    /// Workspaces that no call is using.
    pub(crate) idle: kikori::Spares<Workspace>,
    name: String,
    signature: Signature,
    _behind_signature: Storage,
}

impl Function {
    fn new(name: &str, inner: kikori::Function) -> Self {
        let mut storage = Storage::default();
        let mut ports = |ports: &[kikori::Port]| {
            let ports = Vec::from_iter(ports.iter().map(|port| Port {
                name: port.name.as_ref().map_or(std::ptr::null(), |name| storage.text(name)),
                element: port.element.into(),
                is_array: port.array,
            }));
            storage.items(ports)
        };
        let (parameters, results) = (&inner.signature().parameters, &inner.signature().results);
        let signature = Signature {
            parameters: ports(parameters),
            parameter_count: parameters.len(),
            results: ports(results),
            result_count: results.len(),
            is_plan: inner.executable().is_some(),
        };
        let (name, idle) = (name.into(), kikori::Spares::default());
        Self { inner, idle, name, signature, _behind_signature: storage }
    }

    /// Its plan, or an error that says what follows from its having none.
    pub(crate) fn executable(&self, consequence: &'static str) -> Result<&Executable> {
        let missing = || Cause::NoPlan { function: self.name.clone(), consequence };
        self.inner.executable().ok_or_else(missing)
    }
}

/// Compiles a function. A polymorphic one is taken at `Double`, or else at `Int`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_module_function(
    module: Option<&Module>,
    name: *const c_char,
    out: Option<&mut MaybeUninit<Option<Box<Function>>>>,
) -> Option<Box<Error>> {
    // SAFETY: the contract.
    unsafe { kikori_module_function_for(module, name, std::ptr::null(), 0, out) }
}

/// Compiles a function for parameters with these element types, as far as it is polymorphic.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_module_function_for(
    module: Option<&Module>,
    name: *const c_char,
    elements: *const Type,
    count: usize,
    out: Option<&mut MaybeUninit<Option<Box<Function>>>>,
) -> Option<Box<Error>> {
    let compile = || {
        let module = given(module, "module")?;
        // SAFETY: the contract.
        let (name, elements) =
            unsafe { (pointer::text(name, "name")?, pointer::slice(elements, count, "elements")?) };
        let elements: Vec<kikori::Type> = elements.iter().map(|&it| it.into()).collect();
        let function = module.inner.function_for(name, &elements)?;
        module.warn(function.warnings());
        Ok(Function::new(name, function))
    };
    guard(|| create(out, compile))
}

/// What a function takes and gives. It lasts as the function does.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_function_signature(function: Option<&Function>) -> Option<&Signature> {
    Some(&function?.signature)
}

/// Frees a function. Its workspaces and jobs go on working.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_function_free(function: Option<Box<Function>>) {
    discard(function);
}
