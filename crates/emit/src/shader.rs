//! A kernel as a shader: its source, and what the host does before and after a launch.
//!
//! An invocation of a kernel with no scalar results computes one element. With reductions or faults
//! it takes a short span of elements and writes its totals, which the host combines. A scan is a
//! single invocation.

use crate::Error;
use crate::body::{Generator, Uniform};
use crate::dialect::Dialect;
use crate::dialect::c_family::{self, CFamily};
use crate::dialect::glsl::{self, Glsl};
use crate::dialect::wgsl::{self, Wgsl};
use crate::prepare::{FAULTS_IN_GROUP, accumulate, prepare, reduce_faults};
use kikori_kernel::reduce::Tree;
use kikori_kernel::*;

/// The most elements in one launch of a shader.
pub const LONGEST_LAUNCH: usize = 1 << 28;

/// The elements that an invocation reduces; fewer where each has a loop of its own.
const SPAN: usize = 256;
const SPAN_WITH_FOLDS: usize = 8;

/// As many invocations as any GPU runs in lockstep.
const LOCKSTEP_LANES: usize = 64;

/// A language that a driver compiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Language {
    OpenCl,
    Wgsl,
    GlslEs,
}

/// What a shader is written for.
#[derive(Clone, Copy, Debug)]
pub struct ShaderOptions {
    /// See [`Language`].
    pub language: Language,
    /// `Flush` is done in the code. With `Keep`, a device may flush all the same.
    pub denormals: Denormals,
    /// Whether the device has `F64`.
    pub floats_64: bool,
    /// Whether WGSL has 64-bit integers on the device.
    pub integers_64: bool,
    /// Whether invocations run in lockstep, as on a GPU, and so should read neighbouring elements.
    pub lockstep: bool,
}

impl ShaderOptions {
    /// For a GPU that has every type.
    pub fn new(language: Language, denormals: Denormals) -> Self {
        Self { language, denormals, floats_64: true, integers_64: true, lockstep: true }
    }
}

/// A kernel in a [`Language`]. Its arrays are the kernel's inputs, its outputs, and then the results.
#[derive(Clone, Debug)]
pub struct Shader {
    /// The name of its function, in OpenCL C and WGSL.
    pub entry: String,
    /// The scalars that it is given, in order.
    pub uniforms: Vec<Uniform>,
    /// The types of the arrays to which each invocation writes one element.
    pub results: Vec<Type>,
    /// What the source was written from. Its states are the scan's, then the reductions, then the
    /// groups of faults.
    pub kernel: Kernel,
    pub(crate) identities: Vec<Scalar>,
    pub(crate) reductions: Vec<Combine>,
    pub(crate) fault_groups: usize,
    /// The invocations that take turns along a run of elements, and how many elements each takes.
    pub(crate) lanes: usize,
    pub(crate) span: usize,
    options: ShaderOptions,
    /// Without the prelude.
    parts: Vec<String>,
}

impl Shader {
    /// Writes a kernel that has been verified.
    pub fn new(kernel: &Kernel, entry: &str, options: ShaderOptions) -> Result<Self, Error> {
        let ShaderOptions { language, denormals, floats_64, integers_64, lockstep } = options;
        let (opencl, wgsl) = (CFamily::OpenCl { floats_64 }, Wgsl { floats_64, integers_64 });
        let dialect: &dyn Dialect = match language {
            Language::OpenCl => &opencl,
            Language::Wgsl => &wgsl,
            Language::GlslEs => &Glsl,
        };
        let is_scan = !kernel.states.is_empty();
        if is_scan && language == Language::GlslEs {
            return Err(Error::Unsupported { language: dialect.name(), what: "a scan".into() });
        }
        let (mut kernel, own) = (kernel.clone(), kernel.reductions.len());
        reduce_faults(&mut kernel);
        let reductions = std::mem::take(&mut kernel.reductions);
        let identities = reductions
            .iter()
            .map(|&reduction| accumulate(&mut kernel, reduction, dialect))
            .collect();
        let kernel = prepare(
            &kernel,
            dialect,
            &Assumptions { denormals, max_length: LONGEST_LAUNCH as u64 },
        )?;
        let (lanes, span) = if is_scan {
            (1, LONGEST_LAUNCH)
        } else if reductions.is_empty() {
            (1, 1)
        } else {
            let lanes = if lockstep && language != Language::GlslEs { LOCKSTEP_LANES } else { 1 };
            (lanes, if kernel.folds.is_empty() { SPAN } else { SPAN_WITH_FOLDS })
        };
        let stored = |ty| if language == Language::Wgsl { wgsl::held(ty) } else { ty };
        let mut shader = Self {
            entry: entry.into(),
            uniforms: Vec::new(),
            results: kernel.states.iter().map(|state| stored(kernel.ty(state.next))).collect(),
            kernel,
            identities,
            reductions: reductions[..own].iter().map(|reduction| reduction.combine).collect(),
            fault_groups: reductions.len() - own,
            lanes,
            span,
            options,
            parts: Vec::new(),
        };
        let single = |(source, uniforms)| (vec![source], uniforms);
        (shader.parts, shader.uniforms) = match language {
            Language::OpenCl => single(c_family::opencl_kernel(&shader, opencl)),
            Language::Wgsl => single(wgsl::entry_point(&shader, wgsl)),
            Language::GlslEs => glsl::passes(&shader),
        };
        Ok(shader)
    }

