-- | Newtypes that choose an instance, and all that they pass on from what they wrap.
module Kikori.Internal.Wrappers where

import Kikori.Internal.Monoid (Semigroup (..), stimesMonoid)
import Kikori.Internal.Read (readApplication)
import Kikori.Internal.Show (showApplication)

newtype Identity a = Identity {runIdentity :: a} deriving (Eq, Ord, Bounded)
newtype Down a = Down {getDown :: a} deriving Eq
newtype Dual a = Dual {getDual :: a} deriving (Eq, Ord, Bounded, Show, Read)
newtype Sum a = Sum {getSum :: a} deriving (Eq, Ord, Bounded, Show, Read)
newtype Product a = Product {getProduct :: a} deriving (Eq, Ord, Bounded, Show, Read)
newtype Min a = Min {getMin :: a} deriving (Eq, Ord, Bounded, Show, Read)
newtype Max a = Max {getMax :: a} deriving (Eq, Ord, Bounded, Show, Read)
newtype All = All {getAll :: Bool} deriving (Eq, Ord, Bounded, Show, Read)
newtype Any = Any {getAny :: Bool} deriving (Eq, Ord, Bounded, Show, Read)
newtype Endo a = Endo {appEndo :: a -> a}

-- EACH of Identity Down Dual Sum Product Min Max
instance Functor EACH where
  fmap f (EACH a) = EACH (f a)
instance Applicative EACH where
  pure = EACH
  EACH f <*> EACH a = EACH (f a)
instance Monad EACH where
  EACH a >>= f = f a
instance Foldable EACH where
  foldr step end (EACH a) = step a end
instance Traversable EACH where
  traverse f (EACH a) = EACH <$> f a

-- EACH of Identity Down Sum Product Min Max
instance Num a => Num (EACH a) where
  (+) = liftA2 (+)
  (-) = liftA2 (-)
  (*) = liftA2 (*)
  negate = fmap negate
  abs = fmap abs
  signum = fmap signum
  fromInteger n = EACH (fromInteger n)

-- EACH of Identity Down
instance Show a => Show (EACH a) where
  showsPrec context (EACH a) = showApplication "EACH" context a
instance Read a => Read (EACH a) where
  readsPrec = readApplication "EACH" EACH
instance Semigroup a => Semigroup (EACH a) where
  (<>) = liftA2 (<>)
instance Monoid a => Monoid (EACH a) where
  mempty = EACH mempty

instance Ord a => Ord (Down a) where
  compare (Down a) (Down b) = compare b a
  Down a < Down b = b < a
  Down a <= Down b = b <= a
  Down a > Down b = b > a
  Down a >= Down b = b >= a
  max (Down a) (Down b) = Down (min b a)
  min (Down a) (Down b) = Down (max b a)

instance Bounded a => Bounded (Down a) where
  minBound = Down maxBound
  maxBound = Down minBound

instance Semigroup a => Semigroup (Dual a) where
  Dual a <> Dual b = Dual (b <> a)

instance Monoid a => Monoid (Dual a) where
  mempty = Dual mempty

instance Num a => Semigroup (Sum a) where
  (<>) = (+)
  stimes count a = fromIntegral count * a

instance Num a => Monoid (Sum a) where
  mempty = 0

instance Num a => Semigroup (Product a) where
  (<>) = (*)
  stimes count a = a ^ count

instance Num a => Monoid (Product a) where
  mempty = 1

instance Ord a => Semigroup (Min a) where
  Min a <> Min b = Min (min a b)

instance (Ord a, Bounded a) => Monoid (Min a) where
  mempty = maxBound

instance Ord a => Semigroup (Max a) where
  Max a <> Max b = Max (max a b)

instance (Ord a, Bounded a) => Monoid (Max a) where
  mempty = minBound

instance Semigroup All where
  All a <> All b = All (a && b)
  stimes = stimesMonoid

instance Monoid All where
  mempty = All True

instance Semigroup Any where
  Any a <> Any b = Any (a || b)
  stimes = stimesMonoid

instance Monoid Any where
  mempty = Any False

instance Semigroup (Endo a) where
  Endo f <> Endo g = Endo (f . g)
  stimes = stimesMonoid

instance Monoid (Endo a) where
  mempty = Endo id
