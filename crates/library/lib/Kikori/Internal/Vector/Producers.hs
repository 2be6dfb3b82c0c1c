-- | Vectors whose elements each follow from their position.
module Kikori.Internal.Vector.Producers where

import Kikori.Internal.Vector.Columns ()
import Kikori.Internal.Vector.Delayed
import Kikori.Internal.Vector.Lists (fromList)
import Kikori.Internal.Vector.Scans (iterateN)
import Kikori.Internal.Vector.Unbox
import Prelude hiding (enumFromThenTo, enumFromTo, map, replicate, (++))

infixr 5 ++

generate :: Unbox a => Int -> (Int -> a) -> Vector a
generate n = delayed (atLeastZero n)
{-# INLINE generate #-}

empty :: Unbox a => Vector a
empty = fromList []

singleton :: Unbox a => a -> Vector a
singleton = replicate 1
{-# INLINE singleton #-}

replicate :: Unbox a => Int -> a -> Vector a
replicate n x = generate n (\_ -> x)
{-# INLINE replicate #-}

enumFromN :: (Unbox a, Num a) => a -> Int -> Vector a
enumFromN x = enumFromStepN x 1
{-# INLINE enumFromN #-}

-- Floats round at each addition, so only whole numbers have a closed form.
enumFromStepN :: forall a. (Unbox a, Num a) => a -> a -> Int -> Vector a
enumFromStepN x step n = case arithmetic :: Arithmetic a of
  Whole -> generate n (\i -> x + step * fromIntegral i)
  _ -> iterateN n (+ step) x
{-# INLINE enumFromStepN #-}

enumFromTo :: forall a. (Unbox a, Enum a) => a -> a -> Vector a
enumFromTo x y = case arithmetic :: Arithmetic a of
  Whole -> generate (if y < x then 0 else positive (fromIntegral y - fromIntegral x + 1)) (\i -> x + fromIntegral i)
  Floating -> generate (floor (y + 0.5 - x) + 1) (\i -> x + fromIntegral i)
  Other -> fromList [x .. y]
  where positive n = if n > 0 then n else error "enumFromTo: vector too large"
{-# INLINE enumFromTo #-}

enumFromThenTo :: (Unbox a, Enum a) => a -> a -> a -> Vector a
enumFromThenTo x next y = fromList [x, next .. y]

map :: (Unbox a, Unbox b) => (a -> b) -> Vector a -> Vector b
map f = imap (\_ -> f)
{-# INLINE map #-}

imap :: (Unbox a, Unbox b) => (Int -> a -> b) -> Vector a -> Vector b
imap f v = counted v (\n at -> delayed n (\i -> element at i (f i)))
{-# INLINE imap #-}

indexed :: Unbox a => Vector a -> Vector (Int, a)
indexed = imap (,)
{-# INLINE indexed #-}

force, convert :: Unbox a => Vector a -> Vector a
force v = materialise (view v)
{-# INLINE force #-}
convert = force
{-# INLINE convert #-}

-- The table is not viewed: an element that is read twice would be computed twice.
backpermute, unsafeBackpermute :: Unbox a => Vector a -> Vector Int -> Vector a
backpermute !table = map (index table)
{-# INLINE backpermute #-}
unsafeBackpermute = backpermute

(++) :: Unbox a => Vector a -> Vector a -> Vector a
v ++ w = counted v (\m front -> counted w (\n back -> delayed (m + n) (\i -> if i < m then front i else back (i - m))))
{-# INLINE (++) #-}

cons :: Unbox a => a -> Vector a -> Vector a
cons x v = singleton x ++ v
{-# INLINE cons #-}

snoc :: Unbox a => Vector a -> a -> Vector a
snoc v x = v ++ singleton x
{-# INLINE snoc #-}