    /// The whole source. GLSL ES has several: one for each store, then one for each result.
    pub fn sources(&self) -> impl Iterator<Item = String> {
        self.parts.iter().map(|part| {
            format!("{}\n{part}", prelude(self.options.language, part, self.uses(Type::F64)))
        })
    }

    pub(crate) fn uses(&self, ty: Type) -> bool {
        self.kernel.instructions.iter().any(|instruction| instruction.ty == ty)
            || (self.options.floats_64
                && self.kernel.inputs.iter().chain(&self.kernel.outputs).any(|&array| array == ty))
    }

    /// The type of a uniform's value.
    pub fn uniform_type(&self, uniform: Uniform) -> Type {
        if let Uniform::Parameter(id) = uniform {
            self.kernel.parameters[id.index()]
        } else {
            Type::I32
        }
    }

    /// The value of each of [`Shader::uniforms`] in a launch.
    pub fn uniform_values(
        &self,
        count: usize,
        parameters: &[Scalar],
        len: impl Fn(InputId) -> usize,
    ) -> Vec<Scalar> {
        let value = |uniform: &Uniform| match *uniform {
            Uniform::Count => Scalar::from(count as i32),
            Uniform::Parameter(id) => parameters[id.index()],
            Uniform::Position(id) => {
                Scalar::saturating(Type::I32, parameters[id.index()].to_i128())
            }
            Uniform::Length(id) => Scalar::from(len(id) as i32),
        };
        self.uniforms.iter().map(value).collect()
    }

    /// The invocations that a number of elements need, which is also the length of each result.
    pub fn invocations(&self, count: usize) -> usize {
        count.div_ceil(self.lanes * self.span) * self.lanes
    }

    /// The most rounds that any one fold makes, and a bound on those of all loops in an invocation.
    pub fn rounds(&self, count: usize, parameters: &[Scalar]) -> (u64, u64) {
        let (folds, enclosing) = (&self.kernel.folds, self.kernel.enclosing_folds());
        let rounds = |fold: FoldId| {
            folds[fold.index()].rounds.evaluate(|id| parameters[id.index()].to_i64()).max(0) as u64
        };
        // An inner fold's results come before those of the fold around it.
        let mut totals = vec![0_u64; folds.len() + 1];
        let mut seen = vec![false; folds.len()];
        for value in self.kernel.values() {
            if let Node::Folded(fold, _) = *self.kernel.node(value)
                && !std::mem::replace(&mut seen[fold.index()], true)
            {
                let own = rounds(fold)
                    .saturating_add(1)
                    .saturating_mul(totals[fold.index()].saturating_add(1));
                let outer =
                    &mut totals[enclosing[value.index()].map_or(folds.len(), FoldId::index)];
                *outer = outer.saturating_add(own);
            }
        }
        let longest = (0..folds.len() as u32).map(FoldId).map(rounds).max().unwrap_or(0);
        (longest, totals[folds.len()].saturating_add(1).saturating_mul(self.span.min(count) as u64))
    }

