//! Running a case in awkward places in memory.
#![allow(unsafe_code)]

use kikori_cpu::{Compiled, Input, InstructionSet, Options};
use kikori_kernel::testing::{Case, Random, Run};
use kikori_kernel::{Array, InputId, OutputId, Scalar, Slice, SliceMut, Type};

/// A multiple of the size of a page.
const GUARD: usize = 1 << 16;

const CANARY: u8 = 0xa5;

/// Where an array lies between two pages that cannot be touched.
#[derive(Clone, Copy, Debug)]
pub enum Place {
    First,
    Last,
    /// So many bytes in, at any alignment.
    At(usize),
}

struct Fenced {
    mapping: *mut u8,
    room: usize,
    offset: usize,
    ty: Type,
    len: usize,
}

impl Fenced {
    fn new(array: &Array, place: Place) -> Self {
        let bytes = array.as_slice().bytes();
        // SAFETY: this only asks.
        let room = (bytes.len() + 128)
            .next_multiple_of(unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize);
        let offset = match place {
            Place::First => 0,
            Place::Last => room - bytes.len(),
            Place::At(offset) => offset,
        };
        // SAFETY: the mapping is new, and only its middle is touched.
        let mapping = unsafe {
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            let mapping =
                libc::mmap(std::ptr::null_mut(), room + 2 * GUARD, libc::PROT_NONE, flags, -1, 0);
            assert_eq!(
                libc::mprotect(mapping.add(GUARD), room, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            mapping.cast()
        };
        let mut fenced = Self { mapping, room, offset, ty: array.ty(), len: array.len() };
        fenced.bytes().fill(CANARY);
        fenced.bytes()[offset..][..bytes.len()].copy_from_slice(bytes);
        fenced
    }

    fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: these are the pages that may be touched.
        unsafe { std::slice::from_raw_parts_mut(self.mapping.add(GUARD), self.room) }
    }

    fn elements(&mut self) -> SliceMut<'_> {
        let (ty, range) = (self.ty, self.offset..self.offset + self.len * self.ty.bytes());
        SliceMut::from_bytes(ty, &mut self.bytes()[range]).unwrap()
    }

    fn into_array(mut self) -> Array {
        let (start, end) = (self.offset, self.offset + self.len * self.ty.bytes());
        let bytes = self.bytes();
        assert!(
            bytes[..start].iter().chain(&bytes[end..]).all(|&byte| byte == CANARY),
            "a store missed its array"
        );
        Array::copy_of(self.elements().as_slice()).unwrap()
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        // SAFETY: nothing borrows the mapping.
        unsafe { libc::munmap(self.mapping.cast(), self.room + 2 * GUARD) };
    }
}

/// Each instruction set, with all its registers and with few.
pub fn targets() -> impl Iterator<Item = Options> {
    let both = |instruction_set| {
        [false, true].map(|scarce_registers| Options {
            instruction_set,
            scarce_registers,
            ..Options::default()
        })
    };
    let all = InstructionSet::available().flat_map(both);
    all.filter(|options| {
        !(options.scarce_registers && options.instruction_set == InstructionSet::Portable)
    })
}

pub fn compile(case: &Case, options: Options) -> Compiled {
    let compiled =
        Compiled::new(&case.kernel, &Options { denormals: case.denormals, ..options }).unwrap();
    assert_eq!(compiled.instruction_set(), options.instruction_set, "{}", case.kernel);
    compiled
}

/// Runs a case. If `shared` names an input and an output, they are one array.
pub fn run(
    compiled: &Compiled,
    case: &Case,
    place: Place,
    shared: Option<(usize, usize)>,
    threads: usize,
) -> Run {
    let fence =
        |arrays: &[Array]| arrays.iter().map(|array| Fenced::new(array, place)).collect::<Vec<_>>();
    let (mut inputs, mut outputs) = (fence(&case.inputs), fence(&case.outputs));
    let elements: Vec<_> = inputs.iter_mut().map(Fenced::elements).collect();
    let mut arguments: Vec<Input> =
        elements.iter().map(|input| Slice::into(input.as_slice())).collect();
    if let Some((input, output)) = shared {
        arguments[input] = Input::Output(output);
    }
    let mut results = vec![Scalar::from(false); compiled.routine().result_types().count()];
    let mut targets: Vec<_> = outputs.iter_mut().map(Fenced::elements).collect();
    let outcome = compiled.call_parallel(
        case.length,
        &case.parameters,
        &arguments,
        &mut targets,
        &mut results,
        threads,
    );
    Run {
        results: outcome.map(|()| results),
        outputs: outputs.into_iter().map(Fenced::into_array).collect(),
    }
}

/// The case with an output that starts as a copy of an input, if any two may be one array.
fn in_place(case: &Case) -> Option<(Case, (usize, usize))> {
    let pairs = (0..case.inputs.len())
        .flat_map(|input| (0..case.outputs.len()).map(move |output| (input, output)));
    let (input, output) = pairs.into_iter().find(|&(input, output)| {
        let (source, target) = (&case.inputs[input], &case.outputs[output]);
        case.kernel.may_alias(OutputId(output as u32), InputId(input as u32))
            && (source.ty(), source.len()) == (target.ty(), target.len())
    })?;
    let mut case = case.clone();
    case.outputs[output] = case.inputs[input].clone();
    Some((case, (input, output)))
}

/// Says which target and place a failure came from.
struct Context(String);

impl Drop for Context {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}

fn same(a: &Run, b: &Run) -> bool {
    let arrays = a.outputs.iter().zip(&b.outputs);
    a.results == b.results
        && (a.results.is_err()
            || arrays.into_iter().all(|(a, b)| a.as_slice().bytes() == b.as_slice().bytes()))
}

/// Checks a case on every target, against both guard pages, misaligned, and in place. Gives one run.
pub fn check(case: &Case) -> Option<Run> {
    let mut random = Random::new(case.length as u64 + case.kernel.instructions.len() as u64);
    let (in_place, mut checked) = (in_place(case), None::<Run>);
    for options in targets() {
        let mut context = Context(format!("compiling for {options:?}:\n{}", case.kernel));
        let compiled = compile(case, options);
        for place in [Place::First, Place::Last, Place::At(random.below(64))] {
            context.0 = format!("with {options:?}, at {place:?}");
            let run = run(&compiled, case, place, None, 1);
            // The evaluator is slow, and a run with the bits of one that it passed needs none.
            if !checked.as_ref().is_some_and(|checked| same(checked, &run)) {
                case.check(&run);
                checked = Some(run);
            }
        }
        if let Some((case, shared)) = &in_place {
            context.0 = format!("with {options:?}, in place");
            case.check(&run(&compiled, case, Place::Last, Some(*shared), 1));
        }
    }
    checked
}

/// Checks a kernel with random arrays at each of some lengths.
pub fn check_lengths(kernel: &kikori_kernel::Kernel, parameters: &[Scalar], lengths: &[usize]) {
    let mut random = Random::new(kernel.instructions.len() as u64);
    for &length in lengths {
        check(&Case::new(kernel.clone(), length, parameters.to_vec(), &mut random));
    }
}
