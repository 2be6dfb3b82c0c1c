//! Loads, and stores, that are neighbours in memory.

use kikori_kernel::{Address, Kernel, Node, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The memory that a step reads or writes at one stride: a record for each element, with a place
/// in it for each of some loads or stores.
pub struct Window {
    /// The array's position among the inputs, then the outputs.
    pub array: usize,
    /// The bytes of a place.
    pub size: usize,
    /// The first place of each record.
    pub address: Address,
    /// The value that is loaded from or stored to each place, if any is.
    pub places: SmallVec<[Option<Value>; 4]>,
}

pub struct Windows {
    pub loads: Vec<Window>,
    pub stores: Vec<Window>,
    /// For each value that is a load, its window's position, and its place.
    pub positions: Vec<(u32, u8)>,
}

impl Window {
    /// Whether the records lie end to end. If not, they have one place, and are reached one by one.
    pub fn is_dense(&self) -> bool {
        self.places.len() as u64 == self.address.stride.unsigned_abs()
    }

    pub fn is_backwards(&self) -> bool {
        self.address.stride < 0
    }

    pub fn is_full(&self) -> bool {
        self.places.iter().all(Option::is_some)
    }

    /// Whether its places are so many that they are better parted all together than each by itself.
    pub fn is_worth_transposing(&self) -> bool {
        matches!(self.address.stride, 8 | 16) && self.is_dense() && self.is_full()
    }

    /// Whether reading a whole record reads past what its element loads, towards the next element's.
    pub fn overhangs(&self) -> bool {
        self.places[if self.is_backwards() { 0 } else { self.places.len() - 1 }].is_none()
    }

    /// The value that stands for the window.
    pub fn leader(&self) -> Value {
        *self.places.iter().flatten().next().expect("a window is not empty")
    }

    /// The lane and the value that a place belongs to, counted through the records of `lanes` lanes.
    pub fn owner(&self, place: usize, lanes: usize) -> Option<(usize, Value)> {
        let (record, value) = (place / self.places.len(), self.places[place % self.places.len()]?);
        (record < lanes)
            .then(|| (if self.is_backwards() { lanes - 1 - record } else { record }, value))
    }

    /// Adds a value at an offset, if that is in the record.
    fn admit(&mut self, offset: i64, value: Value) -> Option<usize> {
        let place = usize::try_from(offset.checked_sub(self.address.offset)?).ok()?;
        *self.places.get_mut(place)? = Some(value);
        Some(place)
    }
}

impl Windows {
    pub fn new(kernel: &Kernel) -> Self {
        let mut positions = vec![(0, 0); kernel.instructions.len()];
        let loads = kernel.values().filter_map(|value| match kernel.node(value) {
            Node::Load(input, address) => Some((input.index(), address, value)),
            _ => None,
        });
        let loads =
            group(kernel, loads.collect(), |value, position| positions[value.index()] = position);
        let outputs = kernel.inputs.len();
        let stores = kernel
            .stores
            .iter()
            .map(|store| (outputs + store.output.index(), &store.address, store.value));
        Self { loads, stores: group(kernel, stores.collect(), |_, _| {}), positions }
    }
}

fn group(
    kernel: &Kernel,
    mut accesses: Vec<(usize, &Address, Value)>,
    mut placed: impl FnMut(Value, (u32, u8)),
) -> Vec<Window> {
    // A record starts with the place that is nearest to the element before.
    accesses.sort_by_key(|(_, address, _)| {
        i128::from(address.offset) * i128::from(address.stride.signum())
    });
    let (mut windows, mut latest) =
        (Vec::<Window>::with_capacity(accesses.len()), FxHashMap::default());
    for (array, address, value) in accesses {
        let size = kernel.ty(value).bytes();
        let dense = (1..=16).contains(&address.stride.unsigned_abs())
            && address.stride.unsigned_abs() * size as u64 <= 64;
        let length = if dense { address.stride.abs() } else { 1 };
        let latest = latest
            .entry((array, address.stride, address.base, &address.steps))
            .or_insert(usize::MAX);
        let place = windows
            .get_mut(*latest)
            .and_then(|window| window.admit(address.offset, value))
            .unwrap_or_else(|| {
                let place = if address.stride < 0 { length - 1 } else { 0 };
                let address =
                    Address { offset: address.offset.wrapping_sub(place), ..address.clone() };
                let places = (0..length).map(|other| (other == place).then_some(value)).collect();
                *latest = windows.len();
                windows.push(Window { array, size, address, places });
                place as usize
            });
        placed(value, (*latest as u32, place as u8));
    }
    windows
}
