//! Calls from the host to Haskell, and from Haskell to native procedures.
//!
//! All that a native call needs is on the stacks: its arguments among the handles, its return
//! address in the machine, and the rest in Rust's frames. So a procedure can be entered again while
//! it runs, and once the stacks have grown a call allocates nothing.
#![allow(unsafe_code)]

use super::{
    Scope, Value, mismatch,
    write::{Borrowing, copied},
};
use crate::{
    ErrorKind, SharedArray, Vm,
    bytecode::{Import, MOST_ARGUMENTS},
    error::Result,
    machine::Operand,
    types,
};
use kikori_core::{GlobalId, Type, builtin};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

impl Vm {
    /// Applies a global, runs the result if it is an action, and reads the whole of what that gives.
    pub fn call(&mut self, global: GlobalId, arguments: &[Value]) -> Result<Value<'static>> {
        // SAFETY: the loans end below, even after a panic.
        let lend: Borrowing = |elements| Ok(unsafe { SharedArray::lent(elements) });
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.entered(|vm| {
                let ty = vm.push_global(global)?;
                let ty = vm.apply_to(0, ty, arguments, lend, true)?;
                vm.read(0, &ty, 0)
            })
        }));
        self.machine.end_loans();
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Pushes a global, and gives its type.
    pub(super) fn push_global(&mut self, global: GlobalId) -> Result<Type> {
        let Some(definition) = self.program().globals.get(global.0 as usize) else {
            return Err(mismatch("a global of this program", format!("number {}", global.0)));
        };
        let ty = Type::clone(&definition.ty);
        self.machine.push_global(global)?;
        Ok(ty)
    }

    /// Replaces the top operand by its value when applied, and perhaps run, and gives the new type.
    pub(super) fn apply_to(
        &mut self,
        function: Operand,
        mut ty: Type,
        arguments: &[Value],
        borrowing: Borrowing,
        runs_action: bool,
    ) -> Result<Type> {
        let waiting = |vm: &Self| vm.machine.height() - function - 1;
        for argument in arguments {
            let inner = types::unwrapped(self.program(), &ty);
            let Some((parameter, result)) = inner.as_function() else {
                return Err(mismatch("a function of more arguments", self.describe(&ty)));
            };
            self.write(argument, parameter, borrowing, 0)?;
            ty = result.clone();
            if waiting(self) == MOST_ARGUMENTS {
                self.apply(MOST_ARGUMENTS)?;
            }
        }
        let inner = types::unwrapped(self.program(), &ty);
        let Some(result) = types::argument_of(builtin::IO, &inner).filter(|_| runs_action) else {
            self.apply(waiting(self))?;
            return Ok(ty);
        };
        self.machine.construct(0, 0)?;
        self.apply(waiting(self))?;
        self.machine.push_fields(function)?;
        if waiting(self) != 1 {
            return Err(ErrorKind::IllTyped.into());
        }
        self.machine.pop_into(function);
        Ok(result.clone())
    }

    pub(crate) fn call_native(&mut self, import: &Import, first: Operand) -> Result<()> {
        let name = || import.name.to_string();
        let native = self.natives.get(&import.name);
        let native = native.ok_or_else(|| ErrorKind::UnknownNative(name()))?;
        self.files.flush_output()?;
        let kept = self.handles.count();
        for (operand, ty) in (first..).zip(&import.parameters) {
            self.new_handle(operand, ty.clone());
        }
        self.machine.truncate(first);
        // Every run that the procedure starts has ended by the time that its own code can panic.
        let run = AssertUnwindSafe(|| native(&mut Scope::new(self, Some(import))));
        let outcome = catch_unwind(run).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let message = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(ErrorKind::Panicked { name: name(), message: message.into() }.into())
        });
        let outcome = outcome.and_then(|result| self.write(&result, &import.result, copied, 0));
        self.release_handles(kept);
        outcome
    }
}
