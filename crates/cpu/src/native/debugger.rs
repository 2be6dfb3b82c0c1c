//! Names for machine code: through GDB's JIT interface, and in perf's map if `KIKORI_PERF_MAP` is set.

use std::io::Write;
use std::ptr::null_mut;
use std::sync::{Mutex, PoisonError};

/// GDB's `jit_code_entry`.
#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    object: *const u8,
    size: u64,
}

/// GDB's `jit_descriptor`.
#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut Entry,
    first: *mut Entry,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

// GDB finds these by name. They are hidden, so that another compiler in the process keeps its own
// list, and weak, so that one may be linked statically.
std::arch::global_asm!(
    ".pushsection .data",
    ".weak __jit_debug_descriptor",
    ".hidden __jit_debug_descriptor",
    ".balign 8",
    "__jit_debug_descriptor: .long 1, 0",
    ".quad 0, 0",
    ".popsection",
    ".pushsection .text",
    ".weak __jit_debug_register_code",
    ".hidden __jit_debug_register_code",
    ".type __jit_debug_register_code, %function",
    ".balign 4",
    "__jit_debug_register_code: ret",
    ".popsection",
);

unsafe extern "C" {
    static mut __jit_debug_descriptor: Descriptor;
    /// Where GDB has a breakpoint.
    safe fn __jit_debug_register_code();
}

/// Guards the descriptor and the links of its entries.
static LIST: Mutex<()> = Mutex::new(());

/// A name that debuggers know until it is dropped.
pub struct Symbol {
    entry: *mut Entry,
    _object: Vec<u8>,
}

// SAFETY: the entry is touched only under the lock.
unsafe impl Send for Symbol {}
// SAFETY: nothing is done through a shared reference.
unsafe impl Sync for Symbol {}

impl Symbol {
    pub fn new(name: &str, code: &[u8]) -> Self {
        let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
        let name: String = "kikori_".chars().chain(name.chars().map(printable)).collect();
        if std::env::var_os("KIKORI_PERF_MAP").is_some() {
            // A profile without names is no reason to fail.
            let _ = tell_perf(&name, code);
        }
        let object = object(&name, code);
        let entry = Entry {
            next: null_mut(),
            previous: null_mut(),
            object: object.as_ptr(),
            size: object.len() as u64,
        };
        let entry = Box::into_raw(Box::new(entry));
        announce(REGISTER, entry, |descriptor| {
            // SAFETY: the entries of the list are alive, and the lock is held.
            unsafe {
                (*entry).next = std::mem::replace(&mut descriptor.first, entry);
                (*entry).next.as_mut().into_iter().for_each(|next| next.previous = entry);
            }
        });
        Self { entry, _object: object }
    }
}

impl Drop for Symbol {
    fn drop(&mut self) {
        announce(UNREGISTER, self.entry, |descriptor| {
            // SAFETY: the entries of the list are alive, and the lock is held.
            unsafe {
                let Entry { next, previous, .. } = *self.entry;
                *previous.as_mut().map_or(&mut descriptor.first, |previous| &mut previous.next) =
                    next;
                next.as_mut().into_iter().for_each(|next| next.previous = previous);
            }
        });
        // SAFETY: the entry was boxed in `new`, and has left the list.
        drop(unsafe { Box::from_raw(self.entry) });
    }
}

fn announce(action: u32, entry: *mut Entry, relink: impl FnOnce(&mut Descriptor)) {
    let _lock = LIST.lock().unwrap_or_else(PoisonError::into_inner);
    let descriptor = &raw mut __jit_debug_descriptor;
    // SAFETY: the lock is held.
    let descriptor = unsafe { &mut *descriptor };
    relink(descriptor);
    (descriptor.action, descriptor.relevant) = (action, entry);
    __jit_debug_register_code();
}

fn tell_perf(name: &str, code: &[u8]) -> std::io::Result<()> {
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let line = format!("{:x} {:x} {name}\n", code.as_ptr().addr(), code.len());
    std::fs::File::options().append(true).create(true).open(path)?.write_all(line.as_bytes())
}

/// An ELF file whose one symbol names the code, where it is in memory.
fn object(name: &str, code: &[u8]) -> Vec<u8> {
    const MACHINE: u64 = if cfg!(target_arch = "x86_64") { 62 } else { 183 };
    const NAMES: &[u8] = b"\0.text\0.symtab\0.strtab\0";
    // The header, four section headers, two symbols, then the names.
    const SYMBOLS: u64 = 5 * 64;
    const STRINGS: u64 = SYMBOLS + 2 * 24;
    let (address, size) = (code.as_ptr().addr() as u64, code.len() as u64);
    let mut file = Vec::with_capacity(512);
    file.extend(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0");
    let mut put = |widths: &[usize], fields: &[u64]| {
        widths
            .iter()
            .zip(fields)
            .for_each(|(&width, field)| file.extend(&field.to_le_bytes()[..width]));
    };
    // Type, machine, version, entry, program headers, section headers, flags; sizes and counts.
    put(
        &[2, 2, 4, 8, 8, 8, 4, 2, 2, 2, 2, 2, 2],
        &[1, MACHINE, 1, 0, 0, 64, 0, 64, 0, 0, 64, 4, 3],
    );
    // Name, type, flags, address, offset, size, link, info, alignment, size of an entry.
    let sections = [
        [0; 10],
        [1, 8, 6, address, 0, size, 0, 0, 16, 0],
        [7, 2, 0, 0, SYMBOLS, STRINGS - SYMBOLS, 3, 1, 8, 24],
        [15, 3, 0, 0, STRINGS, (NAMES.len() + name.len() + 1) as u64, 0, 0, 1, 0],
    ];
    sections.iter().for_each(|section| put(&[4, 4, 8, 8, 8, 8, 4, 4, 8, 8], section));
    // Name, binding and type, visibility, section, offset, size.
    [[0; 6], [NAMES.len() as u64, 0x12, 0, 1, 0, size]]
        .iter()
        .for_each(|symbol| put(&[4, 1, 1, 2, 8, 8], symbol));
    file.extend([NAMES, name.as_bytes(), b"\0"].into_iter().flatten());
    file
}
