-- Each pipeline with its arguments.
module Cases (Result (..), pipelines) where

import Colour
import Data.Bits
import Data.Complex
import Data.Int
import qualified Data.Vector.Unboxed as V
import Data.Word
import Mesh
import Radio
import Sound
import Statistics

class Result a where numbers :: a -> [Double]
instance Result Double where numbers x = [x]
instance Result Float where numbers x = [realToFrac x]
instance Result Int where numbers x = [fromIntegral x]
instance Result Int16 where numbers x = [fromIntegral x]
instance Result Int32 where numbers x = [fromIntegral x]
instance Result Word8 where numbers x = [fromIntegral x]
instance Result Word32 where numbers x = [fromIntegral x / 2 ^ 24]
instance Result a => Result (Complex a) where numbers (a :+ b) = numbers a ++ numbers b
instance (Result a, Result b, Result c) => Result (a, b, c) where numbers (a, b, c) = numbers a ++ numbers b ++ numbers c
instance (Result a, Result b, Result c, Result d) => Result (a, b, c, d) where numbers (a, b, c, d) = numbers (a, b, c) ++ numbers d
instance (V.Unbox a, Result a) => Result (V.Vector a) where numbers = concatMap numbers . V.toList

noise :: (V.Unbox a) => (Double -> a) -> Int -> Int -> V.Vector a
noise from count seed = V.generate count (\i -> from (fromIntegral (mix (mix (fromIntegral (i + 7919 * seed))) `shiftR` 11) / 2 ^ 53))
  where mix z = let w = (z + 1) * 0x9E3779B97F4A7C15 :: Word64 in w `xor` (w `shiftR` 29)
{-# NOINLINE noise #-}

floats :: Double -> Double -> Int -> Int -> V.Vector Float
floats low high = noise (\u -> realToFrac (low + (high - low) * u))

pipelines :: (forall a b. Result b => String -> (a -> b) -> a -> IO ()) -> Int -> IO ()
pipelines each n = do
  let signed = floats (-1) 1
      [a, b, c] = map (signed n) [1, 2, 3]
      triples make count = V.zip3 (make count 4) (make count 5) (make count 6)
      complex = V.zipWith (:+)
      doubles = noise (\u -> 2 * u - 1) n 7
      below limit = noise (\u -> truncate (limit * u))
      plane = below 256 n
      width = round (sqrt (fromIntegral n :: Double))
      carrier = V.imap (\i x -> mkPolar (signum x) (0.01 * fromIntegral i)) a
      roots = V.generate (n `div` 2) (\k -> cis (-2 * pi * fromIntegral k / fromIntegral n))
      corners = V.imap (\i u -> fromIntegral (min (n - 1) (i `div` 3 + truncate u))) (floats 0 64 (3 * n) 8)
  each "comb" (\(d, g, xs) -> comb d g xs) (113, 0.7, a)
  each "sweptFilter" (uncurry (sweptFilter 1.2)) (floats 0.01 0.3 n 9, a)
  each "limiter" (limiter 0.9) a
  each "resample" (resample 0.91875) a
  each "fmVoice" (fmVoice 1.5) (floats 0.005 0.01 n 9)
  each "shapedDither" shapedDither a
  each "meter" meter a
  each "interleave" (uncurry (interleave 0.8)) (a, b)
  each "agc" (agc 0.01) (complex a b)
  each "costas" (costas 0.1 0.002) carrier
  each "goertzel" (goertzel 0.3) doubles
  each "matchedFilter" (uncurry matchedFilter) (V.take 32 (complex b c), complex a b)
  each "packBits" packBits a
  each "peaks" (peaks 0.5) a
  each "fft" (uncurry fft) (roots, complex a b)
  each "histogram" histogram (plane 1)
  each "equalise" equalise (plane 1)
  each "lookUp3d" (uncurry lookUp3d) (triples (floats 0 1) (17 ^ 3), triples (floats 0 1) n)
  each "toLab" toLab (V.zip3 (plane 1) (plane 2) (plane 3))
  each "median" (uncurry median) (width, plane 1)
  each "turn" (\(w, xs) -> turn w 0.3 xs) (width, a)
  each "transpose" (uncurry transpose) (width, noise (\u -> truncate (2 ^ 32 * u)) n 1)
  each "skin" (\(p, q, r, s) -> skin p q r s) (signed (12 * 64) 1, below 64 (4 * n) 2, floats 0 1 (4 * n) 3, triples signed n)
  each "morph" (\(p, q, r) -> morph p q r) (signed 8 1, signed (8 * n) 2, c)
  each "faceNormals" (uncurry faceNormals) (triples signed n, corners)
  each "cull" (uncurry cull) (triples signed 6, V.zip4 a b c (floats 0 0.5 n 9))
  each "welford" (\xs -> let (m, v) = welford xs in m + v) doubles
  each "clippedMean" (clippedMean 1.5) doubles
  each "softmax" softmax a
  each "autocorrelation" (uncurry autocorrelation) (32, doubles)
  each "groupMeans" (uncurry (groupMeans 100)) (noise (\u -> truncate (100 * u)) n 1, doubles)
  each "nearestCentre" (uncurry nearestCentre) (V.take 12 (V.zip b c), V.zip a b)
