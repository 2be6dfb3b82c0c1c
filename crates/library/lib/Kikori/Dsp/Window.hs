-- | Windows of a given length. They are symmetric, as the design of a filter needs.
module Kikori.Dsp.Window
  ( hann, hamming, blackman, blackmanHarris, bartlett, tukey, periodic, windowed
  ) where

import qualified Data.Vector.Unboxed as V
import Kikori.Dsp.Level

-- | Takes the height at each distance from the centre, which is 1 at both ends.
symmetric :: (Float -> Float) -> Int -> Signal
symmetric height n = V.generate n (\i -> height (fromIntegral (abs (2 * i - (n - 1))) / fromIntegral (max 1 (n - 1))))
{-# INLINE symmetric #-}

-- | A sum of four harmonics, which are polynomials in one cosine.
cosineSum :: Float -> Float -> Float -> Float -> Float -> Float
cosineSum a0 a1 a2 a3 distance = (a0 - a2) + c * ((a1 - 3 * a3) + c * (2 * a2 + c * (4 * a3)))
  where
    c = cos (pi * distance)
{-# INLINE cosineSum #-}

hann, hamming, blackman, blackmanHarris, bartlett :: Int -> Signal
hann n = symmetric (cosineSum 0.5 0.5 0 0) n
hamming n = symmetric (cosineSum 0.54 0.46 0 0) n
blackman n = symmetric (cosineSum 0.42 0.5 0.08 0) n
blackmanHarris n = symmetric (cosineSum 0.35875 0.48829 0.14128 0.01168) n
bartlett n = symmetric (1 -) n
{-# INLINE hann #-}
{-# INLINE hamming #-}
{-# INLINE blackman #-}
{-# INLINE blackmanHarris #-}
{-# INLINE bartlett #-}

-- | Flat, but for this fraction of its length, which is a cosine's slope at each end. From 1 up
-- it is 'hann'.
tukey :: Float -> Int -> Signal
tukey taper n = symmetric height n
  where
    height distance = if distance <= 1 - taper then 1 else 0.5 - 0.5 * cos (pi * (1 - distance) / min 1 taper)
{-# INLINE tukey #-}

-- | The form for a spectrum: one period of a window that repeats.
periodic :: (Int -> Signal) -> Int -> Signal
periodic window n = V.take n (window (if n > 1 then n + 1 else n))
{-# INLINE periodic #-}

-- | Multiplies a signal by a window of its length.
windowed :: (Int -> Signal) -> Signal -> Signal
windowed window xs = V.zipWith (*) (window (V.length xs)) xs
{-# INLINE windowed #-}
