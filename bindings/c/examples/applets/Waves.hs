module Waves (sine) where

import qualified Data.Vector.Unboxed as V

amplitude :: Float
amplitude = 0.5

sine :: Int -> V.Vector Float
sine n = V.generate n (\i -> amplitude * sin (2 * pi * fromIntegral i / fromIntegral n))
