module Levels (loudness) where

import qualified Data.Vector.Unboxed as V

-- The RMS level after a gain and a soft clipper.
loudness :: Float -> V.Vector Float -> Float
loudness gain xs = sqrt (V.sum (V.map (\x -> tanh (gain * x) ^ (2 :: Int)) xs) / count)
  where
    count = fromIntegral (V.length xs)
{-# NOINLINE loudness #-}