    /// Combines the arrays of [`Shader::results`] into the kernel's reductions and final states, or
    /// finds the first fault.
    pub fn combine(&self, results: &[Array]) -> Result<Vec<Scalar>, CallError> {
        let scan = self.kernel.states.len() - self.identities.len();
        let total = |k: usize, combine| {
            let ty = self.kernel.ty(self.kernel.states[k].next);
            let mut tree = Tree::new(combine, ty, self.options.denormals);
            results[k].as_slice().iter().for_each(|partial| tree.push(partial.convert(ty)));
            tree.total()
        };
        let codes = (0..self.fault_groups).map(|group| {
            (group, total(scan + self.reductions.len() + group, Combine::Min).bits() as usize)
        });
        let faults = codes.filter(|&(_, code)| code != u32::MAX as usize);
        match faults
            .map(|(group, code)| {
                (code / FAULTS_IN_GROUP, group * FAULTS_IN_GROUP + code % FAULTS_IN_GROUP)
            })
            .min()
        {
            Some((index, fault)) => Err(CallError::Fault { index, fault }),
            None => {
                let reductions =
                    (scan..).zip(&self.reductions).map(|(k, &combine)| total(k, combine));
                // A tree of one leaf gives the leaf, whatever its operation.
                Ok(reductions.chain((0..scan).map(|k| total(k, Combine::Add))).collect())
            }
        }
    }

    /// [`Shader::invocations`], as code.
    pub(crate) fn invocations_formula(&self) -> String {
        match (self.lanes, self.span) {
            (_, 1) => "count".into(),
            (_, LONGEST_LAUNCH) => "1".into(),
            (lanes, span) => format!("(count + {}) / {} * {lanes}", lanes * span - 1, lanes * span),
        }
    }

    /// Writes what a compute shader does between finding its `invocation` and storing its states.
    pub(crate) fn write_invocation(
        &self,
        generator: &mut Generator,
        store: impl Fn(Type, &str, &str, Value) -> String,
    ) {
        let schedule = self.kernel.schedule();

        generator.declare_states(&self.identities);
        generator.items(&schedule.uniform);
        generator.text.add(self.open_elements(generator.dialect));
        generator.items(&schedule.element);
        generator.end_element(store);
        generator.text.add(if self.span == 1 { "" } else { "}" });
    }

    /// Defines `i` for each element of an invocation.
    fn open_elements(&self, dialect: &dyn Dialect) -> String {
        let declare = |name, value: &str, mutable| {
            dialect.declare(dialect.position_type(), name, value, mutable)
        };
        let (lanes, run) = (self.lanes, self.lanes * self.span);
        match self.span {
            1 => declare("i", "invocation", false),
            LONGEST_LAUNCH => dialect.open_loop("i", "count"),
            _ => [
                declare(
                    "first",
                    &format!("invocation / {lanes} * {run} + invocation % {lanes}"),
                    false,
                ),
                declare("end", &format!("first + {run}"), true),
                "if (end > count) { end = count; }".into(),
                format!("for ({} i < end; i += {lanes}) {{", declare("i", "first", true)),
            ]
            .join("\n"),
        }
    }
}

fn prelude(language: Language, users: &str, floats_64: bool) -> String {
    match language {
        Language::OpenCl => c_family::opencl_prelude(floats_64),
        Language::Wgsl => wgsl::prelude(users, floats_64),
        Language::GlslEs => glsl::prelude(users),
    }
}

/// A shader for each of a plan's launches, and one source that has them all.
pub(crate) fn module(
    plan: &Plan,
    language: Language,
    denormals: Denormals,
) -> Result<(Vec<Shader>, String), Error> {
    let shader = |(k, launch): (usize, &plan::Launch)| {
        Shader::new(
            &launch.kernel,
            &format!("launch{k}_main"),
            ShaderOptions::new(language, denormals),
        )
    };
    let shaders = plan.launches().enumerate().map(shader).collect::<Result<Vec<_>, _>>()?;
    let parts: Vec<_> = shaders.iter().flat_map(|shader| &shader.parts).cloned().collect();
    let body = if language == Language::GlslEs && parts.len() > 1 {
        let passes =
            parts.iter().enumerate().map(|(k, part)| format!("\n#if PASS == {k}\n{part}#endif\n"));
        format!("#ifndef PASS\n#define PASS 0\n#endif\n{}", passes.collect::<String>())
    } else {
        parts.join("\n")
    };
    let source = format!(
        "{}\n{body}",
        prelude(language, &body, shaders.iter().any(|shader| shader.uses(Type::F64)))
    );
    Ok((shaders, source))
}
