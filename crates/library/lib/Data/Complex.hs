-- | Complex numbers. Each formula rounds as GHC's does.
module Data.Complex
  ( Complex (..), realPart, imagPart, conjugate, mkPolar, cis, polar, magnitude, phase
  ) where

import Kikori.Internal.Float (Floating (..))
import Kikori.Internal.Real (Fractional (..))

infix 6 :+

data Complex a = !a :+ !a deriving (Eq, Show, Read, Functor, Foldable, Traversable)

realPart, imagPart :: Complex a -> a
realPart (x :+ _) = x
imagPart (_ :+ y) = y

conjugate :: Num a => Complex a -> Complex a
conjugate (x :+ y) = x :+ negate y

mkPolar :: Floating a => a -> a -> Complex a
mkPolar radius angle = radius * cos angle :+ radius * sin angle

cis :: Floating a => a -> Complex a
cis angle = cos angle :+ sin angle

polar :: RealFloat a => Complex a -> (a, a)
polar z = (magnitude z, phase z)

magnitude, phase :: RealFloat a => Complex a -> a
magnitude (x :+ y) = sqrt (square (x * factor) + square (y * factor)) * inverse
  where
    square part = part * part
    larger = max (abs x) (abs y)
    -- An exact scaling keeps the squares in range. Like GHC's, it leaves a small part beside a zero.
    (factor, inverse)
      | larger > power 30 = (power (-51), power 51)
      | larger < power (-20) && x /= 0 && y /= 0 = (power 51, power (-51))
      | otherwise = (1, 1)
    -- In sixty-fourths of the greatest exponent.
    power n = scaleFloat (n * snd (floatRange x) `quot` 64) 1
phase (x :+ y) = if x == 0 && y == 0 then 0 else atan2 y x

-- | Multiplication by i and by -i.
turnLeft, turnRight :: Num a => Complex a -> Complex a
turnLeft (x :+ y) = negate y :+ x
turnRight (x :+ y) = y :+ negate x

instance RealFloat a => Num (Complex a) where
  (a :+ b) + (c :+ d) = (a + c) :+ (b + d)
  (a :+ b) - (c :+ d) = (a - c) :+ (b - d)
  (a :+ b) * (c :+ d) = (a * c - b * d) :+ (a * d + b * c)
  negate (x :+ y) = negate x :+ negate y
  abs z = magnitude z :+ 0
  signum z@(x :+ y) = if z == 0 then 0 else let radius = magnitude z in x / radius :+ y / radius
  fromInteger n = fromInteger n :+ 0
  {-# INLINE (+) #-}
  {-# INLINE (-) #-}
  {-# INLINE (*) #-}

instance RealFloat a => Fractional (Complex a) where
  (a :+ b) / (c :+ d) = (a * c' + b * d') / norm :+ (b * c' - a * d') / norm
    where
      -- Scaled by a power of two, so that the norm does not overflow.
      (c', d') = (scaleFloat power c, scaleFloat power d)
      power = negate (max (exponent c) (exponent d))
      norm = c * c' + d * d'
  fromRational exact = fromRational exact :+ 0
  fromFloat a exact = fromFloat a exact :+ 0
  fromDouble a exact = fromDouble a exact :+ 0
  fromWhole n = fromWhole n :+ 0

instance RealFloat a => Floating (Complex a) where
  pi = pi :+ 0
  exp (x :+ y) = mkPolar (exp x) y
  log z = log (magnitude z) :+ phase z
  base@(x :+ y) ** power
    | power == 0 = 1
    | base == 0 = limit 0 infinity
    | isInfinite x || isInfinite y = limit infinity 0
    | otherwise = exp (log base * power)
    where
      infinity = 1 / 0 :+ 0
      limit positive negative = case compare (realPart power) 0 of
        GT -> positive
        LT -> negative
        EQ -> 0 / 0 :+ 0 / 0
  sqrt z@(x :+ y)
    | z == 0 = 0
    | x < 0 = smaller :+ signed larger
    | otherwise = larger :+ signed smaller
    where
      larger = sqrt ((magnitude z + abs x) / 2)
      smaller = abs y / (larger * 2)
      signed part = if y < 0 then negate part else part
  sin (x :+ y) = sin x * cosh y :+ cos x * sinh y
  cos (x :+ y) = cos x * cosh y :+ negate (sin x * sinh y)
  sinh (x :+ y) = cos y * sinh x :+ sin y * cosh x
  cosh (x :+ y) = cos y * cosh x :+ sin y * sinh x
  asin z = turnRight (log (turnLeft z + sqrt (1 - z * z)))
  acos z = turnRight (log (z + turnLeft (sqrt (1 - z * z))))
  atan z@(x :+ y) = turnRight (log (((1 - y) :+ x) / sqrt (1 + z * z)))
  asinh z = log (z + sqrt (z * z + 1))
  acosh z = log (z + sqrt (z + 1) * sqrt (z - 1))
  atanh z = 0.5 * log ((1 + z) / (1 - z))

instance Applicative Complex where
  pure a = a :+ a
  (f :+ g) <*> (x :+ y) = f x :+ g y
