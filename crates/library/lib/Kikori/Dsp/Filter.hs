-- | Filters of the second order.
--
-- Each design takes the sample rate and a frequency, in hertz, then a quality factor. It is an
-- analogue filter, moved by the bilinear transform so that this frequency stays in place.
module Kikori.Dsp.Filter
  ( Biquad (..), butterworthQ, lowPass, highPass, bandPass, notch, allPass, peaking, lowShelf, highShelf
  , biquad, biquadFrom, frequencyResponse
  ) where

import Data.Complex (Complex ((:+)), cis)
import qualified Data.Vector.Unboxed as V
import Kikori.Dsp.Level

-- | The coefficients b0, b1, b2, a1 and a2, where a0 is 1.
data Biquad = Biquad Double Double Double Double Double deriving (Eq, Show)

-- | The highest quality factor with no resonance.
butterworthQ :: Double
butterworthQ = 0.7071067811865476

-- | The coefficients of s squared, s and 1, where s is i at the filter's frequency.
type Quadratic = (Double, Double, Double)

-- | Outside these ranges the filter would be unstable, or act at another frequency. NaN is in none.
bilinear :: Double -> Double -> Double -> Quadratic -> Quadratic -> Biquad
bilinear rate frequency q zeros poles = Biquad (b0 / a0) (b1 / a0) (b2 / a0) (a1 / a0) (a2 / a0)
  where
    k | not (rate > 0) = error "a filter's sample rate must be above 0"
      | not (0 <= frequency && frequency <= rate / 2) = error "a filter's frequency must be from 0 to half the sample rate"
      | not (q > 0) = error "a filter's quality factor must be above 0"
      | otherwise = tan (pi * frequency / rate)
    (b0, b1, b2) = digital zeros
    (a0, a1, a2) = digital poles
    digital (x, y, z) = (x + y * k + z * k * k, 2 * (z * k * k - x), x - y * k + z * k * k)
{-# INLINE bilinear #-}

-- | The band-pass filter has a gain of 1 at its centre.
lowPass, highPass, bandPass, notch, allPass :: Double -> Double -> Double -> Biquad
lowPass rate frequency q = bilinear rate frequency q (0, 0, 1) (1, 1 / q, 1)
highPass rate frequency q = bilinear rate frequency q (1, 0, 0) (1, 1 / q, 1)
bandPass rate frequency q = bilinear rate frequency q (0, 1 / q, 0) (1, 1 / q, 1)
notch rate frequency q = bilinear rate frequency q (1, 0, 1) (1, 1 / q, 1)
allPass rate frequency q = bilinear rate frequency q (1, -1 / q, 1) (1, 1 / q, 1)

-- | These also take a boost in decibels: at the frequency, below it, or above it.
peaking, lowShelf, highShelf :: Double -> Double -> Double -> Double -> Biquad
peaking rate frequency q boost = bilinear rate frequency q (1, a / q, 1) (1, 1 / (a * q), 1)
  where
    a = fromDecibels (boost / 2)
lowShelf rate frequency q boost = bilinear rate frequency q (a, a * sqrt a / q, a * a) (a, sqrt a / q, 1)
  where
    a = fromDecibels (boost / 2)
highShelf rate frequency q boost = bilinear rate frequency q (a * a, a * sqrt a / q, a) (1, sqrt a / q, a)
  where
    a = fromDecibels (boost / 2)

-- | Filters a signal that follows silence.
biquad :: Biquad -> Signal -> Signal
biquad design xs = V.map (\(y, _, _) -> y) (states design (0, 0) xs)
{-# INLINE biquad #-}

-- | Filters one block. The state that it gives starts the next block; the first starts at (0, 0).
biquadFrom :: Biquad -> (Double, Double) -> Signal -> (Signal, (Double, Double))
biquadFrom design start xs = (ys, if V.null xs then start else (V.last firsts, V.last seconds))
  where
    (ys, firsts, seconds) = V.unzip3 (states design start xs)
{-# INLINE biquadFrom #-}

-- | Transposed direct form II. A low frequency would be noisy with a state of single precision.
states :: Biquad -> (Double, Double) -> Signal -> V.Vector (Float, Double, Double)
states (Biquad b0 b1 b2 a1 a2) (first, second) xs = V.postscanl' step (0, first, second) xs
  where
    step (_, u, v) sample = (realToFrac y, b1 * x + v - a1 * y, b2 * x - a2 * y)
      where
        x = realToFrac sample
        y = b0 * x + u
{-# INLINE states #-}

-- | The gain and phase at a sample rate and a frequency.
frequencyResponse :: Biquad -> Double -> Double -> Complex Double
frequencyResponse (Biquad b0 b1 b2 a1 a2) rate frequency = polynomial b0 b1 b2 / polynomial 1 a1 a2
  where
    delay = cis (-2 * pi * frequency / rate)
    polynomial x y z = (x :+ 0) + delay * ((y :+ 0) + delay * (z :+ 0))
