-- | Things that can be joined.
module Data.Semigroup
  ( Semigroup (..), stimesMonoid, mtimesDefault, Min (..), Max (..), First (..), Last (..), Arg (..)
  , Dual (..), Endo (..), All (..), Any (..), Sum (..), Product (..), NonEmpty (..)
  ) where

import Kikori.Internal.Base (NonEmpty (..))
import Kikori.Internal.Monoid (Semigroup (..), stimesMonoid)
import Kikori.Internal.Wrappers

newtype First a = First {getFirst :: a} deriving (Eq, Ord, Show, Read, Functor)
newtype Last a = Last {getLast :: a} deriving (Eq, Ord, Show, Read, Functor)

-- | A pair that is compared by its first part alone.
data Arg a b = Arg a b deriving (Show, Read, Functor)

instance Semigroup (First a) where
  a <> _ = a

instance Semigroup (Last a) where
  _ <> b = b

instance Eq a => Eq (Arg a b) where
  Arg a _ == Arg b _ = a == b

instance Ord a => Ord (Arg a b) where
  compare (Arg a _) (Arg b _) = compare a b
  max a b = if a >= b then a else b

mtimesDefault :: (Integral n, Monoid a) => n -> a -> a
mtimesDefault = stimesMonoid
