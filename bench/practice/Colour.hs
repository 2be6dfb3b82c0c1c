-- Colour and pictures. A picture is a plane for each channel, row after row.
module Colour (histogram, equalise, lookUp3d, toLab, median, turn, transpose) where

import Data.List (sort)
import qualified Data.Vector.Unboxed as V
import Data.Word

type Plane = V.Vector Word8
type Colours = V.Vector (Float, Float, Float)

histogram :: Plane -> V.Vector Int
histogram = V.accumulate (+) (V.replicate 256 0) . V.map (\p -> (fromIntegral p, 1))

equalise :: Plane -> Plane
equalise plane = V.map (\p -> curve V.! fromIntegral p) plane
  where curve = V.map (\below -> fromIntegral (255 * below `div` V.length plane)) (V.scanl1' (+) (histogram plane))

-- Trilinear interpolation in a cube of 17 colours a side, as in a grading suite.
lookUp3d :: Colours -> Colours -> Colours
lookUp3d cube = V.map grade
  where
    grade (r, g, b) = along b (\z -> along g (\y -> along r (\x -> cube V.! (x + 17 * (y + 17 * z)))))
    along level at = let cell = min 15 (truncate (16 * level)) in between (16 * level - fromIntegral cell) (at cell) (at (cell + 1))
    between t (r, g, b) (r', g', b') = (r + t * (r' - r), g + t * (g' - g), b + t * (b' - b))

-- sRGB to CIELAB.
toLab :: V.Vector (Word8, Word8, Word8) -> Colours
toLab = V.map convert
  where
    convert (r, g, b) = (116 * y - 16, 500 * (x - y), 200 * (y - z))
      where [x, y, z] = [squash (sum (zipWith (*) row (map linear [r, g, b]))) | row <- matrix]
    matrix = [[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]
    linear byte = let v = fromIntegral byte / 255 in if v <= 0.04045 then v / 12.92 else ((v + 0.055) / 1.055) ** 2.4
    squash t = if t > 0.008856 then t ** (1 / 3) else 7.787 * t + 16 / 116

-- Of each three by three.
median :: Int -> Plane -> Plane
median width plane = V.generate (V.length plane - 2 * width - 2) (\i -> sort [plane V.! (i + y * width + x) | y <- [0 .. 2], x <- [0 .. 2]] !! 4)

-- Rotates a square picture about its centre, with bilinear filtering and clamped edges.
turn :: Int -> Float -> V.Vector Float -> V.Vector Float
turn width angle plane = V.generate (width * width) pixel
  where
    centre = fromIntegral width / 2
    pixel i = sample (centre + dx * cos angle - dy * sin angle) (centre + dx * sin angle + dy * cos angle)
      where
        (row, column) = i `quotRem` width
        (dx, dy) = (fromIntegral column - centre, fromIntegral row - centre)
    sample u v = along v (\y -> along u (\x -> plane V.! (clamp y * width + clamp x)))
    along position at = let cell = floor position in at cell + (position - fromIntegral cell) * (at (cell + 1) - at cell)
    clamp = max 0 . min (width - 1)

transpose :: Int -> V.Vector Word32 -> V.Vector Word32
transpose width pixels = V.generate (V.length pixels) (\i -> let (x, y) = i `divMod` height in pixels V.! (y * width + x))
  where height = V.length pixels `div` width
