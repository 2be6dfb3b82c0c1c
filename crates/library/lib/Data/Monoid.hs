-- | Things that can be joined, and have an empty one.
module Data.Monoid
  ( Monoid (..), (<>), Dual (..), Endo (..), All (..), Any (..), Sum (..), Product (..), First (..), Last (..)
  , Alt (..), Ap (..)
  ) where

import Kikori.Internal.Monad (Alternative (..))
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

-- EACH of First Last
deriving instance Applicative EACH
deriving instance Monad EACH

-- EACH of Alt Ap
newtype EACH f a = EACH {getEACH :: f a}
  deriving (Eq, Ord, Show, Read, Functor, Foldable, Traversable, Applicative, Alternative, Monad)

instance Alternative f => Semigroup (Alt f a) where
  (<>) = (<|>)

instance Alternative f => Monoid (Alt f a) where
  mempty = empty

instance (Applicative f, Semigroup a) => Semigroup (Ap f a) where
  (<>) = liftA2 (<>)

instance (Applicative f, Monoid a) => Monoid (Ap f a) where
  mempty = pure mempty
