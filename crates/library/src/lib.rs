//! The Haskell library in `lib/`, compiled and optimised by the build script.
//!
//! ```
//! let library = kikori_library::load();
//! let lists = library.module("Data.List").unwrap();
//! assert!(library.value(lists, "transpose").is_some());
//! ```

use kikori_types::Frontend;

static IMAGE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library.postcard"));

/// A front end that holds every module of the library. Only the tables of names are decoded now;
/// each type and definition waits for its first use.
pub fn load() -> Frontend {
    postcard::from_bytes(IMAGE).expect("the build script encoded this type")
}
