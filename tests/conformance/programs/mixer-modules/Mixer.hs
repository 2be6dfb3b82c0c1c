module Mixer (module Mixer, module Mixer.Level) where

import Mixer.Level hiding (unity)
import qualified Mixer.Track as Track

describe :: [Track.Track] -> String
describe tracks = show (length (filter (not . Track.muted) tracks)) ++ " playing"
