-- Prints the best time, in milliseconds, to draw and add up a chart of 1024 by 1024 pixels.
module Main where

import Control.Exception (evaluate)
import Control.Monad (forM)
import qualified Data.Vector.Unboxed as V
import Separable
import System.CPUTime (getCPUTime)
import Text.Printf (printf)

chart :: Float -> V.Vector Float
chart = chequers 1024 1024
{-# NOINLINE chart #-}

main :: IO ()
main = do
  times <- forM [1 .. 5] $ \run -> do
    start <- getCPUTime
    _ <- evaluate (V.sum (chart (0.01 * run)))
    subtract start <$> getCPUTime
  printf "%.2f\n" (fromIntegral (minimum times) / 1e9 :: Double)
