module Grade (colours, grade) where

import qualified Data.Vector.Unboxed as V
import Kikori.Dsp

-- A test card: hue runs across, and it darkens downwards.
colours :: Int -> Int -> Planes
colours width height = V.unzip3 (V.generate (width * height) pixel)
  where
    pixel i = let (y, x) = i `divMod` width in hsvToRgb (x // width, 0.7, 1 - y // height)
    a // b = fromIntegral a / fromIntegral b

-- Exposure in stops, and saturation, both in linear light.
grade :: Float -> Float -> Planes -> Planes
grade stops saturation = mapPlanes (eachChannel linearToSrgb . adjust . eachChannel srgbToLinear)
  where
    adjust pixel = let grey = luminance pixel in eachChannel (\c -> max 0 (min 1 (2 ** stops * (grey + saturation * (c - grey))))) pixel
