//! Devices, and what a driver must do to be one.

use crate::{Error, Event, VirtualArrays};
use kikori_cpu::InstructionSet;
use kikori_kernel::{Denormals, Kernel, Scalar, Slice, SliceMut, Type};
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, OnceLock};

pub use kikori_cpu::Fault;

/// Something of a driver's own: a program, an array or a command. Only that driver looks inside.
pub type Handle = Arc<dyn Any + Send + Sync>;

/// A processor with memory of its own. The runtime orders the calls, checks every bound, and keeps
/// within the [`Capabilities`].
pub trait Driver: Send + Sync + 'static {
    /// What the driver can do.
    fn capabilities(&self) -> &Capabilities;

    /// Makes a program of a kernel that has been verified.
    fn compile(&self, kernel: &Kernel, denormals: Denormals) -> Result<Handle, Error>;

    /// Makes an array, perhaps an empty one, whose contents are unspecified.
    fn allocate(&self, ty: Type, len: usize) -> Result<Handle, Error>;

    /// Fills an array, and returns when that is done.
    fn upload(&self, array: &Handle, elements: Slice) -> Result<(), Error>;

    /// Reads the elements from `first` on.
    fn download(&self, array: &Handle, first: usize, elements: SliceMut) -> Result<(), Error>;

    /// Runs a program on at least one element.
    fn launch(&self, program: &Handle, call: &Call) -> Result<Launched, Error>;
}

/// What the runtime needs to know about a [`Driver`].
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// What users call the device.
    pub name: &'static str,
    /// The hardware and the driver's version.
    pub description: String,
    /// The size of the largest array. Larger ones stay with the host, and pass through in windows.
    pub array_bytes: usize,
    /// The most elements in one launch.
    pub launch_elements: usize,
    /// The most elements in one launch of a scan.
    pub scan_elements: usize,
    /// What suits the device.
    pub virtual_arrays: VirtualArrays,
    /// Whether a launch may be given events that only the host can end, without holding up later
    /// launches. If not, it is given none but its driver's own.
    pub wait_lists: bool,
}

/// The arguments of [`Driver::launch`]. No output is also an input.
#[allow(missing_docs)]
pub struct Call<'a> {
    pub length: usize,
    pub parameters: &'a [Scalar],
    pub inputs: &'a [Handle],
    pub outputs: &'a [Handle],
    /// What must have ended, well or badly, before the launch starts.
    pub after: &'a [Event],
}

/// A launch that has been queued.
pub struct Launched {
    /// Its end.
    pub done: Event,
    /// After that, gives what it found.
    pub collect: Box<dyn FnOnce() -> Result<Findings, Error> + Send>,
}

/// A launch's reductions and then its final states, or its first fault.
pub type Findings = Result<Vec<Scalar>, Fault>;

/// How many times arrays have moved between the host and a device.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Transfers {
    pub uploads: u64,
    pub downloads: u64,
}

/// Where kernels run. Clones are the same device.
#[derive(Clone)]
pub struct Device(pub(crate) Kind);

#[derive(Clone)]
pub(crate) enum Kind {
    Host(InstructionSet),
    Remote(Arc<Remote>),
}

pub(crate) struct Remote {
    pub driver: Box<dyn Driver>,
    workers: OnceLock<ThreadPool>,
    uploads: AtomicU64,
    downloads: AtomicU64,
}

/// One thread can move data while another waits for a kernel.
const REMOTE_WORKERS: usize = 2;

impl Device {
    /// This processor, with the fastest instructions that it has.
    pub fn cpu() -> Self {
        Self(Kind::Host(InstructionSet::detect()))
    }

    /// This processor, without generating machine code.
    pub fn portable() -> Self {
        Self(Kind::Host(InstructionSet::Portable))
    }

    /// The device that a driver runs.
    pub fn new(driver: impl Driver) -> Self {
        let (workers, uploads, downloads) = Default::default();
        Self(Kind::Remote(Arc::new(Remote {
            driver: Box::new(driver),
            workers,
            uploads,
            downloads,
        })))
    }

    /// What users call it.
    pub fn name(&self) -> &'static str {
        match &self.0 {
            Kind::Host(InstructionSet::Portable) => "portable",
            Kind::Host(_) => "cpu",
            Kind::Remote(remote) => remote.driver.capabilities().name,
        }
    }

    /// What it is, in a line.
    pub fn description(&self) -> String {
        match &self.0 {
            Kind::Host(set) => format!("{set} code, {} threads", kikori_cpu::available_threads()),
            Kind::Remote(remote) => remote.driver.capabilities().description.clone(),
        }
    }

    /// The transfers so far. Scalars are not counted.
    pub fn transfers(&self) -> Transfers {
        self.remote().map_or_else(Transfers::default, |remote| Transfers {
            uploads: remote.uploads.load(Relaxed),
            downloads: remote.downloads.load(Relaxed),
        })
    }

    pub(crate) fn remote(&self) -> Option<&Arc<Remote>> {
        match &self.0 {
            Kind::Host(_) => None,
            Kind::Remote(remote) => Some(remote),
        }
    }

    /// Runs something on one of the device's own threads.
    pub(crate) fn spawn(&self, work: impl FnOnce() + Send + 'static) {
        // Not rayon's global pool, all of whose threads a program might use to wait for jobs.
        static HOST: LazyLock<ThreadPool> =
            LazyLock::new(|| pool(kikori_cpu::available_threads().max(2)));
        let own = self.remote().map(|remote| remote.workers.get_or_init(|| pool(REMOTE_WORKERS)));
        own.unwrap_or_else(|| &HOST).spawn_fifo(work);
    }
}

/// A panic drops its job's event, which fails the job; it need not end the process too.
fn pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads).panic_handler(drop);
    builder.thread_name(|number| format!("kikori-job-{number}")).build().expect("threads for jobs")
}

impl Default for Device {
    fn default() -> Self {
        Self::cpu()
    }
}

impl From<InstructionSet> for Device {
    fn from(instruction_set: InstructionSet) -> Self {
        Self(Kind::Host(instruction_set))
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({})", self.name(), self.description())
    }
}

impl Remote {
    /// Whether an array is within the device's limit.
    pub fn holds(&self, ty: Type, len: usize) -> bool {
        len <= self.driver.capabilities().array_bytes / ty.bytes()
    }

    pub fn upload(&self, array: &Handle, elements: Slice) -> Result<(), Error> {
        self.uploads.fetch_add(1, Relaxed);
        self.driver.upload(array, elements)
    }

    pub fn download(&self, array: &Handle, elements: SliceMut) -> Result<(), Error> {
        self.downloads.fetch_add(1, Relaxed);
        self.driver.download(array, 0, elements)
    }
}
