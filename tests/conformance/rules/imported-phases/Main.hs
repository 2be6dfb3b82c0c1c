module Main where

-- Imported rules and pragmas keep their phases.
import Stages
import Streams

fused, apart :: [Int] -> [Int]
fused xs = each (\n -> n * n) (early (early xs))
{-# NOINLINE fused #-}
apart xs = early (late xs)
{-# NOINLINE apart #-}

summed :: [Int] -> Int
summed xs = total (early xs)
{-# NOINLINE summed #-}

main :: IO ()
main = do
  print (fused [1, 2, 3])
  print (apart [1, 2, 3])
  print (summed [1, 2, 3])
