-- | Gain, mixing, panning and meters.
module Kikori.Dsp.Level
  ( Signal, fromDecibels, toDecibels, gain, gainDecibels, mix, crossfade, pan, peak, rms
  ) where

import qualified Data.Vector.Unboxed as V

-- | One channel, with full scale at 1.
type Signal = V.Vector Float

-- | Between decibels and a ratio of amplitudes.
fromDecibels, toDecibels :: Floating a => a -> a
fromDecibels level = 10 ** (level / 20)
toDecibels ratio = 20 * logBase 10 ratio
{-# INLINE fromDecibels #-}
{-# INLINE toDecibels #-}

gain, gainDecibels :: Float -> Signal -> Signal
gain ratio xs = V.map (* ratio) xs
gainDecibels level xs = gain (fromDecibels level) xs
{-# INLINE gain #-}
{-# INLINE gainDecibels #-}

-- | The sum, as long as the shorter signal.
mix :: Signal -> Signal -> Signal
mix xs ys = V.zipWith (+) xs ys
{-# INLINE mix #-}

-- | From the first signal at 0 to the second at 1, at constant power.
crossfade :: Float -> Signal -> Signal -> Signal
crossfade position xs ys = mix (gain (quarterSine (1 - position)) xs) (gain (quarterSine position) ys)
{-# INLINE crossfade #-}

-- | One channel into two, from the left at -1 to the right at 1, at constant power.
pan :: Float -> Signal -> (Signal, Signal)
pan position xs = V.unzip (V.map (\x -> (x * left, x * right)) xs)
  where
    left = quarterSine ((1 - position) / 2)
    right = quarterSine ((1 + position) / 2)
{-# INLINE pan #-}

-- | Exactly 0 at 0 and 1 at 1, so that either end silences one side.
quarterSine :: Float -> Float
quarterSine fraction = sin (fraction * pi / 2)
{-# INLINE quarterSine #-}

-- | The largest magnitude and the root mean square. Both are 0 for an empty signal.
peak, rms :: Signal -> Float
peak xs = if V.null xs then 0 else V.maximum (V.map abs xs)
rms xs = sqrt (V.sum (V.map (\x -> x * x) xs) / fromIntegral (max 1 (V.length xs)))
{-# INLINE peak #-}
{-# INLINE rms #-}
