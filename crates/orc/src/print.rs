//! Functions as `.orc` text that liborc reads, if they are within its limits.

use crate::text::directive;
use crate::{Angle, Function, Kind, Operand, Virtual};
use rustc_hash::FxHashSet;
use std::fmt::{self, Display, Formatter};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, ".function {}", self.name)?;
        self.backup.iter().try_for_each(|backup| writeln!(f, ".backup {backup}"))?;
        let shape = self.shape;
        if shape.two_dimensional {
            writeln!(f, ".flags 2d")?;
        }
        let counts = [shape.n, shape.n_multiple, shape.n_minimum, shape.n_maximum, shape.m];
        for (words, count) in [".n", ".n mult", ".n min", ".n max", ".m"].iter().zip(counts) {
            count.iter().try_for_each(|count| writeln!(f, "{words} {count}"))?;
        }
        for variable in self.variables() {
            write!(f, "{} {} {}", directive(variable.kind), variable.size, variable.name)?;
            match variable.kind {
                Kind::Virtual(Virtual::Index) => write!(f, " index")?,
                Kind::Virtual(Virtual::Sin { step, phase }) => {
                    write!(f, " sin {} {}", self.angle(step), self.angle(phase))?;
                }
                Kind::Virtual(Virtual::Cos { step, phase }) => {
                    write!(f, " cos {} {}", self.angle(step), self.angle(phase))?;
                }
                _ => {}
            }
            variable.alignment.iter().try_for_each(|bytes| write!(f, " align {bytes}"))?;
            variable.c_type.iter().try_for_each(|c_type| write!(f, " {c_type}"))?;
            writeln!(f)?;
        }
        // Constants get names, which a stem that starts no variable's name keeps apart from those.
        let mut stem = String::from("c");
        while self.variables().iter().any(|variable| variable.name.starts_with(&stem)) {
            stem.push('_');
        }
        let name = |operand| match operand {
            Operand::Variable(at) => self.variables()[at].name.clone(),
            Operand::Constant { bits, size } => format!("{stem}{size}_{bits:x}"),
        };
        let mut declared = FxHashSet::default();
        for &operand in self.instructions().iter().flat_map(|line| &line.operands) {
            if let (Operand::Constant { bits, size }, true) = (operand, declared.insert(operand)) {
                let long = if size == 8 { "L" } else { "" };
                match i16::try_from(bits as i64) {
                    Ok(small) => writeln!(f, ".const {size} {} {small}{long}", name(operand))?,
                    Err(_) => writeln!(f, ".const {size} {} {bits:#x}{long}", name(operand))?,
                }
            }
        }
        writeln!(f)?;
        for instruction in self.instructions() {
            if instruction.lanes > 1 {
                write!(f, "x{} ", instruction.lanes)?;
            }
            let operands: Vec<String> = instruction.operands.iter().copied().map(name).collect();
            writeln!(f, "{} {}", instruction.opcode.name, operands.join(", "))?;
        }
        Ok(())
    }
}

impl Function {
    /// A step or a phase, as text.
    pub(crate) fn angle(&self, angle: Angle) -> String {
        match angle {
            Angle::Radians(number) => format!("{number:?}"),
            Angle::Parameter(at) => self.variables()[at].name.clone(),
        }
    }
}
