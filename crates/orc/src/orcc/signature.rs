//! How C calls a function: dests, accumulators, sources, parameters, then `n` and `m`.

use super::{Error, names};
use crate::{Function, Kind, ParameterKind, Program, Variable};
use rustc_hash::FxHashSet;

pub(super) struct Signature<'a> {
    pub function: &'a Function,
    pub arguments: Vec<Argument>,
}

pub(super) struct Argument {
    pub role: Role,
    pub c_type: String,
}

/// Variables are given by their positions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Array(usize),
    Stride(usize),
    Accumulator(usize),
    Parameter(usize),
    N,
    M,
}

impl Role {
    /// The name in definitions, where one of the user's could collide with one of ours.
    pub fn name(self) -> String {
        match self {
            Role::Array(at) | Role::Accumulator(at) | Role::Parameter(at) => format!("v{at}"),
            Role::Stride(at) => format!("v{at}_stride"),
            Role::N => "n".into(),
            Role::M => "m".into(),
        }
    }
}

impl<'a> Signature<'a> {
    /// Of functions that share a name, the first is taken.
    pub fn all(program: &'a Program) -> Result<Vec<Self>, Error> {
        let mut seen = FxHashSet::default();
        program.functions.iter().filter(|f| seen.insert(&f.name)).map(Signature::new).collect()
    }

    fn new(function: &'a Function) -> Result<Self, Error> {
        names::function(&function.name)?;
        function.backup.as_deref().map(names::function).transpose()?;
        let shape = function.shape;
        let mut arguments = Vec::new();
        let mut add = |role, c_type: &str| arguments.push(Argument { role, c_type: c_type.into() });
        for kind in [Kind::Dest, Kind::Accumulator, Kind::Source] {
            for (at, variable) in function.variables_of(kind) {
                let default = format!("orc_uint{}", 8 * variable.size);
                let element = names::c_type(variable.c_type.as_deref().unwrap_or(&default))?;
                let qualifier = if kind == Kind::Source { "const " } else { "" };
                let role = if variable.is_array() { Role::Array } else { Role::Accumulator };
                add(role(at), &format!("{qualifier}{element} *"));
                if variable.is_array() && shape.two_dimensional {
                    add(Role::Stride(at), "int");
                }
            }
        }
        for (at, variable) in function.variables_where(Variable::is_parameter) {
            let c_type = match variable.kind {
                Kind::Parameter(ParameterKind::Float) => "float",
                Kind::Parameter(ParameterKind::Double) => "double",
                Kind::Parameter(ParameterKind::Long) => "orc_int64",
                _ => "int",
            };
            add(Role::Parameter(at), c_type);
        }
        if shape.n.is_none() {
            add(Role::N, "int");
        }
        if shape.two_dimensional && shape.m.is_none() {
            add(Role::M, "int");
        }
        Ok(Self { function, arguments })
    }

    /// An expression for the length of a row.
    pub fn n(&self) -> String {
        self.function.shape.n.map_or(Role::N.name(), |n| n.to_string())
    }

    /// An expression for the number of rows.
    pub fn m(&self) -> String {
        let shape = self.function.shape;
        let fixed = if shape.two_dimensional { shape.m } else { Some(1) };
        fixed.map_or(Role::M.name(), |m| m.to_string())
    }

    /// An expression for the bits of a parameter.
    pub fn bits(&self, parameter: usize) -> String {
        match self.function.variables()[parameter].kind {
            Kind::Parameter(ParameterKind::Float) => format!("_ORC_FLOAT_BITS (v{parameter})"),
            Kind::Parameter(ParameterKind::Double) => format!("_ORC_DOUBLE_BITS (v{parameter})"),
            _ => format!("v{parameter}"),
        }
    }

    /// The arguments in brackets, named by a function.
    pub fn list(&self, name: impl Fn(Role) -> String) -> String {
        let declare = |argument: &Argument| {
            let space = if argument.c_type.ends_with('*') { "" } else { " " };
            format!("{}{space}{}", argument.c_type, name(argument.role))
        };
        let list: Vec<String> = self.arguments.iter().map(declare).collect();
        format!("({})", if list.is_empty() { "void".into() } else { list.join(", ") })
    }

    /// A statement that calls a function with this signature.
    pub fn call(&self, name: &str, value: impl Fn(&Argument) -> String) -> String {
        let values: Vec<String> = self.arguments.iter().map(value).collect();
        format!("  {name} ({});\n", values.join(", "))
    }

    /// The prototype, with the user's names unless C could not take them all.
    fn prototype(&self, name: &str) -> String {
        let variables = self.function.variables();
        let own = |role| match role {
            Role::Array(at) | Role::Accumulator(at) | Role::Parameter(at) => {
                variables[at].name.clone()
            }
            Role::Stride(at) => format!("{}_stride", variables[at].name),
            Role::N | Role::M => role.name(),
        };
        let mut seen = FxHashSet::default();
        let mut owns = self.arguments.iter().map(|argument| own(argument.role));
        let usable = owns.all(|name| names::is_identifier(&name) && seen.insert(name));
        format!("void {name} {}", if usable { self.list(own) } else { self.list(Role::name) })
    }

    pub fn declaration(&self) -> String {
        self.prototype(&self.function.name)
    }

    /// A line that declares the user's own backup, if there is one.
    pub fn backup_declaration(&self) -> String {
        self.function.backup.iter().map(|name| self.prototype(name) + ";\n").collect()
    }
}
