-- Software radio and statistics. Each exported function is one kernel with no temporaries.
module Numbers (mixDown, demodulate, magnitudes, iqFromBytes, decimate, moments, correlation, horner, gaussian, blackScholes, haversine, checksum, hash, argMax, kahan, drawdown, safeRatio, softplus) where

import Data.Bits
import Data.Complex
import Data.Int
import qualified Data.Vector.Unboxed as V
import Data.Word

type Samples = V.Vector (Complex Float)
type Doubles = V.Vector Double

mixDown :: Float -> Samples -> Samples
mixDown step = V.imap (\i z -> z * cis (negate step * fromIntegral i))

demodulate :: Samples -> V.Vector Float
demodulate zs = V.zipWith (\now before -> phase (now * conjugate before)) (V.drop 1 zs) zs

magnitudes :: Samples -> V.Vector Float
magnitudes = V.map magnitude

iqFromBytes :: V.Vector Word8 -> Samples
iqFromBytes bytes = V.generate (V.length bytes `div` 2) (\i -> at (2 * i) :+ at (2 * i + 1))
  where at i = (fromIntegral (bytes V.! i) - 127.5) / 127.5

decimate :: V.Vector Float -> V.Vector Float -> V.Vector Float
decimate taps xs = V.generate ((V.length xs - V.length taps) `div` 4) (\i -> V.sum (V.zipWith (*) taps (V.slice (4 * i) (V.length taps) xs)))

moments :: Doubles -> (Double, Double)
moments xs = (mean, V.sum (V.map (^ 2) xs) / n - mean * mean)
  where
    n = fromIntegral (V.length xs)
    mean = V.sum xs / n

correlation :: V.Vector (Double, Double) -> Double
correlation pairs = total (*) / sqrt (total (\x _ -> x * x) * total (\_ y -> y * y))
  where total f = V.sum (V.map (uncurry f) pairs)

horner :: Doubles -> Doubles -> Doubles
horner coefficients = V.map (\x -> V.foldr (\c rest -> c + x * rest) 0 coefficients)

gaussian :: Double -> Double -> Doubles -> Doubles
gaussian mean deviation = V.map (\x -> exp (-((x - mean) / deviation) ** 2 / 2) / (deviation * sqrt (2 * pi)))

blackScholes :: Double -> Double -> Doubles -> Doubles -> Doubles
blackScholes rate volatility = V.zipWith price
  where
    price spot years = spot * normal d1 - exp (-rate * years) * normal (d1 - spread)
      where
        spread = volatility * sqrt years
        d1 = (log spot + (rate + volatility ^ 2 / 2) * years) / spread
    normal d = if d > 0 then 1 - upper else upper
      where
        k = 1 / (1 + 0.2316419 * abs d)
        upper = exp (-d * d / 2) / sqrt (2 * pi) * foldr (\c rest -> k * (c + rest)) 0 [0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429]

haversine :: (Double, Double) -> Doubles -> Doubles -> Doubles
haversine (lat0, lon0) = V.zipWith (\lat lon -> 12742 * asin (sqrt (hav (lat - lat0) + cos lat0 * cos lat * hav (lon - lon0))))
  where hav angle = sin (angle / 2) ^ 2

checksum :: V.Vector Word8 -> Word32
checksum = complement . V.foldl' (\crc byte -> iterate step (crc `xor` fromIntegral byte) !! 8) 0xFFFFFFFF
  where step c = if odd c then 0xEDB88320 `xor` (c `shiftR` 1) else c `shiftR` 1

hash :: V.Vector Word64 -> V.Vector Word64
hash = V.map (mixIn 31 . (* 0x94D049BB133111EB) . mixIn 27 . (* 0xBF58476D1CE4E5B9) . mixIn 30)
  where mixIn n z = z `xor` (z `shiftR` n)

argMax :: Doubles -> Int
argMax = V.maxIndex . V.map abs

data Sum = Sum {total, lost :: !Double}

kahan :: Doubles -> Double
kahan = total . V.foldl' add (Sum 0 0)
  where add s x = let y = x - lost s; t = total s + y in s {total = t, lost = (t - total s) - y}

drawdown :: Doubles -> Double
drawdown prices = V.maximum (V.zipWith (-) (V.scanl1' max prices) prices)

safeRatio :: V.Vector Int32 -> V.Vector Int32 -> V.Vector Int32
safeRatio = V.zipWith (\a b -> if b == 0 then 0 else a `div` b)

softplus :: (Floating a, Ord a, V.Unbox a) => V.Vector a -> V.Vector a
softplus = V.map (\x -> max x 0 + log (1 + exp (negate (abs x))))
