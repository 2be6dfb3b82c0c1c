-- | The kind of ordinary types, for kind signatures.
module Data.Kind (Type) where

data Type
