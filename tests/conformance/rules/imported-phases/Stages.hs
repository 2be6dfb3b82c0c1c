module Stages where

import Streams

early, late :: [Int] -> [Int]
early xs = each (\n -> n + 1) xs
{-# INLINE early #-}
late xs = each (\n -> n * 10) xs
{-# INLINE [0] late #-}
