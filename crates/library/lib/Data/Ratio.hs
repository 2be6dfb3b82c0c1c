-- | Exact fractions.
module Data.Ratio (Ratio, Rational, (%), numerator, denominator, approxRational) where

import Kikori.Internal.Real (Ratio, denominator, numerator, (%))

-- | The fraction of smallest terms within a distance of a number.
approxRational :: RealFrac a => a -> a -> Rational
approxRational a distance = simplest (centre - radius) (centre + radius)
  where
    centre = toRational a
    radius = abs (toRational distance)

-- | Follows the continued fractions of two bounds for as long as they agree.
simplest :: Rational -> Rational -> Rational
simplest low high
  | high < 0 = negate (simplest (negate high) (negate low))
  | low <= 0 = 0
  | whole == low = whole
  | whole + 1 <= high = whole + 1
  | otherwise = whole + recip (simplest (recip (high - whole)) (recip (low - whole)))
  where
    whole = fromInteger (floor low)
