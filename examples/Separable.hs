module Separable where

import qualified Data.Vector.Unboxed as V
import Data.Word (Word16)

-- An image, row by row, from a function of column and row.
image :: Word16 -> Word16 -> (Int -> Int -> Float) -> V.Vector Float
image width height pixel = V.generate (w * fromIntegral height) (\i -> pixel (i `rem` w) (i `quot` w))
  where w = fromIntegral width
{-# INLINE [2] image #-}

-- The same for a product, with each factor computed once for each column or row.
outer :: Word16 -> Word16 -> (Int -> Float) -> (Int -> Float) -> V.Vector Float
outer width height across down = V.generate (w * h) (\i -> columns V.! (i `rem` w) * rows V.! (i `quot` w))
  where
    (w, h) = (fromIntegral width, fromIntegral height)
    (columns, rows) = (V.generate w across, V.generate h down)

-- Any expression in x alone matches `f x`, and any in y alone matches `g y`.
{-# RULES
"separable" forall width height f g. image width height (\x y -> f x * g y) = outer width height f g
  #-}

-- A square wave without its harmonics past the 31st, so that its edges do not alias.
bars :: Float -> Float
bars phase = sum [sin (k * phase) / k | n <- [0 .. 15 :: Int], let k = fromIntegral (2 * n + 1)]

-- The rule fires here.
chequers :: Word16 -> Word16 -> Float -> V.Vector Float
chequers width height step =
  V.map (\v -> 0.5 + 0.5 * v) (image width height (\x y -> bars (step * fromIntegral x) * bars (step * fromIntegral y)))

-- It cannot here, and `kikori explain` says why.
diagonals :: Word16 -> Word16 -> Float -> V.Vector Float
diagonals width height step = image width height (\x y -> bars (step * fromIntegral (x + y)) * 0.5)
