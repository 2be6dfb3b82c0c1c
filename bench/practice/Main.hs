-- One source for both compilers. Main LENGTH [PIPELINE...] prints the nanoseconds of each call.
import Colour
import Control.Exception (evaluate)
import Control.Monad (when)
import Data.Bits
import Data.Complex
import qualified Data.Vector.Unboxed as V
import Data.Word
import Mesh
import Radio
import Sound
import Statistics
import System.CPUTime (getCPUTime)
import System.Environment (getArgs)

noise :: (V.Unbox a) => (Double -> a) -> Int -> Int -> V.Vector a
noise from count seed = V.generate count (\i -> from (fromIntegral (mix (mix (fromIntegral (i + 7919 * seed))) `shiftR` 11) / 2 ^ 53))
  where mix z = let w = (z + 1) * 0x9E3779B97F4A7C15 :: Word64 in w `xor` (w `shiftR` 29)
{-# NOINLINE noise #-}

floats :: Double -> Double -> Int -> Int -> V.Vector Float
floats low high = noise (\u -> realToFrac (low + (high - low) * u))

-- Hides from the optimiser that every call has the same argument.
copies :: Int -> a -> [a]
copies = replicate
{-# NOINLINE copies #-}

-- The best of three rounds, each of at least 5 ms.
time :: [String] -> String -> (a -> b) -> a -> IO ()
time chosen name f x = when (null chosen || name `elem` chosen) $ do
  rounds <- mapM (\_ -> lasting 1) "abc"
  putStrLn (name ++ " " ++ show (minimum rounds))
  where
    lasting calls = do
      start <- getCPUTime
      mapM_ (evaluate . f) (copies calls x)
      end <- getCPUTime
      if end - start < 5 * 10 ^ 9 then lasting (4 * calls) else pure (fromIntegral (end - start) / fromIntegral (1000 * calls) :: Double)
{-# NOINLINE time #-}

main :: IO ()
main = do
  n : chosen <- getArgs
  pipelines (time chosen) (read n)

pipelines :: (forall a b. String -> (a -> b) -> a -> IO ()) -> Int -> IO ()
pipelines time n = do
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
  time "comb" (\(d, g, xs) -> comb d g xs) (113, 0.7, a)
  time "sweptFilter" (uncurry (sweptFilter 1.2)) (floats 0.01 0.3 n 9, a)
  time "limiter" (limiter 0.9) a
  time "resample" (resample 0.91875) a
  time "fmVoice" (fmVoice 1.5) (floats 0.005 0.01 n 9)
  time "shapedDither" shapedDither a
  time "meter" meter a
  time "interleave" (uncurry (interleave 0.8)) (a, b)
  time "agc" (agc 0.01) (complex a b)
  time "costas" (costas 0.1 0.002) carrier
  time "goertzel" (goertzel 0.3) doubles
  time "matchedFilter" (uncurry matchedFilter) (V.take 32 (complex b c), complex a b)
  time "packBits" packBits a
  time "peaks" (peaks 0.5) a
  time "fft" (uncurry fft) (roots, complex a b)
  time "histogram" histogram (plane 1)
  time "equalise" equalise (plane 1)
  time "lookUp3d" (uncurry lookUp3d) (triples (floats 0 1) (17 ^ 3), triples (floats 0 1) n)
  time "toLab" toLab (V.zip3 (plane 1) (plane 2) (plane 3))
  time "median" (uncurry median) (width, plane 1)
  time "turn" (\(w, xs) -> turn w 0.3 xs) (width, a)
  time "transpose" (uncurry transpose) (width, noise (\u -> truncate (2 ^ 32 * u)) n 1)
  time "skin" (\(p, q, r, s) -> skin p q r s) (signed (12 * 64) 1, below 64 (4 * n) 2, floats 0 1 (4 * n) 3, triples signed n)
  time "morph" (\(p, q, r) -> morph p q r) (signed 8 1, signed (8 * n) 2, c)
  time "faceNormals" (uncurry faceNormals) (triples signed n, corners)
  time "cull" (uncurry cull) (triples signed 6, V.zip4 a b c (floats 0 0.5 n 9))
  time "welford" (\xs -> let (m, v) = welford xs in m + v) doubles
  time "clippedMean" (clippedMean 1.5) doubles
  time "softmax" softmax a
  time "autocorrelation" (uncurry autocorrelation) (32, doubles)
  time "groupMeans" (uncurry (groupMeans 100)) (noise (\u -> truncate (100 * u)) n 1, doubles)
  time "nearestCentre" (uncurry nearestCentre) (V.take 12 (V.zip b c), V.zip a b)
