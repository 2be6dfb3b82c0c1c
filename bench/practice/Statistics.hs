-- Statistics.
module Statistics (welford, clippedMean, softmax, autocorrelation, groupMeans, nearestCentre) where

import Data.Int
import qualified Data.Vector.Unboxed as V

type Doubles = V.Vector Double

data Running = Running !Double !Double !Double

-- The mean and the variance, in one stable pass.
welford :: Doubles -> (Double, Double)
welford = finish . V.foldl' add (Running 0 0 0)
  where
    add (Running n m squares) x = let m' = m + (x - m) / (n + 1) in Running (n + 1) m' (squares + (x - m) * (x - m'))
    finish (Running n m squares) = (m, squares / (n - 1))

mean :: Doubles -> Double
mean xs = V.sum xs / fromIntegral (V.length xs)

-- The mean without outliers.
clippedMean :: Double -> Doubles -> Double
clippedMean sigmas xs = mean (V.filter (\x -> abs (x - centre) <= sigmas * deviation) xs)
  where
    centre = mean xs
    deviation = sqrt (mean (V.map (\x -> (x - centre) ^ 2) xs))

softmax :: V.Vector Float -> V.Vector Float
softmax xs = V.map (/ V.sum raised) raised
  where raised = V.map (\x -> exp (x - V.maximum xs)) xs

autocorrelation :: Int -> Doubles -> Doubles
autocorrelation lags xs = V.generate lags (\lag -> V.sum (V.zipWith (*) xs (V.drop lag xs)))

groupMeans :: Int -> V.Vector Int32 -> Doubles -> Doubles
groupMeans groups keys xs = V.map (\(total, count) -> total / max 1 count) (V.accumulate add (V.replicate groups (0, 0)) (V.zip (V.map fromIntegral keys) xs))
  where add (total, count) x = (total + x, count + 1)

-- The assignment step of k-means.
nearestCentre :: V.Vector (Float, Float) -> V.Vector (Float, Float) -> V.Vector Int32
nearestCentre centres = V.map (\(x, y) -> fromIntegral (V.minIndex (V.map (\(u, v) -> (x - u) ^ 2 + (y - v) ^ 2) centres)))
