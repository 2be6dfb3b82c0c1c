-- The source of pluck.wav: kikori apply Pluck.hs arpeggio 44100 -o pluck.wav
module Pluck (arpeggio) where

import qualified Data.Vector.Unboxed as V

-- Four plucked notes, from left to right, at 44,100 samples a second.
arpeggio :: Int -> (V.Vector Float, V.Vector Float)
arpeggio n = V.unzip (V.generate n (\i -> frame (fromIntegral i / 44100)))
  where
    frame t = (sum [(1 - side) * x | (side, x) <- notes t], sum [side * x | (side, x) <- notes t])
    notes t = [(0.2 + 0.2 * k, pluck pitch (t - 0.15 * k)) | (k, pitch) <- zip [0 ..] [220, 277.18, 329.63, 440]]

pluck :: Float -> Float -> Float
pluck pitch t
  | t < 0 = 0
  | otherwise = sum [0.3 / h * exp (-6 * h * t) * sin (2 * pi * pitch * h * t) | h <- [1, 2, 3, 4]]
