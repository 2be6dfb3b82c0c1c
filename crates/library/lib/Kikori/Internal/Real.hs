{-# LANGUAGE NoImplicitPrelude #-}

-- | Division, ratios, and the conversions between kinds of number.
--
-- The methods marked "hidden" are exported to no user. They let a conversion between two machine
-- types be one primitive, with or without the optimiser.
module Kikori.Internal.Real where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Enum
import Kikori.Internal.Fusion
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Primitive

infixr 8 ^, ^^
infixl 7 /, `quot`, `rem`, `div`, `mod`, %, :%

class (Num a, Ord a) => Real a where
  toRational :: a -> Rational

  -- | Hidden.
  toFractional :: Fractional b => a -> b
  toFractional a = fromRational (toRational a)

class (Real a, Enum a) => Integral a where
  quot, rem, div, mod :: a -> a -> a
  quotRem, divMod :: a -> a -> (a, a)
  toInteger :: a -> Integer
  quot a b = fst (quotRem a b)
  rem a b = snd (quotRem a b)
  div a b = fst (divMod a b)
  mod a b = snd (divMod a b)
  divMod a b = if signum r == negate (signum b) then (q - 1, r + b) else (q, r)
    where
      (q, r) = quotRem a b

  -- | Hidden.
  truncateFloat :: Float -> a
  truncateFloat a = fromInteger (integerFromFloat a)

  -- | Hidden.
  truncateDouble :: Double -> a
  truncateDouble a = fromInteger (integerFromFloat a)

class Num a => Fractional a where
  (/) :: a -> a -> a
  recip :: a -> a
  fromRational :: Rational -> a
  a / b = a * recip b
  recip a = 1 / a

  -- | Hidden. It is given one number in two forms, and uses the one that suits.
  fromFloat :: Float -> Rational -> a
  fromFloat _ exact = fromRational exact

  -- | Hidden, likewise.
  fromDouble :: Double -> Rational -> a
  fromDouble _ exact = fromRational exact

  -- | Hidden.
  fromWhole :: Integer -> a
  fromWhole n = fromRational (n :% 1)

class (Real a, Fractional a) => RealFrac a where
  properFraction :: Integral b => a -> (b, a)
  truncate, round, ceiling, floor :: Integral b => a -> b
  truncate a = fst (properFraction a)
  round a = case compare (abs fraction) 0.5 of
    LT -> whole
    EQ | even whole -> whole
    _ -> if fraction < 0 then whole - 1 else whole + 1
    where
      (whole, fraction) = properFraction a
  ceiling a = case properFraction a of (whole, fraction) -> if fraction > 0 then whole + 1 else whole
  floor a = case properFraction a of (whole, fraction) -> if fraction < 0 then whole - 1 else whole

-- EACH of Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64
instance Real EACH where
  toRational a = integerFromScalar a :% 1
  toFractional a = fromWhole (integerFromScalar a)
  {-# INLINE toFractional #-}
instance Integral EACH where
  quot a b = ifDivisible a b (primDiv a b)
  rem a b = unlessZero b (primRem a b)
  div a b = ifDivisible a b (primDivFloor a b)
  mod a b = unlessZero b (primMod a b)
  quotRem a b = ifDivisible a b (strictPair (primDiv a b) (primRem a b))
  divMod a b = ifDivisible a b (strictPair (primDivFloor a b) (primMod a b))
  toInteger = integerFromScalar
  truncateFloat = primConvert
  truncateDouble = primConvert
  {-# INLINE quot #-}
  {-# INLINE rem #-}
  {-# INLINE div #-}
  {-# INLINE mod #-}
  {-# INLINE quotRem #-}
  {-# INLINE divMod #-}

instance Real Integer where
  toRational a = a :% 1
  toFractional a = fromWhole a

instance Integral Integer where
  quot a b = unlessZero b (integerDiv a b)
  rem a b = unlessZero b (integerRem a b)
  div a b = unlessZero b (integerDivFloor a b)
  mod a b = unlessZero b (integerMod a b)
  quotRem a b = unlessZero b (let !q = integerDiv a b in strictPair q (a - q * b))
  divMod a b = unlessZero b (let !q = integerDivFloor a b in strictPair q (a - q * b))
  toInteger a = a
  {-# INLINE quot #-}
  {-# INLINE rem #-}
  {-# INLINE div #-}
  {-# INLINE mod #-}

unlessZero :: (Eq a, Num a) => a -> b -> b
unlessZero divisor result = if divisor == 0 then error "divide by zero" else result
{-# INLINE unlessZero #-}

-- | Gives the result if the quotient exists and fits the type.
ifDivisible :: (Ord a, Num a, Bounded a) => a -> a -> b -> b
ifDivisible a b result = unlessZero b (if overflows then error "arithmetic overflow" else result)
  where
    overflows = (minBound `asTypeOf` a) < 0 && b == negate 1 && a == minBound
{-# INLINE ifDivisible #-}

strictPair :: a -> b -> (a, b)
strictPair !a !b = (a, b)
{-# INLINE strictPair #-}

fromIntegral :: (Integral a, Num b) => a -> b
fromIntegral a = fromInteger (toInteger a)
{-# INLINE fromIntegral #-}

realToFrac :: (Real a, Fractional b) => a -> b
realToFrac a = toFractional a
{-# INLINE realToFrac #-}

even, odd :: Integral a => a -> Bool
even a = a `rem` 2 == 0
odd a = a `rem` 2 /= 0
{-# INLINE even #-}
{-# INLINE odd #-}

-- | Repeated squaring. The order of the products decides how floats round, and is GHC's.
(^) :: (Num a, Integral b) => a -> b -> a
base ^ power
  | power < 0 = error "Negative exponent"
  | power == 0 = 1
  | otherwise = lowestBit base power
  where
    lowestBit x n
      | even n = lowestBit (x * x) (n `quot` 2)
      | n == 1 = x
      | otherwise = higherBits (x * x) (n `quot` 2) x
    higherBits x n total
      | even n = higherBits (x * x) (n `quot` 2) total
      | n == 1 = x * total
      | otherwise = higherBits (x * x) (n `quot` 2) (x * total)
{-# NOINLINE [0] (^) #-}

{-# RULES
"^2/Int" forall x. x ^ (2 :: Int) = x * x
"^3/Int" forall x. x ^ (3 :: Int) = x * x * x
"^2/Integer" forall x. x ^ (2 :: Integer) = x * x
"^3/Integer" forall x. x ^ (3 :: Integer) = x * x * x
"^/Int" [1] forall x n. x ^ n = powerByBits x n
  #-}

-- The same products, counted over the exponent's bits, so that a kernel can have them.
powerByBits :: Num a => a -> Int -> a
powerByBits base power
  | power < 0 = error "Negative exponent"
  | power == 0 = 1
  | otherwise = go 0 base base
  where
    lowest = primPopCount (primAnd (primNot power) (power - 1))
    go bit square total
      | bit >= 64 - primLeadingZeros power = total
      | otherwise = go (bit + 1) (square * square) (if bit == lowest then square else if odd (primShr power bit) then square * total else total)
{-# INLINE powerByBits #-}

(^^) :: (Fractional a, Integral b) => a -> b -> a
base ^^ power = if power >= 0 then base ^ power else recip (base ^ negate power)

gcd, lcm :: Integral a => a -> a -> a
gcd a b = euclid (abs a) (abs b)
  where
    euclid x y = if y == 0 then x else euclid y (x `rem` y)
lcm a b = if b == 0 || a == 0 then 0 else abs ((a `quot` gcd a b) * b)
{-# INLINE [1] gcd #-}

{-# RULES "gcd/Integer" gcd = integerGcd #-}

-- | In lowest terms, with a positive denominator.
data Ratio a = !a :% !a deriving Eq

type Rational = Ratio Integer

-- | Desugaring makes fractional literals with this, already in lowest terms.
makeRational :: Integer -> Integer -> Rational
makeRational n d = n :% d
{-# INLINE makeRational #-}

(%) :: Integral a => a -> a -> Ratio a
n % d = reduce (n * signum d) (abs d)

reduce :: Integral a => a -> a -> Ratio a
reduce n d
  | d == 0 = error "Ratio has zero denominator"
  | otherwise = (n `quot` common) :% (d `quot` common)
  where
    common = fromInteger (integerGcd (toInteger n) (toInteger d))

numerator, denominator :: Ratio a -> a
numerator (n :% _) = n
denominator (_ :% d) = d

instance Integral a => Ord (Ratio a) where
  compare (a :% b) (c :% d) = compare (a * d) (c * b)

instance Integral a => Num (Ratio a) where
  (a :% b) + (c :% d) = reduce (a * d + c * b) (b * d)
  (a :% b) - (c :% d) = reduce (a * d - c * b) (b * d)
  (a :% b) * (c :% d) = reduce (a * c) (b * d)
  negate (n :% d) = negate n :% d
  abs (n :% d) = abs n :% d
  signum (n :% _) = signum n :% 1
  fromInteger n = fromInteger n :% 1

instance Integral a => Real (Ratio a) where
  toRational (n :% d) = toInteger n :% toInteger d

instance Integral a => Fractional (Ratio a) where
  (a :% b) / (c :% d) = (a * d) % (b * c)
  recip (n :% d) = d % n
  fromRational (n :% d) = fromInteger n % fromInteger d

instance Integral a => RealFrac (Ratio a) where
  properFraction (n :% d) = (fromIntegral q, r :% d)
    where
      (q, r) = quotRem n d

instance Integral a => Enum (Ratio a) where
  succ a = a + 1
  pred a = a - 1
  toEnum i = fromIntegral i :% 1
  fromEnum a = fromInteger (truncate a)
  enumFrom = fractionsFrom
  enumFromThen = fractionsFromThen
  enumFromTo = fractionsFromTo
  enumFromThenTo = fractionsFromThenTo

-- Each element is computed from the first, so that rounding errors do not add up. A range ends
-- half a step past its limit.

fractionsFrom :: Fractional a => a -> [a]
fractionsFrom from = build (\cons _ -> let go !k = let !x = from + k in cons x (go (k + 1)) in go 0)
{-# INLINE fractionsFrom #-}

fractionsFromThen :: Fractional a => a -> a -> [a]
fractionsFromThen from next = build $ \cons _ ->
  let !step = next - from
      go !k = let !x = from + k * step in cons x (go (k + 1))
   in go 0
{-# INLINE fractionsFromThen #-}

fractionsFromTo :: (Ord a, Fractional a) => a -> a -> [a]
fractionsFromTo from to = let limit = to + 1 / 2 in takeWhile (<= limit) (fractionsFrom from)
{-# INLINE fractionsFromTo #-}

fractionsFromThenTo :: (Ord a, Fractional a) => a -> a -> a -> [a]
fractionsFromThenTo from next to = takeWhile within (fractionsFromThen from next)
  where
    limit = to + (next - from) / 2
    within x = if next >= from then x <= limit else x >= limit
{-# INLINE fractionsFromThenTo #-}
