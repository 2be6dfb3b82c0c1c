module Mixer.Level (Level, Audible (..), decibels, unity, (+.), (*.)) where

infixl 6 +.
infixl 7 *.

newtype Level = Level Double deriving (Eq, Ord)

instance Show Level where
  show (Level db) = show db ++ " dB"

class Audible a where
  loudness :: a -> Maybe Level

instance Audible a => Audible [a] where
  loudness = maximum . (Nothing :) . map loudness

decibels :: Double -> Level
decibels = Level

unity :: Level
unity = Level 0

(+.) :: Level -> Level -> Level
Level a +. Level b = Level (a + b)

(*.) :: Level -> Double -> Level
Level a *. k = Level (a * k)
