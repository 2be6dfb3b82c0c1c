-- | Oscillators that stay in phase for hours.
--
-- Each takes the sample rate and a frequency, in hertz, then a length. Only the sine is free of
-- aliasing.
module Kikori.Dsp.Oscillator (oscillator, sine, sawtooth, square, triangle, whiteNoise) where

import Data.Bits (shiftR, xor)
import Data.Int (Int32, Int64)
import qualified Data.Vector.Unboxed as V
import Data.Word (Word32)
import Kikori.Dsp.Level

-- | Repeats a shape, which is given the phase in cycles: from 0 up to 1/2, then from -1/2 up to 0.
--
-- The phase is a 64-bit fraction that wraps at each cycle, so the billionth sample is as exact as
-- the first. A Float holds the index times the step only for a second or so.
oscillator :: (Float -> Float) -> Double -> Double -> Int -> Signal
oscillator shape rate frequency n = V.generate n (\i -> shape (0.5 * unit (top (fromIntegral i * step))))
  where
    cycles
      | rate > 0 && abs frequency < 1 / 0 = frequency / rate
      | otherwise = error "an oscillator's sample rate must be above 0, and its frequency finite"
    step = 2 * round ((cycles - fromIntegral (round cycles :: Int64)) * 9223372036854775808) :: Int64
    top phase = fromIntegral (phase `shiftR` 32)
{-# INLINE oscillator #-}

-- | The whole range of the integer, as -1 to 1.
unit :: Int32 -> Float
unit bits = fromIntegral bits * (1 / 2147483648)
{-# INLINE unit #-}

-- | All are in phase with the sine, and span -1 to 1.
sine, sawtooth, square, triangle :: Double -> Double -> Int -> Signal
sine rate frequency n = oscillator (\phase -> sin (2 * pi * phase)) rate frequency n
sawtooth rate frequency n = oscillator (2 *) rate frequency n
square rate frequency n = oscillator (\phase -> if phase < 0 then -1 else 1) rate frequency n
triangle rate frequency n = oscillator (\phase -> max (-2 - 4 * phase) (min (4 * phase) (2 - 4 * phase))) rate frequency n
{-# INLINE sine #-}
{-# INLINE sawtooth #-}
{-# INLINE square #-}
{-# INLINE triangle #-}

-- | Takes a seed and a length. Each sample is a hash of its index, spread evenly over -1 to 1.
whiteNoise :: Int -> Int -> Signal
whiteNoise seed n = V.generate n (\i -> unit (fromIntegral (scramble (scramble (fromIntegral i) + key))))
  where
    key = scramble (fromIntegral seed + 0x9E3779B9)
{-# INLINE whiteNoise #-}

-- | MurmurHash3's finaliser: each bit of the input changes half of the output.
scramble :: Word32 -> Word32
scramble bits = spread 16 (spread 13 (spread 16 bits * 0x85EBCA6B) * 0xC2B2AE35)
  where
    spread count x = x `xor` (x `shiftR` count)
{-# INLINE scramble #-}
