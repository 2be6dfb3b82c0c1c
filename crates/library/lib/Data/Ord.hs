-- | Order.
module Data.Ord (Ord (..), Ordering (..), comparing, clamp, Down (..)) where

import Kikori.Internal.Order (comparing)
import Kikori.Internal.Wrappers (Down (..))

clamp :: Ord a => (a, a) -> a -> a
clamp (low, high) a = min high (max a low)
{-# INLINE clamp #-}
