module Chain (guitar, master) where

import qualified Data.Vector.Unboxed as V
import Kikori.Dsp

-- A rumble filter, a valve, and a speaker cabinet.
guitar :: Float -> Signal -> Signal
guitar drive = gainDecibels (-6) . cabinet . V.map tanh . gainDecibels drive . rumble
  where
    rumble = biquad (highPass 44100 80 butterworthQ)
    cabinet = biquad (lowPass 44100 3500 butterworthQ)

-- Two tracks mixed, and the top taken off.
master :: Signal -> Signal -> Signal
master voice band = biquad (lowPass 44100 5000 butterworthQ) (mix (gain 0.5 voice) (gain 0.25 band))
