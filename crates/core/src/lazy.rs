//! Values that are decoded on first use, so that start-up pays only for the library it needs.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::DeserializeOwned, ser::Error};
use std::{ops::Deref, sync::OnceLock};

/// A `T` that stays as bytes after deserialisation, until it is read. It borrows them from the
/// executable, so whatever holds one deserialises only from `'static` input.
#[derive(Clone, Debug)]
pub struct Lazy<T> {
    encoded: &'static [u8],
    value: OnceLock<T>,
}

impl<T> From<T> for Lazy<T> {
    fn from(value: T) -> Self {
        Self { encoded: &[], value: value.into() }
    }
}

impl<T: DeserializeOwned> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get_or_init(|| {
            postcard::from_bytes(self.encoded).expect("the bytes were encoded by this build")
        })
    }
}

impl<T: Serialize + DeserializeOwned> Serialize for Lazy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&postcard::to_stdvec(&**self).map_err(S::Error::custom)?)
    }
}

impl<'de: 'static, T> Deserialize<'de> for Lazy<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self { encoded: <&[u8]>::deserialize(deserializer)?, value: OnceLock::new() })
    }
}
