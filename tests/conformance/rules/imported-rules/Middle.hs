module Middle (module Base, wrapped) where

import Base
import Orphans ()

wrapped :: Int -> Int
wrapped n = produce (n + 1)
{-# INLINE wrapped #-}
