-- Every function of Kikori.Dsp on vectors, and some chains of them. Each must be one kernel.
module Kernels where

import Data.Int
import qualified Data.Vector.Unboxed as V
import Data.Word
import Kikori.Dsp

louder :: Float -> Signal -> Signal
louder level = gain 0.5 . gainDecibels level

blend :: Float -> Signal -> Signal -> Signal
blend position xs ys = mix xs (crossfade position xs ys)

panned :: Float -> Signal -> (Signal, Signal)
panned = pan

highest :: Signal -> Float
highest = peak

power :: Signal -> Float
power = rms

shelved :: Double -> Signal -> (Signal, Signal)
shelved boost = pan (-0.2) . gainDecibels (-3) . biquad (lowShelf 48000 200 butterworthQ boost)

cascade :: Double -> Signal -> Signal
cascade frequency = biquad (lowPass 48000 frequency 0.54) . biquad (peaking 48000 frequency 1.3 6)

block :: (Double, Double) -> Signal -> (Signal, (Double, Double))
block = biquadFrom (highPass 48000 80 butterworthQ)

windows :: Int -> Signal
windows n = hann n `mix` hamming n `mix` blackman n `mix` bartlett n `mix` tukey 0.25 n

tapered :: Signal -> Signal
tapered = windowed (periodic blackmanHarris)

chord :: Double -> Int -> Signal
chord root n = sine 48000 root n `mix` sawtooth 48000 (1.25 * root) n `mix` square 48000 (1.5 * root) n

hiss :: Int -> Int -> Signal
hiss seed n = whiteNoise seed n `mix` triangle 48000 50 n

widen8 :: V.Vector Word8 -> V.Vector Int16
widen8 = toPcm16 . fromPcm8

widen16 :: V.Vector Int16 -> V.Vector Int32
widen16 = toPcm24 . fromPcm16

widen24 :: V.Vector Int32 -> V.Vector Int32
widen24 = toPcm32 . fromPcm24

narrow32 :: V.Vector Int32 -> V.Vector Word8
narrow32 = toPcm8 . fromPcm32

frames :: Signal -> Signal -> Signal
frames = interleave

channels :: Signal -> (Signal, Signal)
channels = deinterleave

rotateHue :: Float -> Planes -> Planes
rotateHue turns = mapPlanes (hsvToRgb . (\(h, s, v) -> (h + turns, s, v)) . rgbToHsv)

grey :: Planes -> Planes
grey = mapPlanes (eachChannel linearToSrgb . (\y -> (y, y, y)) . luminance . eachChannel srgbToLinear)

recode :: Planes -> Planes
recode = mapPlanes (rgbToYCbCr bt709 . yCbCrToRgb bt601)

project :: Float -> Planes -> Planes
project angle = transformPoints (perspective 1 1.5 1 50 <> lookAt (3, 4, 12) (0, 0, 0) (0, 1, 0) <> rotationY angle)

normals :: Float -> Planes -> Planes
normals stretch = transformNormals (scaling (1, stretch, 1) <> rotation (1, 1, 0) 0.5)
