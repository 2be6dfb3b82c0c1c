//! The procedures that the host gives Haskell.

use super::{Scope, Value};
use crate::error::Result;
use rustc_hash::FxHashMap;
use std::{
    fmt,
    sync::{Arc, PoisonError, RwLock},
};

type Native = Arc<dyn Fn(&mut Scope) -> Result<Value<'static>> + Send + Sync>;

/// Native procedures by name. Clones share them, so one set can serve many machines.
#[derive(Clone, Default)]
pub struct Natives(Arc<RwLock<FxHashMap<String, Native>>>);

impl Natives {
    /// Makes a procedure what `foreign import ccall` means by this name. It finds its arguments in
    /// the scope, and may be entered again while it runs.
    pub fn register(
        &self,
        name: &str,
        procedure: impl Fn(&mut Scope) -> Result<Value<'static>> + Send + Sync + 'static,
    ) {
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.insert(name.into(), Arc::new(procedure));
    }

    pub(super) fn get(&self, name: &str) -> Option<Native> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get(name).cloned()
    }
}

impl fmt::Debug for Natives {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_set().entries(self.0.read().unwrap_or_else(PoisonError::into_inner).keys()).finish()
    }
}
