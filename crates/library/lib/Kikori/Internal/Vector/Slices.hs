-- | Lengths, single elements and parts of vectors. None of these copies.
module Kikori.Internal.Vector.Slices where

import Kikori.Internal.Vector.Delayed
import Kikori.Internal.Vector.Unbox
import Prelude hiding (drop, head, init, last, length, null, splitAt, tail, take)

infixl 9 !, !?

length :: Unbox a => Vector a -> Int
length v = counted v const
{-# INLINE length #-}

null :: Unbox a => Vector a -> Bool
null v = length v == 0
{-# INLINE null #-}

(!), unsafeIndex :: Unbox a => Vector a -> Int -> a
(!) = index
{-# INLINE (!) #-}
unsafeIndex = index
{-# INLINE unsafeIndex #-}

(!?) :: Unbox a => Vector a -> Int -> Maybe a
v !? i = if i < 0 || i >= size v then Nothing else Just $! peek v i
{-# INLINE (!?) #-}

indexM, unsafeIndexM :: (Unbox a, Monad m) => Vector a -> Int -> m a
indexM v i = pure $! index v i
unsafeIndexM = indexM

headM, lastM, unsafeHeadM, unsafeLastM :: (Unbox a, Monad m) => Vector a -> m a
headM v = pure $! head v
lastM v = pure $! last v
unsafeHeadM = headM
unsafeLastM = lastM

head, last, unsafeHead, unsafeLast :: Unbox a => Vector a -> a
head v = index v 0
{-# INLINE head #-}
last v = index v (size v - 1)
{-# INLINE last #-}
unsafeHead = head
unsafeLast = last

slice, unsafeSlice :: Unbox a => Int -> Int -> Vector a -> Vector a
slice start n v
  | start < 0 || n < 0 || start > size v - n = error ("invalid slice " ++ show (start, n, size v))
  | otherwise = cut start n v
{-# INLINE slice #-}
unsafeSlice = slice

take, drop, unsafeTake, unsafeDrop :: Unbox a => Int -> Vector a -> Vector a
take k v = cut 0 (min (atLeastZero k) (size v)) v
{-# INLINE take #-}
drop k v = let start = min (atLeastZero k) (size v) in cut start (size v - start) v
{-# INLINE drop #-}
unsafeTake k = slice 0 k
unsafeDrop k v = slice k (size v - k) v

init, tail, unsafeInit, unsafeTail :: Unbox a => Vector a -> Vector a
init v = slice 0 (size v - 1) v
{-# INLINE init #-}
tail v = slice 1 (size v - 1) v
{-# INLINE tail #-}
unsafeInit = init
unsafeTail = tail

splitAt :: Unbox a => Int -> Vector a -> (Vector a, Vector a)
splitAt k v = (take k v, drop k v)
{-# INLINE splitAt #-}

uncons :: Unbox a => Vector a -> Maybe (a, Vector a)
uncons v = if size v == 0 then Nothing else Just (head v, tail v)
{-# INLINE uncons #-}

unsnoc :: Unbox a => Vector a -> Maybe (Vector a, a)
unsnoc v = if size v == 0 then Nothing else Just (init v, last v)
{-# INLINE unsnoc #-}
