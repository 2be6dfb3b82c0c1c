module Mixer.Track (Track (muted), track, describe) where

import Mixer.Level (Audible (loudness), Level)

data Track = Track {name :: String, level :: Level, muted :: Bool}

instance Audible Track where
  loudness t = if muted t then Nothing else Just (level t)

track :: String -> Level -> Track
track n l = Track n l False

describe :: Track -> String
describe t = name t ++ ": " ++ maybe "muted" show (loudness t)
