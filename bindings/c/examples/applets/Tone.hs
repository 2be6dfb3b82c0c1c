-- Prints one period of a sine wave.
module Main where

import qualified Data.Vector.Unboxed as V
import Text.Printf (printf)
import Waves (sine)

main :: IO ()
main = mapM_ (printf "%.3f\n") (V.toList (sine 8))
