-- | To and from lists.
module Kikori.Internal.Vector.Lists (toList, fromList, fromListN, append) where

import GHC.Base (build)
import Kikori.Internal.Vector.Unbox

toList :: Unbox a => Vector a -> [a]
toList v = build (\cons nil -> let go !i = if i < size v then (cons $! peek v i) (go (i + 1)) else nil in go 0)
{-# INLINE toList #-}

fromList :: Unbox a => [a] -> Vector a
fromList list = performing (allocate 4 >>= \buffer -> fill buffer 0 list)
  where
    fill buffer !n [] = pure $! cut 0 n buffer
    fill buffer n (x : xs) = append buffer n x >>= \next -> fill next (n + 1) xs

fromListN :: Unbox a => Int -> [a] -> Vector a
fromListN n = fromList . take n
{-# INLINE fromListN #-}

-- | Writes after the first elements of a buffer, in one twice as long if they fill it.
append :: Unbox a => Vector a -> Int -> a -> IO (Vector a)
append buffer n x = do
  roomy <- if n < size buffer then pure buffer else doubled buffer
  poke roomy n x
  pure roomy
{-# INLINE append #-}

doubled :: Unbox a => Vector a -> IO (Vector a)
doubled buffer = do
  larger <- allocate (2 * size buffer)
  copy (cut 0 (size buffer) larger) buffer
  pure larger
