//! Handles, by which the host holds values that stay in the machine.

use super::{Value, mismatch, write::copied};
use crate::{ErrorKind, Vm, bytecode::Import, error::Result, machine::Operand, types};
use kikori_core::{ConId, GlobalId, Program, Type};
use kikori_kernel::{Element, Slice};

/// A value in the machine, evaluated or not. It lasts as long as the [`Scope`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    index: u32,
    serial: u32,
}

impl Handle {
    /// The handle as a number, for another language to hold.
    pub fn to_bits(self) -> u64 {
        u64::from(self.serial) << 32 | u64::from(self.index)
    }

    /// The reverse of [`Handle::to_bits`]. Any other number gives a handle that is refused.
    pub fn from_bits(bits: u64) -> Self {
        Self { index: bits as u32, serial: (bits >> 32) as u32 }
    }
}

/// The serial number and the type of each value that the machine holds for the host.
#[derive(Default)]
pub(crate) struct Handles {
    held: Vec<(u32, Type)>,
    serial: u32,
}

impl Handles {
    pub fn count(&self) -> usize {
        self.held.len()
    }
}

impl Vm {
    pub(super) fn new_handle(&mut self, operand: Operand, ty: Type) -> Handle {
        let Handles { held, serial } = &mut self.handles;
        *serial = serial.wrapping_add(1);
        self.machine.hold(operand);
        held.push((*serial, ty));
        Handle { index: held.len() as u32 - 1, serial: *serial }
    }

    fn type_of(&self, handle: Handle) -> Result<&Type> {
        let held = self.handles.held.get(handle.index as usize);
        Ok(&held.filter(|(serial, _)| *serial == handle.serial).ok_or(ErrorKind::StaleHandle)?.1)
    }

    /// Pushes a handle's value, and gives its type.
    pub(super) fn push_handle(&mut self, handle: Handle) -> Result<Type> {
        let ty = self.type_of(handle)?.clone();
        self.machine.push_held(handle.index as usize);
        Ok(ty)
    }

    /// Keeps only the first handles.
    pub(crate) fn release_handles(&mut self, kept: usize) {
        self.handles.held.truncate(kept);
        self.machine.release_held(kept);
    }
}

/// The machine, as a native procedure or the closure of [`Vm::scope`] sees it.
///
/// An error from any method leaves it usable, so a procedure may handle one and go on.
pub struct Scope<'a> {
    vm: &'a mut Vm,
    /// The handles of the arguments.
    arguments: std::ops::Range<usize>,
    result: Option<&'a Type>,
}

impl<'a> Scope<'a> {
    /// The scope of the host, or of a native procedure whose arguments are the last handles.
    pub(crate) fn new(vm: &'a mut Vm, import: Option<&'a Import>) -> Self {
        let end = vm.handles.count();
        let arguments = end - import.map_or(0, |import| import.parameters.len())..end;
        Self { vm, arguments, result: import.map(|import| &import.result) }
    }

    /// The program.
    pub fn program(&self) -> &Program {
        self.vm.program()
    }

    /// The constructor of this name; of several, the one that was declared last.
    pub fn constructor(&self, name: &str) -> Option<ConId> {
        let position = self.program().constructors.iter().rposition(|it| *it.name == *name)?;
        Some(ConId(position as u32))
    }

    /// The number of arguments that the native procedure was given.
    pub fn arity(&self) -> usize {
        self.arguments.len()
    }

    /// One of the native procedure's arguments, counted from 0.
    pub fn argument(&self, position: usize) -> Result<Handle> {
        let Some(index) = self.arguments.clone().nth(position) else {
            let found = format!("{} in the foreign import", self.arity());
            return Err(mismatch(
                format!("at least {} arguments", position.saturating_add(1)),
                found,
            ));
        };
        Ok(Handle { index: index as u32, serial: self.vm.handles.held[index].0 })
    }

    /// The type of a handle's value.
    pub fn type_of(&self, handle: Handle) -> Result<&Type> {
        self.vm.type_of(handle)
    }

    /// The type of what the native procedure is to give, without `IO`.
    pub fn result_type(&self) -> Option<&Type> {
        self.result
    }

    /// The type whose values stand for this one's: no newtype but `IO`, and no vector of tuples.
    pub fn unwrapped(&self, ty: &Type) -> Type {
        types::unwrapped(self.program(), ty)
    }

    /// Works on a handle's value as the top operand.
    fn with<T>(
        &mut self,
        handle: Handle,
        work: impl FnOnce(&mut Vm, Operand, Type) -> Result<T>,
    ) -> Result<T> {
        let at = self.vm.machine.height();
        let ty = self.vm.push_handle(handle)?;
        let outcome = work(self.vm, at, ty);
        self.vm.machine.truncate(at);
        outcome
    }

    /// A top-level value, not yet evaluated.
    pub fn global(&mut self, global: GlobalId) -> Result<Handle> {
        let at = self.vm.machine.height();
        let outcome = self.vm.push_global(global).map(|ty| self.vm.new_handle(at, ty));
        self.vm.machine.truncate(at);
        outcome
    }

    /// Applies a function, and evaluates the result as far as its outermost constructor. An action
    /// is not run.
    pub fn apply(&mut self, function: Handle, arguments: &[Value]) -> Result<Handle> {
        self.with(function, |vm, at, ty| {
            let ty = vm.apply_to(at, ty, arguments, copied, false)?;
            Ok(vm.new_handle(at, ty))
        })
    }

    /// Applies a function, runs the result if it is an action, and reads what that gives. With
    /// scalars alone, this allocates nothing.
    pub fn call(&mut self, function: Handle, arguments: &[Value]) -> Result<Value<'static>> {
        self.with(function, |vm, at, ty| {
            let ty = vm.apply_to(at, ty, arguments, copied, true)?;
            vm.read(at, &ty, 0)
        })
    }

    /// Evaluates and reads a whole value. Functions and actions in it become handles.
    pub fn read(&mut self, handle: Handle) -> Result<Value<'static>> {
        self.with(handle, |vm, at, ty| vm.read(at, &ty, 0))
    }

    /// Evaluates a value as far as its outermost constructor, whose fields become handles. A list
    /// is a [`Value::Constructor`] here.
    pub fn inspect(&mut self, handle: Handle) -> Result<Value<'static>> {
        self.with(handle, |vm, at, ty| {
            let ty = types::unwrapped(vm.program(), &ty);
            vm.read_outermost(at, &ty, |vm, field, ty| Ok(vm.new_handle(field, ty.clone()).into()))
        })
    }

    /// The scalar that is one of the native procedure's arguments.
    pub fn scalar<T: Element>(&mut self, position: usize) -> Result<T> {
        let value = self.read(self.argument(position)?)?;
        value
            .get()
            .ok_or_else(|| mismatch(format!("a scalar of type {}", T::TYPE), value.describe()))
    }

    /// Whether a handle's value is an evaluated vector of scalars, as [`Scope::slice`] wants.
    pub fn is_vector(&self, handle: Handle) -> bool {
        self.type_of(handle).is_ok() && self.vm.machine.held_array(handle.index as usize).is_some()
    }

    /// A vector's elements, with no copy. They stay where they are for as long as the handle lasts.
    pub fn slice(&mut self, handle: Handle) -> Result<Slice<'_>> {
        let ty = self.with(handle, |vm, at, ty| vm.force(at).map(|()| ty))?;
        let array = self.vm.machine.held_array(handle.index as usize);
        Ok(array.ok_or_else(|| mismatch("a vector of scalars", self.vm.describe(&ty)))?.as_slice())
    }
}
