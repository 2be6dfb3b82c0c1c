-- | Things that can be joined, and have an empty one.
module Data.Monoid
  ( Monoid (..), (<>), Dual (..), Endo (..), All (..), Any (..), Sum (..), Product (..), First (..), Last (..)
  ) where

import Kikori.Internal.Monad ((<|>))
import Kikori.Internal.Wrappers

newtype First a = First {getFirst :: Maybe a} deriving (Eq, Ord, Show, Read, Functor, Foldable, Traversable)
newtype Last a = Last {getLast :: Maybe a} deriving (Eq, Ord, Show, Read, Functor, Foldable, Traversable)

instance Semigroup (First a) where
  First a <> First b = First (a <|> b)

instance Semigroup (Last a) where
  Last a <> Last b = Last (b <|> a)

-- EACH of First Last
instance Monoid (EACH a) where
  mempty = EACH Nothing
