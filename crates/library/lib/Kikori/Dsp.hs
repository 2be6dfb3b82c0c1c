-- | Everyday processing of sound, pictures and meshes.
--
-- It is plain Haskell over "Data.Vector.Unboxed", so it fuses with the code around it, and GHC
-- compiles it too.
module Kikori.Dsp
  ( module Kikori.Dsp.Colour
  , module Kikori.Dsp.Filter
  , module Kikori.Dsp.Level
  , module Kikori.Dsp.Oscillator
  , module Kikori.Dsp.Sample
  , module Kikori.Dsp.Transform
  , module Kikori.Dsp.Window
  ) where

import Kikori.Dsp.Colour
import Kikori.Dsp.Filter
import Kikori.Dsp.Level
import Kikori.Dsp.Oscillator
import Kikori.Dsp.Sample
import Kikori.Dsp.Transform
import Kikori.Dsp.Window
