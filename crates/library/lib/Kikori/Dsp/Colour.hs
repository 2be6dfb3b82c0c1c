-- | Colour spaces. These convert one pixel; compose them, then give the result to 'mapPlanes'.
module Kikori.Dsp.Colour
  ( Pixel, Planes, mapPlanes, eachChannel, srgbToLinear, linearToSrgb, luminance
  , LumaWeights, bt601, bt709, rgbToYCbCr, yCbCrToRgb, rgbToHsv, hsvToRgb
  ) where

import Data.Int (Int32)
import qualified Data.Vector.Unboxed as V

-- | Three components, each from 0 to 1.
type Pixel = (Float, Float, Float)

-- | A vector for each component of a pixel, or for each coordinate of a point.
type Planes = (V.Vector Float, V.Vector Float, V.Vector Float)

mapPlanes :: (Pixel -> Pixel) -> Planes -> Planes
mapPlanes f (xs, ys, zs) = V.unzip3 (V.zipWith3 (\x y z -> f (x, y, z)) xs ys zs)
{-# INLINE mapPlanes #-}

eachChannel :: (Float -> Float) -> Pixel -> Pixel
eachChannel f (r, g, b) = (f r, f g, f b)
{-# INLINE eachChannel #-}

-- | Between the numbers in a file and amounts of light.
srgbToLinear, linearToSrgb :: Float -> Float
srgbToLinear x = if x <= 0.04045 then x / 12.92 else ((x + 0.055) / 1.055) ** 2.4
linearToSrgb x = if x <= 0.0031308 then x * 12.92 else 1.055 * x ** (1 / 2.4) - 0.055

-- | Of a linear pixel with the primaries of sRGB.
luminance :: Pixel -> Float
luminance = luma bt709

-- | The shares of red and of blue in brightness.
type LumaWeights = (Float, Float)

-- | That of JPEG and standard-definition video, and that of high-definition video.
bt601, bt709 :: LumaWeights
bt601 = (0.299, 0.114)
bt709 = (0.2126, 0.0722)

luma :: LumaWeights -> Pixel -> Float
luma (red, blue) (r, g, b) = red * r + (1 - red - blue) * g + blue * b

-- | Full range, with grey's Cb and Cr at 1/2.
rgbToYCbCr, yCbCrToRgb :: LumaWeights -> Pixel -> Pixel
rgbToYCbCr weights@(red, blue) pixel@(r, _, b) = (y, 0.5 + (b - y) * (0.5 / (1 - blue)), 0.5 + (r - y) * (0.5 / (1 - red)))
  where
    y = luma weights pixel
yCbCrToRgb (red, blue) (y, cb, cr) = (r, (y - red * r - blue * b) * (1 / (1 - red - blue)), b)
  where
    r = y + (cr - 0.5) * (2 - 2 * red)
    b = y + (cb - 0.5) * (2 - 2 * blue)

-- | The hue is in turns from red. Any hue may be given, since it wraps.
rgbToHsv, hsvToRgb :: Pixel -> Pixel
rgbToHsv (r, g, b) = if chroma == 0 then (0, 0, value) else (wrap ((side + slope / chroma) / 6), chroma / value, value)
  where
    value = max r (max g b)
    chroma = value - min r (min g b)
    (side, slope)
      | value == r = (0, g - b)
      | value == g = (2, b - r)
      | otherwise = (4, r - g)
hsvToRgb (hue, saturation, value) = (channel 0, channel (1 / 3), channel (2 / 3))
  where
    -- A primary is full within a sixth of a turn of its own hue, and absent beyond a third.
    channel primary = value * (1 - saturation * max 0 (min 1 (2 - 6 * abs (wrap (hue - primary) - 0.5))))

wrap :: Float -> Float
wrap turns = turns - fromIntegral (floor turns :: Int32)
