-- Audio effects.
module Sound (comb, sweptFilter, limiter, resample, fmVoice, shapedDither, meter, interleave) where

import Data.Bits
import Data.Fixed (mod')
import Data.Int
import qualified Data.Vector.Unboxed as V
import Data.Word

type Signal = V.Vector Float

-- The feedback comb of a reverberator.
comb :: Int -> Float -> Signal -> Signal
comb delay feedback xs = V.constructN (V.length xs) next
  where
    next ys = xs V.! i + (if i >= delay then feedback * ys V.! (i - delay) else 0)
      where i = V.length ys

-- A state-variable low-pass filter with a cut-off for each sample, as a share of the rate.
sweptFilter :: Float -> Signal -> Signal -> Signal
sweptFilter damping cutoffs xs = V.map (\(_, _, low) -> low) (V.postscanl' step (0, 0, 0) (V.zip cutoffs xs))
  where
    step (s1, s2, _) (cutoff, x) = (2 * band - s1, 2 * low - s2, low)
      where
        g = tan (pi * cutoff)
        a = 1 / (1 + g * (g + damping))
        band = a * s1 + g * a * (x - s2)
        low = s2 + g * band

-- Looks 32 samples ahead, turns down at once and recovers slowly.
limiter :: Float -> Signal -> Signal
limiter limit xs = V.zipWith (*) xs (V.postscanl' recover 1 wanted)
  where
    wanted = V.generate (V.length xs - 31) (\i -> limit / max limit (V.maximum (V.map abs (V.slice i 32 xs))))
    recover level target = min target (level + 0.001)

-- Cubic Hermite interpolation.
resample :: Double -> Signal -> Signal
resample step xs = V.generate (floor (fromIntegral (V.length xs - 4) / step)) sample
  where
    sample i = b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
      where
        (whole, part) = properFraction (fromIntegral i * step)
        t = realToFrac part
        [a, b, c, d] = [xs V.! (whole + k) | k <- [0 .. 3]]

-- Two operators, with a pitch in cycles for each sample.
fmVoice :: Float -> Signal -> Signal
fmVoice depth = V.map voice . V.prescanl' (\phase pitch -> (phase + pitch) `mod'` 1) 0
  where voice phase = sin (2 * pi * phase + depth * sin (4 * pi * phase))

-- To 16 bits, with triangular noise and the error fed back.
shapedDither :: Signal -> V.Vector Int16
shapedDither = V.map (\(_, _, sample) -> sample) . V.postscanl' step (1 :: Word32, 0, 0)
  where
    step (seed, residue, _) x = (seed', wanted - fromIntegral rounded, fromIntegral (max (-32768) (min 32767 rounded)))
      where
        seed' = foldl (\s n -> s `xor` shift s n) seed [13, -17, 5]
        noise = (fromIntegral (seed' .&. 65535) - fromIntegral (seed' `shiftR` 16)) / 65536
        wanted = 32767 * x + residue
        rounded = round (wanted + noise) :: Int

-- The level of each block of 64, in decibels.
meter :: Signal -> Signal
meter xs = V.generate (V.length xs `div` 64) (\block -> level (V.slice (64 * block) 64 xs))
  where level samples = 10 * logBase 10 (V.sum (V.map (^ 2) samples) / 64 + 1e-12)

-- Frames for a sound card.
interleave :: Float -> Signal -> Signal -> Signal
interleave level left right = V.concatMap (\(l, r) -> V.fromList [level * l, level * r]) (V.zip left right)
