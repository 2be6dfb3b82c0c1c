-- Runs every pipeline on generated data. Main.out is what GHC 9.10 prints.
import Data.Complex
import Data.Int
import qualified Data.Vector.Unboxed as V
import Data.Word
import Effects
import Graphics
import Numbers
import Text.Printf (printf)

scramble :: Int -> V.Vector Int
scramble seed = V.generate 517 (\i -> (i * i * 7919 + i * seed + seed * seed) `mod` 65521)
{-# NOINLINE scramble #-}

reals :: (V.Unbox a, Fractional a) => Int -> V.Vector a
reals = V.map (\k -> fromIntegral k / 32768 - 1) . scramble

wholes :: (V.Unbox a, Num a) => Int -> V.Vector a
wholes = V.map fromIntegral . scramble

-- Few enough digits that the last bits of a function or a sum do not show.
floats :: (V.Unbox a, Real a) => String -> V.Vector a -> IO ()
floats name xs = printf "%s %d %.3f\n" name (V.length xs) (weighted / fromIntegral (V.length xs))
  where weighted = sum (zipWith (\w x -> w * realToFrac x) (cycle [1, 2, 3, 5, 7]) (V.toList xs)) :: Double

exact :: (V.Unbox a, Integral a) => String -> V.Vector a -> IO ()
exact name xs = printf "%s %d %d\n" name (V.length xs) (sum (zipWith (*) [1 ..] (map toInteger (V.toList xs))))

triples :: String -> V.Vector (Float, Float, Float) -> IO ()
triples name points = let (xs, ys, zs) = V.unzip3 points in mapM_ (floats name) [xs, ys, zs]

complex :: String -> V.Vector (Complex Float) -> IO ()
complex name zs = floats name (V.map realPart zs) >> floats name (V.map imagPart zs)

main :: IO ()
main = do
  let (a, b, c) = (reals 3, reals 5, reals 7) :: (V.Vector Float, V.Vector Float, V.Vector Float)
      (x, y) = (reals 11, reals 13) :: (V.Vector Double, V.Vector Double)
      (p, q, r) = (wholes 17, wholes 19, wholes 23) :: (V.Vector Word8, V.Vector Word8, V.Vector Word8)
      points = V.zip3 a b c
      samples = V.zipWith (:+) a b
      pair name (u, v) = floats name u >> floats name (v :: V.Vector Float)
  mapM_ (\mode -> floats "softClip" (softClip mode 0.5 (V.map (* 2) a))) [0, 1, 2]
  floats "wavefold" (wavefold 3 a)
  exact "crush" (crush 6 (wholes 29))
  mapM_ (\delay -> floats "echo" (echo delay 0.5 a)) [-1, 0, 37, 600]
  floats "chorus" (chorus 8 0.015625 a)
  floats "ringMod" (ringMod 0.1 a)
  floats "fadeIn" (fadeIn a)
  floats "envelope" (envelope 0.3 0.99 a)
  floats "gate" (gate 0.8 2 a)
  floats "dcBlock" (dcBlock a)
  floats "wavetable" (wavetable 300 123456789)
  floats "noise" (noise 300 1)
  print (peak a, zeroCrossings a)
  pair "midSide" (midSide (V.zip a b))
  floats "compress" (compress (Compressor (-12) 4 3) a)
  floats "chain" (chain 2 a)
  pair "pan" (pan 0.3 a)
  exact "muLaw" (muLaw a)
  floats "movingAverage" (movingAverage 20 a)
  triples "toHsv" (toHsv (V.zip3 (V.map abs a) (V.map abs b) (V.map abs c)))
  exact "premultiply" (premultiply (V.map (* 65599) (wholes 31)))
  exact "rgb565" (rgb565 p q r)
  exact "boxBlur" (boxBlur p)
  exact "sobel" (sobel 20 (V.map (`div` 4) p))
  exact "dither" (V.map fromEnum (dither 21 p))
  exact "mirror" (mirror p)
  floats "downsample" (downsample a)
  triples "skin" (skin (V.take 96 c) (V.zip3 (V.map (`mod` 8) p) (V.map (`mod` 8) q) (V.map abs a)) points)
  triples "rotate" (rotate (0.5, 0.5, -0.5, 0.5) points)
  exact "mandelbrot" (mandelbrot samples)
  floats "bezier" (bezier (0, 2, -1, 1) a)
  floats "hitSphere" (hitSphere 0.7 points)
  uncurry (printf "centroid %.4f %.4f\n") (centroid a b)
  print (countBright 200 p)
  exact "posterise" (posterise p)
  complex "mixDown" (mixDown 0.125 samples)
  floats "demodulate" (demodulate samples)
  floats "magnitudes" (magnitudes samples)
  complex "iqFromBytes" (iqFromBytes p)
  floats "decimate" (decimate (V.take 23 b) a)
  uncurry (printf "moments %.9f %.9f\n") (moments x)
  printf "correlation %.9f\n" (correlation (V.zip x y))
  floats "horner" (horner (V.take 19 y) x)
  floats "gaussian" (gaussian 0.1 0.4 x)
  floats "blackScholes" (blackScholes 0.03 0.2 (V.map (+ 1.5) x) (V.map (+ 1.25) y))
  floats "haversine" (haversine (0.9, 0.2) x y)
  print (checksum p, argMax x, kahan x, drawdown x)
  exact "hash" (hash (wholes 37))
  exact "safeRatio" (safeRatio (wholes 41) (V.map (\k -> k `mod` 7 - 3) (wholes 43 :: V.Vector Int32)))
  floats "softplus" (softplus a) >> floats "softplus" (softplus x)
