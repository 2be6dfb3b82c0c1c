{-# LANGUAGE NoImplicitPrelude #-}

-- | Things that can be joined.
module Kikori.Internal.Monoid where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Fusion
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Real

infixr 6 <>

class Semigroup a where
  (<>) :: a -> a -> a
  sconcat :: NonEmpty a -> a
  stimes :: Integral n => n -> a -> a
  a <> b = sconcat (a :| [b])
  sconcat (first :| others) = go first others
    where
      go a [] = a
      go a (b : bs) = a <> go b bs
  stimes count a
    | count <= 0 = error "stimes: positive multiplier expected"
    | count == 1 = a
    | even count = doubled
    | otherwise = doubled <> a
    where
      doubled = stimes (count `quot` 2) (a <> a)

class Semigroup a => Monoid a where
  mempty :: a
  mappend :: a -> a -> a
  mconcat :: [a] -> a
  mempty = mconcat []
  mappend = (<>)
  mconcat = foldr mappend mempty

-- | 'stimes' for a monoid, where a count of zero has a meaning.
stimesMonoid :: (Integral n, Monoid a) => n -> a -> a
stimesMonoid count a
  | count < 0 = error "stimes: negative multiplier"
  | count == 0 = mempty
  | even count = doubled
  | otherwise = a <> doubled
  where
    doubled = stimesMonoid (count `quot` 2) (a <> a)

instance Semigroup [a] where
  (<>) = (++)
  stimes = stimesMonoid

instance Monoid [a] where
  mempty = []

instance Semigroup (NonEmpty a) where
  (a :| as) <> bs = a :| (as ++ case bs of b :| rest -> b : rest)

instance Semigroup Ordering where
  EQ <> b = b
  a <> _ = a
  stimes = stimesMonoid

instance Monoid Ordering where
  mempty = EQ

instance Semigroup a => Semigroup (Maybe a) where
  Nothing <> b = b
  a <> Nothing = a
  Just a <> Just b = Just (a <> b)
  stimes = stimesMonoid

instance Semigroup a => Monoid (Maybe a) where
  mempty = Nothing

instance Semigroup (Either a b) where
  Left _ <> b = b
  a <> _ = a

instance Semigroup b => Semigroup (a -> b) where
  f <> g = \a -> f a <> g a
  stimes count f = \a -> stimes count (f a)

instance Monoid b => Monoid (a -> b) where
  mempty = \_ -> mempty

instance Semigroup () where
  _ <> _ = ()
  stimes _ _ = ()

instance Monoid () where
  mempty = ()

instance (Semigroup a, Semigroup b) => Semigroup (a, b) where
  (a, b) <> (a', b') = (a <> a', b <> b')
  stimes count (a, b) = (stimes count a, stimes count b)

instance (Monoid a, Monoid b) => Monoid (a, b) where
  mempty = (mempty, mempty)

instance (Semigroup a, Semigroup b, Semigroup c) => Semigroup (a, b, c) where
  (a, b, c) <> (a', b', c') = (a <> a', b <> b', c <> c')

instance (Monoid a, Monoid b, Monoid c) => Monoid (a, b, c) where
  mempty = (mempty, mempty, mempty)

instance (Semigroup a, Semigroup b, Semigroup c, Semigroup d) => Semigroup (a, b, c, d) where
  (a, b, c, d) <> (a', b', c', d') = (a <> a', b <> b', c <> c', d <> d')

instance (Monoid a, Monoid b, Monoid c, Monoid d) => Monoid (a, b, c, d) where
  mempty = (mempty, mempty, mempty, mempty)

instance (Semigroup a, Semigroup b, Semigroup c, Semigroup d, Semigroup e) => Semigroup (a, b, c, d, e) where
  (a, b, c, d, e) <> (a', b', c', d', e') = (a <> a', b <> b', c <> c', d <> d', e <> e')

instance (Monoid a, Monoid b, Monoid c, Monoid d, Monoid e) => Monoid (a, b, c, d, e) where
  mempty = (mempty, mempty, mempty, mempty, mempty)

-- | Functions under composition. Data.Monoid's Endo has instances that come later than folds.
newtype Composed a = Composed (a -> a)

instance Semigroup (Composed a) where
  Composed f <> Composed g = Composed (f . g)

instance Monoid (Composed a) where
  mempty = Composed id
