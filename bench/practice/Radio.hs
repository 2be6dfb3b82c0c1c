-- Software radio.
module Radio (agc, costas, goertzel, matchedFilter, packBits, peaks, fft) where

import Data.Bits
import Data.Complex
import qualified Data.Vector.Unboxed as V
import Data.Word

type Samples = V.Vector (Complex Float)

-- Automatic gain control.
agc :: Float -> Samples -> Samples
agc rate zs = V.zipWith (\g z -> fmap (g *) z) (V.prescanl' adapt 1 zs) zs
  where adapt g (re :+ im) = g + rate * (1 - g * sqrt (re * re + im * im))

-- Recovers the carrier of BPSK.
costas :: Float -> Float -> Samples -> Samples
costas alpha beta = V.map (\(_, _, z) -> z) . V.postscanl' track (0, 0, 0)
  where
    track (angle, frequency, _) z = (wrap (angle + frequency' + alpha * mistake), frequency', turned)
      where
        turned = z * cis (-angle)
        mistake = realPart turned * imagPart turned
        frequency' = frequency + beta * mistake
    wrap angle | angle > pi = angle - 2 * pi | angle < -pi = angle + 2 * pi | otherwise = angle

-- The power at one frequency.
goertzel :: Double -> V.Vector Double -> Double
goertzel angle xs = a * a + b * b - k * a * b
  where
    k = 2 * cos angle
    (a, b) = V.foldl' (\(s1, s2) x -> (x - s2 + k * s1, s1)) (0, 0) xs

-- The power of the correlation with a preamble, at each offset.
matchedFilter :: Samples -> Samples -> V.Vector Float
matchedFilter preamble zs = V.generate (V.length zs - V.length preamble + 1) power
  where power i = let re :+ im = V.sum (V.zipWith (\p z -> conjugate p * z) preamble (V.drop i zs)) in re * re + im * im

-- Hard decisions, eight to a byte.
packBits :: V.Vector Float -> V.Vector Word8
packBits soft = V.generate (V.length soft `div` 8) (\i -> V.foldl' push 0 (V.slice (8 * i) 8 soft))
  where push byte x = byte `shiftL` 1 .|. (if x > 0 then 1 else 0)

-- The places of local maxima above a threshold.
peaks :: Float -> V.Vector Float -> V.Vector Int
peaks threshold xs = V.map (+ 1) (V.findIndices isPeak (V.zip3 xs (V.drop 1 xs) (V.drop 2 xs)))
  where isPeak (before, x, after) = x > threshold && x > before && x >= after

-- Stockham's transform, of a power of two of samples, with the first half of the roots of unity.
fft :: Samples -> Samples -> Samples
fft roots zs = foldl pass zs [0 .. countTrailingZeros n - 1]
  where
    n = V.length zs
    pass xs stage = V.generate n butterfly
      where
        butterfly i = if testBit i stage then (a - b) * roots V.! start else a + b
          where
            start = i `shiftR` (stage + 1) `shiftL` stage
            j = start + (i .&. (bit stage - 1))
            (a, b) = (xs V.! j, xs V.! (j + n `div` 2))
