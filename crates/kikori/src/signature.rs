//! What a function takes and gives.

use crate::Type;
use std::fmt;

/// A function's parameters and results, with tuples and records flattened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// What it takes.
    pub parameters: Vec<Port>,
    /// What it gives.
    pub results: Vec<Port>,
}

/// One scalar or array of a [`Signature`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    /// The name that the source gives it, if any.
    pub name: Option<String>,
    /// The type of the scalar, or of the array's elements.
    pub element: Type,
    /// Whether it is an array.
    pub array: bool,
    /// Whether [`Module::function_for`](crate::Module::function_for) can choose another type for it.
    pub polymorphic: bool,
    /// How many neighbouring numbers of the array belong together, as the channels of a pixel do.
    /// It is 1 but in ORC, where `.source 4 pixels uint8_t` makes it 4.
    pub interleaved: usize,
}

impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.name.iter().try_for_each(|name| write!(f, "{name}: "))?;
        let element = if self.polymorphic { "number" } else { self.element.name() };
        if self.array { write!(f, "[{element}]") } else { f.write_str(element) }
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |ports: &[Port]| Vec::from_iter(ports.iter().map(Port::to_string)).join(", ");
        write!(f, "({}) -> ({})", list(&self.parameters), list(&self.results))
    }
}

impl Signature {
    /// Marks as polymorphic the ports that have other types in another form of the function.
    pub(crate) fn mark_differences(&mut self, other: &Signature) {
        let ports = self.parameters.iter_mut().chain(&mut self.results);
        for (port, other) in ports.zip(other.parameters.iter().chain(&other.results)) {
            port.polymorphic |= port.element != other.element;
        }
    }
}
