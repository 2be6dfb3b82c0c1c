//! C functions that Haskell calls, and that call it back.
//!
//! A call's state is in the frame of [`Native::call`], so a procedure can be entered again.

use crate::{
    error::{Cause, Error, Result, guard},
    marshal::{from_c, to_c},
    pointer::{self, UserData, given},
    value::{Storage, Value},
};
use kikori::vm;
use smallvec::SmallVec;
use std::{
    cell::{RefCell, RefMut},
    ffi::{c_char, c_void},
};

/// A call with no more arguments than this keeps them on the stack.
const FEW: usize = 8;

/// The native procedures of a module or an applet.
pub struct Natives(pub(crate) vm::Natives);

/// One call of a native procedure.
pub struct Scope<'a, 'b>(RefCell<State<'a, 'b>>);

struct State<'a, 'b> {
    machine: &'a mut vm::Scope<'b>,
    /// What is behind the results of calls back to Haskell.
    storage: Storage,
    result: vm::Value<'static>,
}

/// A native procedure. It runs on the thread that called into Haskell, and may be entered again
/// while it runs. Its arguments last until it returns.
///
/// It gives its result to `kikori_return`, or else that is `()`. It returns null, or an error that
/// kikori then owns. It must not leave by `longjmp` or by an exception.
pub type Procedure = Option<
    unsafe extern "C" fn(
        scope: *mut Scope,
        arguments: *const Value,
        count: usize,
        data: *mut c_void,
    ) -> Option<Box<Error>>,
>;

/// Frees the data of a native procedure that can no longer be called.
pub type Release = Option<unsafe extern "C" fn(data: *mut c_void)>;

struct Native {
    procedure: Procedure,
    data: UserData,
    release: Release,
}

impl Native {
    fn call(&self, machine: &mut vm::Scope) -> std::result::Result<vm::Value<'static>, Box<Error>> {
        let mut storage = Storage::default();
        let arguments = (0..machine.arity()).map(|position| {
            let handle = machine.argument(position)?;
            if machine.is_vector(handle) {
                return Ok(machine.slice(handle)?.into());
            }
            to_c(machine.read(handle)?, machine, &mut storage)
        });
        let arguments: SmallVec<[Value; FEW]> =
            arguments.collect::<Result<_>>().map_err(Error::new)?;
        let state = State { machine, storage: Storage::default(), result: vm::Value::UNIT };
        let mut scope = Scope(RefCell::new(state));
        let procedure = self.procedure.expect("a null procedure is not registered");
        // SAFETY: the contract, and all that the arguments point to outlives the call.
        match unsafe { procedure(&mut scope, arguments.as_ptr(), arguments.len(), self.data.0) } {
            None => Ok(scope.0.into_inner().result),
            Some(error) => Err(error),
        }
    }
}

impl Drop for Native {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: the contract; this is the one call.
            unsafe { release(self.data.0) }
        }
    }
}

fn enter<'s, 'a, 'b>(scope: Option<&'s Scope<'a, 'b>>) -> Result<RefMut<'s, State<'a, 'b>>> {
    given(scope, "scope")?.0.try_borrow_mut().map_err(|_| Cause::ScopeBusy)
}

/// Makes a procedure what `foreign import ccall` means by this name, in place of any before it.
/// `release` may be null; if not, it is called once, even if this fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_natives_add(
    natives: Option<&Natives>,
    name: *const c_char,
    procedure: Procedure,
    data: *mut c_void,
    release: Release,
) -> Option<Box<Error>> {
    guard(|| {
        let native = Native { procedure, data: UserData(data), release };
        given(procedure, "procedure")?;
        // SAFETY: the contract.
        let name = unsafe { pointer::text(name, "name") }?;
        let call = move |scope: &mut vm::Scope| native.call(scope).map_err(|it| it.for_machine());
        given(natives, "natives")?.0.register(name, call);
        Ok(())
    })
}

/// Copies the native procedure's result. End with `return kikori_return(scope, value);`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_return(scope: Option<&Scope>, value: Value) -> Option<Box<Error>> {
    guard(|| {
        let state = &mut *enter(scope)?;
        // SAFETY: the contract.
        state.result = unsafe { from_c(&value, state.machine, 0) }?;
        Ok(())
    })
}

/// Calls a Haskell function that arrived as a handle, and runs the result if that is an action.
/// `result` may be null; what it points to lasts until the native procedure returns.
///
/// After an error the procedure may go on, or return that error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kikori_scope_call(
    scope: Option<&Scope>,
    function: Value,
    arguments: *const Value,
    count: usize,
    result: *mut Value,
) -> Option<Box<Error>> {
    guard(|| {
        let State { machine, storage, .. } = &mut *enter(scope)?;
        let Value::Handle(function) = function else { return Err(Cause::NotCallable) };
        // SAFETY: the contract.
        let arguments: SmallVec<[vm::Value; FEW]> = unsafe {
            let given = pointer::slice(arguments, count, "arguments")?.iter();
            given.map(|argument| from_c(argument, machine, 0)).collect::<Result<_>>()?
        };
        let value = machine.call(vm::Handle::from_bits(function), &arguments)?;
        if !result.is_null() {
            let value = to_c(value, machine, storage)?;
            // SAFETY: the contract. It may be one of the arguments, which have been copied.
            unsafe { result.write(value) };
        }
        Ok(())
    })
}

/// Frees the arrays, text and items that `kikori_scope_call` has given so far, as a long loop should.
#[unsafe(no_mangle)]
pub extern "C" fn kikori_scope_release(scope: Option<&Scope>) -> Option<Box<Error>> {
    guard(|| enter(scope).map(|mut state| state.storage = Storage::default()))
}
