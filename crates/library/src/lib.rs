//! The Haskell library in `lib/`, compiled at build time.
