//! Arrays that jobs read and write, wherever their data is.
//!
//! A buffer has a replica in each place that has used it. Which replicas are current, and so which
//! transfers are needed, is settled when a job is submitted: the order of submission is the
//! program's order. A transfer is then work like any other, which reads one replica and writes one.
#![allow(unsafe_code)]

use crate::device::{Kind, Remote};
use crate::order::{Dependencies, submission};
use crate::remote::Place;
use crate::{Device, Error, Event, Handle, HostEvent, RawArray, lock};
use kikori_kernel::{Array, Element, Slice, Type};
use std::sync::{Arc, Mutex, MutexGuard};

/// An array for jobs. Clones are the same array.
///
/// Its data stays where the last job left it, and moves only when it is needed elsewhere. If that
/// job failed, so does whatever reads the buffer, until something writes it anew.
#[derive(Clone)]
pub struct Buffer(Arc<Shared>);

struct Shared {
    ty: Type,
    len: usize,
    replicas: Mutex<Vec<Replica>>,
}

struct Replica {
    memory: Arc<Memory>,
    /// Whether it will hold the buffer's data once `writer` has ended.
    current: bool,
    /// Whether `writer` only copied another replica. If that failed, it can be tried again.
    copied: bool,
    writer: Option<Event>,
    /// Those since `writer`.
    readers: Vec<Event>,
}

/// Memory in one place, which is allocated when it is first used.
pub(crate) struct Memory {
    ty: Type,
    len: usize,
    storage: Storage,
}

enum Storage {
    Host(Mutex<Option<Array>>),
    Device(Arc<Remote>, Mutex<Option<Handle>>),
}

/// A device's memory, or the host's.
pub(crate) type Location<'a> = Option<&'a Arc<Remote>>;

impl Buffer {
    /// A buffer of zeros. It takes no memory until it is used.
    pub fn new(ty: Type, len: usize) -> Self {
        Self(Arc::new(Shared { ty, len, replicas: Mutex::default() }))
    }

    /// The type of the elements.
    pub fn ty(&self) -> Type {
        self.0.ty
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.0.len == 0
    }

    /// Replaces the contents, without waiting. Jobs that were submitted earlier see the old ones.
    pub fn write(&self, array: Array) -> Result<(), Error> {
        let (position, Shared { ty, len, .. }) = (0, &*self.0);
        if array.ty() != *ty {
            return Err(Error::OutputType { position, expected: array.ty(), found: *ty });
        }
        if array.len() != *len {
            return Err(Error::OutputLength { position, expected: array.len(), found: *len });
        }
        let _order = submission();
        *lock(&self.0.replicas) = vec![Replica::holding(array)];
        Ok(())
    }

    /// Starts to bring the contents to the host. The event ends when they are there.
    pub fn fetch(&self) -> Event {
        let (fetched, mut dependencies) = (HostEvent::new(), Dependencies::default());
        let event = fetched.event();
        self.reading(&submission(), None, &event, &mut dependencies);
        dependencies.then(&Device::cpu(), |verdict| fetched.finish(verdict.map(|()| Vec::new())));
        event
    }

    /// Waits for the jobs that write the buffer, and shows its contents to a function. Later jobs
    /// that write it wait for the function, so it must not wait for them.
    pub fn with<T>(&self, view: impl FnOnce(Slice) -> T) -> Result<T, Error> {
        let (viewing, mut dependencies) = (HostEvent::new(), Dependencies::default());
        let memory = self.reading(&submission(), None, &viewing.event(), &mut dependencies);
        dependencies.wait()?;
        // SAFETY: the writer has ended, and later ones wait until `viewing` is dropped.
        Ok(view(unsafe { memory.on_host()?.view() }))
    }

    /// Waits for the jobs that write the buffer, and gives a copy of its contents.
    pub fn read(&self) -> Result<Array, Error> {
        Ok(self.with(Array::copy_of)??)
    }

    pub(crate) fn is(&self, other: &Buffer) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Registers a reader, and gives the memory that will hold the data once its dependencies end.
    pub(crate) fn reading(
        &self,
        _order: &MutexGuard<()>,
        at: Location,
        reader: &Event,
        dependencies: &mut Dependencies,
    ) -> Arc<Memory> {
        let mut replicas = lock(&self.0.replicas);
        let position = self.bring(&mut replicas, at);
        replicas[position].read(reader, dependencies)
    }

    /// Registers a writer, and gives its memory, which is not among those that it must `spare`.
    pub(crate) fn writing(
        &self,
        _order: &MutexGuard<()>,
        at: Location,
        spare: impl Fn(&Arc<Memory>) -> bool,
        writer: &Event,
        dependencies: &mut Dependencies,
    ) -> Arc<Memory> {
        let mut replicas = lock(&self.0.replicas);
        replicas.iter_mut().for_each(|replica| replica.current = false);
        let position = self.find_or_add(&mut replicas, at, |replica| !spare(&replica.memory));
        replicas[position].write(writer, false, dependencies)
    }

