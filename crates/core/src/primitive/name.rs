//! A primitive's name is the path of its variants, such as `Integer.Binary.Add`.

use super::Primitive;
use serde::{
    Deserialize, Deserializer,
    de::{
        IntoDeserializer, Visitor,
        value::{Error, MapAccessDeserializer, MapDeserializer},
    },
};
use std::{fmt, iter::once, str::FromStr};

/// A name that no [`Primitive`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no primitive named `{0}`")]
pub struct UnknownPrimitive(pub String);

impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{self:?}").replace('(', ".").trim_end_matches(')'))
    }
}

impl FromStr for Primitive {
    type Err = UnknownPrimitive;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(Path(name)).map_err(|_| UnknownPrimitive(name.into()))
    }
}

/// Reads a path as nested enums, so that no second list of the variants is needed.
struct Path<'a>(&'a str);

impl<'de> Deserializer<'de> for Path<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0.split_once('.') {
            None => visitor.visit_enum(self.0.into_deserializer()),
            Some((variant, rest)) => {
                let entry = MapDeserializer::new(once((variant, Path(rest))));
                visitor.visit_enum(MapAccessDeserializer::new(entry))
            }
        }
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de> for Path<'de> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_paths() {
        for name in ["Convert", "Binary.Add", "Integer.Binary.Add", "Array.Index", "Effect.Write"] {
            assert_eq!(name.parse::<Primitive>().unwrap().to_string(), name);
        }
        for name in ["", "Binary", "Binary.Plus", "Convert.Add", "Binary.Add.Add"] {
            assert_eq!(name.parse::<Primitive>(), Err(UnknownPrimitive(name.into())));
        }
    }
}
