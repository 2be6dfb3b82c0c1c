module Pose (pose) where

import Kikori.Dsp

-- Stretches a mesh upwards, turns it by so many degrees, and sets it down beside the origin.
pose :: Float -> Float -> Planes -> Planes
pose stretch degrees = transformPoints (translation (3, 0, 0) <> rotationY (degrees * pi / 180) <> scaling (1, stretch, 1))