    /// The position of a current replica in a place, for which this may start transfers.
    fn bring(&self, replicas: &mut Vec<Replica>, at: Location) -> usize {
        if let Some(position) =
            replicas.iter().position(|replica| replica.is_good() && replica.memory.is_at(at))
        {
            return position;
        }
        let source = match (at, replicas.iter().position(Replica::is_good)) {
            (Some(_), _) => self.bring(replicas, None),
            (None, Some(on_device)) => on_device,
            (None, None) => {
                // Nothing has been written, and new memory on the host holds zeros.
                replicas.push(Replica::new(self.memory(None), true));
                return replicas.len() - 1;
            }
        };
        let target = self.find_or_add(replicas, at, |_| true);
        let (transfer, mut dependencies) = (HostEvent::new(), Dependencies::default());
        let from = replicas[source].read(&transfer.event(), &mut dependencies);
        let to = replicas[target].write(&transfer.event(), true, &mut dependencies);
        let remote = at.or(from.location()).expect("one end is a device").clone();
        dependencies.then(&Device(Kind::Remote(remote.clone())), move |verdict| {
            // SAFETY: the transfer is registered as the reader of one and the writer of the other.
            let moved = verdict.and_then(|()| unsafe {
                match (from.place()?, to.place()?) {
                    (Place::Host(host), Place::Device { array, .. }) => {
                        remote.upload(&array, host.view())
                    }
                    (Place::Device { array, .. }, Place::Host(host)) => {
                        remote.download(&array, host.view_mut())
                    }
                    _ => unreachable!("transfers go through the host"),
                }
            });
            // A program may end as soon as it hears, and must not catch a driver freeing memory.
            drop((from, to));
            transfer.finish(moved.map(|()| Vec::new()));
        });
        target
    }

    fn find_or_add(
        &self,
        replicas: &mut Vec<Replica>,
        at: Location,
        suits: impl Fn(&Replica) -> bool,
    ) -> usize {
        replicas
            .iter()
            .position(|replica| replica.memory.is_at(at) && suits(replica))
            .unwrap_or_else(|| {
                replicas.push(Replica::new(self.memory(at), false));
                replicas.len() - 1
            })
    }

    fn memory(&self, at: Location) -> Memory {
        Memory::new(self.0.ty, self.0.len, at)
    }
}

impl From<Array> for Buffer {
    fn from(array: Array) -> Self {
        let (ty, len) = (array.ty(), array.len());
        Self(Arc::new(Shared { ty, len, replicas: Mutex::new(vec![Replica::holding(array)]) }))
    }
}

impl<T: Element> From<&[T]> for Buffer {
    fn from(elements: &[T]) -> Self {
        Array::from(elements).into()
    }
}

impl std::fmt::Debug for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Buffer of {} {}", self.0.len, self.0.ty)
    }
}

impl Replica {
    fn new(memory: Memory, current: bool) -> Self {
        Self { memory: Arc::new(memory), current, copied: false, writer: None, readers: Vec::new() }
    }

    fn holding(array: Array) -> Self {
        let (ty, len) = (array.ty(), array.len());
        Self::new(Memory { ty, len, storage: Storage::Host(Mutex::new(Some(array))) }, true)
    }

    fn is_good(&self) -> bool {
        let failed = || matches!(self.writer.as_ref().and_then(Event::outcome), Some(Err(_)));
        self.current && !(self.copied && failed())
    }

    fn read(&mut self, reader: &Event, dependencies: &mut Dependencies) -> Arc<Memory> {
        self.writer.iter().for_each(|writer| dependencies.need(writer));
        if self.readers.len() == self.readers.capacity() {
            self.readers.retain(|reader| reader.outcome().is_none());
            // Room for as many again keeps the cost of this sweep constant for each reader.
            self.readers.reserve(self.readers.len());
        }
        self.readers.push(reader.clone());
        self.memory.clone()
    }

    fn write(
        &mut self,
        writer: &Event,
        copied: bool,
        dependencies: &mut Dependencies,
    ) -> Arc<Memory> {
        let earlier = self.writer.replace(writer.clone()).into_iter().chain(self.readers.drain(..));
        earlier.filter(|event| !event.is(writer)).for_each(|event| dependencies.follow(event));
        (self.current, self.copied) = (true, copied);
        self.memory.clone()
    }
}

impl Memory {
    pub fn new(ty: Type, len: usize, at: Location) -> Self {
        let storage = match at {
            None => Storage::Host(Mutex::default()),
            Some(remote) => Storage::Device(remote.clone(), Mutex::default()),
        };
        Self { ty, len, storage }
    }

    /// The type and the length, with no address.
    pub fn shape(&self) -> RawArray {
        RawArray { ty: self.ty, start: std::ptr::null_mut(), len: self.len }
    }

    pub fn location(&self) -> Location<'_> {
        if let Storage::Device(remote, _) = &self.storage { Some(remote) } else { None }
    }

    fn is_at(&self, at: Location) -> bool {
        self.location().map(Arc::as_ptr) == at.map(Arc::as_ptr)
    }

    /// The memory. It stays where it is for as long as `self` lives.
    pub fn place(&self) -> Result<Place, Error> {
        match &self.storage {
            Storage::Host(array) => {
                let mut array = lock(array);
                let array = match &mut *array {
                    Some(array) => array,
                    empty => empty.insert(Array::zeroed(self.ty, self.len)?),
                };
                Ok(Place::Host(array.as_mut_slice().into()))
            }
            Storage::Device(remote, array) => {
                let mut array = lock(array);
                let array = match &mut *array {
                    Some(array) => array,
                    empty => empty.insert(remote.driver.allocate(self.ty, self.len)?),
                };
                Ok(Place::Device { array: array.clone(), len: self.len })
            }
        }
    }

    pub fn on_host(&self) -> Result<RawArray, Error> {
        let Place::Host(array) = self.place()? else { unreachable!("the memory is the host's") };
        Ok(array)
    }
}
