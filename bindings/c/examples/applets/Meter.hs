-- Reads samples, and finds the gain that brings them to a level after saturation.
module Main where

import qualified Data.Vector.Unboxed as V
import Levels (loudness)
import System.Environment (getArgs)
import Text.Printf (printf)

-- The zero of a rising function, between two bounds. It is in search.c.
foreign import ccall bisect :: (Float -> Float) -> Float -> Float -> Float

main :: IO ()
main = do
  [file] <- getArgs
  samples <- V.fromList . map read . words <$> readFile file
  printf "level %.3f\n" (loudness 1 samples)
  printf "gain %.3f\n" (bisect (\gain -> loudness gain samples - 0.5) 0 100)
