-- | The integer formats of samples, and the layout of channels.
--
-- Full scale is a power of two, so integers become floats from -1 up to, but short of, 1. Floats
-- are rounded to the nearest integer and clipped.
module Kikori.Dsp.Sample
  ( fromPcm8, fromPcm16, fromPcm24, fromPcm32, toPcm8, toPcm16, toPcm24, toPcm32, interleave, deinterleave
  ) where

import Data.Int (Int16, Int32)
import qualified Data.Vector.Unboxed as V
import Data.Word (Word8)
import Kikori.Dsp.Level

-- | Unsigned, with silence at 128, as in a WAV file.
fromPcm8 :: V.Vector Word8 -> Signal
fromPcm8 samples = V.map (\sample -> (fromIntegral sample - 128) / 128) samples
{-# INLINE fromPcm8 #-}

fromPcm16 :: V.Vector Int16 -> Signal
fromPcm16 samples = V.map (\sample -> fromIntegral sample / 32768) samples
{-# INLINE fromPcm16 #-}

-- | A sample of 24 bits is the value of its Int32, not the top of it.
fromPcm24, fromPcm32 :: V.Vector Int32 -> Signal
fromPcm24 samples = V.map (\sample -> fromIntegral sample / 8388608) samples
fromPcm32 samples = V.map (\sample -> fromIntegral sample / 2147483648) samples
{-# INLINE fromPcm24 #-}
{-# INLINE fromPcm32 #-}

toPcm8 :: Signal -> V.Vector Word8
toPcm8 xs = V.map (\x -> fromIntegral (quantise 128 x + 128)) xs
{-# INLINE toPcm8 #-}

toPcm16 :: Signal -> V.Vector Int16
toPcm16 xs = V.map (\x -> fromIntegral (quantise 32768 x)) xs
{-# INLINE toPcm16 #-}

toPcm24, toPcm32 :: Signal -> V.Vector Int32
toPcm24 xs = V.map (quantise 8388608) xs
toPcm32 xs = V.map (\x -> if x >= 1 then maxBound else quantise 2147483648 x) xs
{-# INLINE toPcm24 #-}
{-# INLINE toPcm32 #-}

-- | A NaN passes both comparisons, and rounds to silence.
quantise :: Float -> Float -> Int32
quantise fullScale x = round (if y < -fullScale then -fullScale else if y > fullScale - 1 then fullScale - 1 else y)
  where
    y = x * fullScale
{-# INLINE quantise #-}

-- | Two channels as alternate samples, for as long as the shorter lasts.
interleave :: V.Unbox a => V.Vector a -> V.Vector a -> V.Vector a
interleave left right = V.generate (2 * min (V.length left) (V.length right)) sample
  where
    sample i = if even i then left V.! (i `quot` 2) else right V.! (i `quot` 2)
{-# INLINE interleave #-}

-- | The reverse. An odd sample at the end is dropped.
deinterleave :: V.Unbox a => V.Vector a -> (V.Vector a, V.Vector a)
deinterleave xs = V.unzip (V.generate (V.length xs `quot` 2) (\i -> (xs V.! (2 * i), xs V.! (2 * i + 1))))
{-# INLINE deinterleave #-}
