{-# LANGUAGE NoImplicitPrelude #-}

-- | Equality and order.
module Kikori.Internal.Order where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Primitive

infix 4 ==, /=, <, <=, >, >=

class Eq a where
  (==), (/=) :: a -> a -> Bool
  a == b = not (a /= b)
  a /= b = not (a == b)

class Eq a => Ord a where
  compare :: a -> a -> Ordering
  (<), (<=), (>), (>=) :: a -> a -> Bool
  max, min :: a -> a -> a
  compare a b = if a == b then EQ else if a <= b then LT else GT
  a <= b = case compare a b of { GT -> False; _ -> True }
  -- These follow (<=), as GHC's do. That shows where an instance orders by a key, or meets a NaN.
  a < b = not (b <= a)
  a > b = not (a <= b)
  a >= b = b <= a
  max a b = if a <= b then b else a
  min a b = if a <= b then a else b

-- EACH of Char Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64 Float Double
instance Eq EACH where
  (==) = primEq
  (/=) = primNe

-- EACH of Char Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64
instance Ord EACH where
  compare a b = if primLt a b then LT else if primEq a b then EQ else GT
  (<) = primLt
  (<=) = primLe
  a > b = primLt b a
  a >= b = primLe b a
  max = primMax
  min = primMin

-- Floats keep the class's min and max: the primitives would choose another operand for a NaN or
-- for zeros of two signs.

-- EACH of Float Double
instance Ord EACH where
  (<) = primLt
  (<=) = primLe
  a > b = b < a

instance Eq Integer where
  (==) = integerEq
  (/=) = integerNe

instance Ord Integer where
  compare a b = if integerLt a b then LT else if integerEq a b then EQ else GT
  (<) = integerLt
  (<=) = integerLe
  a > b = integerLt b a
  a >= b = integerLe b a

instance Eq Bool where
  a == b = if a then b else not b

instance Ord Bool where
  compare a b = if a == b then EQ else if b then LT else GT

instance Eq a => Eq [a] where
  (==) = go
    where
      go [] [] = True
      go (a : as) (b : bs) = a == b && go as bs
      go _ _ = False

instance Ord a => Ord [a] where
  compare = go
    where
      go [] [] = EQ
      go [] _ = LT
      go _ [] = GT
      go (a : as) (b : bs) = case compare a b of
        EQ -> go as bs
        unequal -> unequal

instance Eq (IORef a) where
  (==) = primSameRef

-- EACH of Eq Ord
deriving instance EACH Ordering
deriving instance EACH a => EACH (Maybe a)
deriving instance (EACH a, EACH b) => EACH (Either a b)
deriving instance EACH a => EACH (NonEmpty a)
deriving instance EACH ()
deriving instance (EACH a, EACH b) => EACH (a, b)
deriving instance (EACH a, EACH b, EACH c) => EACH (a, b, c)
deriving instance (EACH a, EACH b, EACH c, EACH d) => EACH (a, b, c, d)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e) => EACH (a, b, c, d, e)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f) => EACH (a, b, c, d, e, f)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g) => EACH (a, b, c, d, e, f, g)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g, EACH h)
  => EACH (a, b, c, d, e, f, g, h)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g, EACH h, EACH i)
  => EACH (a, b, c, d, e, f, g, h, i)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g, EACH h, EACH i, EACH j)
  => EACH (a, b, c, d, e, f, g, h, i, j)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g, EACH h, EACH i, EACH j, EACH k)
  => EACH (a, b, c, d, e, f, g, h, i, j, k)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g, EACH h, EACH i, EACH j, EACH k, EACH l)
  => EACH (a, b, c, d, e, f, g, h, i, j, k, l)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g, EACH h, EACH i, EACH j, EACH k, EACH l, EACH m)
  => EACH (a, b, c, d, e, f, g, h, i, j, k, l, m)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g, EACH h, EACH i, EACH j, EACH k, EACH l, EACH m, EACH n)
  => EACH (a, b, c, d, e, f, g, h, i, j, k, l, m, n)
deriving instance (EACH a, EACH b, EACH c, EACH d, EACH e, EACH f, EACH g, EACH h, EACH i, EACH j, EACH k, EACH l, EACH m, EACH n, EACH o)
  => EACH (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)

comparing :: Ord b => (a -> b) -> a -> a -> Ordering
comparing key = \a b -> compare (key a) (key b)
{-# INLINE comparing #-}
