module Unaware where

import Base

sealed, opened :: Int -> String
sealed n = name n ++ "."
{-# NOINLINE sealed #-}
opened n = name n ++ "!"
{-# INLINE opened #-}

overloaded :: Integral a => a -> String
overloaded n = name (fromIntegral n)
{-# NOINLINE overloaded #-}
