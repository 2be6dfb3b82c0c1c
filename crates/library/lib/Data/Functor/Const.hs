-- | The functor that ignores its argument.
module Data.Functor.Const (Const (..)) where

import Kikori.Internal.Show (showApplication)

newtype Const a b = Const {getConst :: a} deriving (Eq, Ord)

instance Show a => Show (Const a b) where
  showsPrec context (Const a) = showApplication "Const" context a

instance Functor (Const a) where
  fmap _ (Const a) = Const a

instance Monoid a => Applicative (Const a) where
  pure _ = Const mempty
  Const a <*> Const b = Const (a <> b)

instance Foldable (Const a) where
  foldr _ end _ = end

instance Traversable (Const a) where
  traverse _ (Const a) = pure (Const a)
