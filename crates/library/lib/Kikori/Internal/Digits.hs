{-# LANGUAGE NoImplicitPrelude #-}

-- | Floats as decimal text.
module Kikori.Internal.Digits
  ( floatToDigits, showEFloat, showFFloat, showGFloat, showFFloatAlt, showGFloatAlt
  ) where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Char
import Kikori.Internal.Float
import Kikori.Internal.Fusion
import Kikori.Internal.List
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Primitive
import Kikori.Internal.Real

-- | Digits and a power of ten: @Decimal "125" 2@ is 0.125e2.
data Decimal = Decimal String !Int

-- | The fewest digits that lie strictly nearer to a non-negative float than to its neighbours, and
-- the place of the point, by Steele and White's free-format method.
floatToDigits :: RealFloat a => Integer -> a -> ([Int], Int)
floatToDigits base a
  | a == 0 = ([0], 0)
  | otherwise = (generate (value * lift) (below * lift) (above * lift), point)
  where
    radix = floatRadix a
    (normal, normalPower) = decodeFloat a
    leastPower = fst (floatRange a) - floatDigits a
    power = max leastPower normalPower
    digits = normal `quot` radix ^ (power - normalPower)
    -- Over 'unit', these are the number and half the gaps to its neighbours.
    ulp = radix ^ max 0 power
    unit = 2 * radix * radix ^ max 0 (negate power)
    value = 2 * radix * ulp * digits
    above = radix * ulp
    below = if power > leastPower && digits == radix ^ (floatDigits a - 1) then ulp else above
    underestimate = floor (fromIntegral (exponent a - 1) * logBase (fromInteger base) (fromInteger radix :: Double))
    point = until fits (+ 1) underestimate :: Int
    fits k = (value + above) * base ^ max 0 (negate k) <= unit * base ^ max 0 k
    lift = base ^ max 0 (negate point)
    whole = unit * base ^ max 0 point
    generate remainder low high
      | canStop && canRaise = [if 2 * rest < whole then digit else digit + 1]
      | canStop = [digit]
      | canRaise = [digit + 1]
      | otherwise = digit : generate rest (low * base) (high * base)
      where
        (quotient, rest) = quotRem (remainder * base) whole
        digit = fromInteger quotient
        canStop = rest < low * base
        canRaise = rest + high * base > whole

decimal :: RealFloat a => a -> Decimal
decimal a
  | a == 0 = Decimal "0" 1
  | Just text <- machineDigits a = Decimal (mantissa text) (power text + 1)
  | otherwise = case floatToDigits 10 a of (digits, point) -> Decimal (map intToDigit digits) point
  where
    mantissa (c : cs) | c /= 'e' = if c == '.' then mantissa cs else let !later = mantissa cs in c : later
    mantissa _ = []
    power text = case drop 1 (dropWhile (/= 'e') text) of
      '-' : digits -> negate (natural digits)
      digits -> natural digits
    natural = foldl' (\n c -> 10 * n + digitToInt c) 0
{-# INLINE decimal #-}

-- | Keeps at most so many digits. A tie in the digits, not in the float, goes to the even side.
roundTo :: Int -> Decimal -> Decimal
roundTo count number@(Decimal digits point)
  | count < 0 = Decimal "" point
  | otherwise = case splitAt count digits of
      (_, []) -> number
      (kept, next : rest)
        | next < '5' || next == '5' && null rest && even (digitToInt (lastOf '0' kept)) -> Decimal kept point
        | otherwise -> case dropWhile (== '9') (reverse kept) of
            [] -> Decimal "1" (point + 1)
            digit : before -> Decimal (reverseOnto [intToDigit (digitToInt digit + 1)] before) point

-- | Exactly so many digits, padded with zeros.
padded :: Int -> String -> String -> String
padded count digits rest
  | count <= 0 = rest
  | otherwise = case digits of
      [] -> '0' : padded (count - 1) [] rest
      digit : later -> digit : padded (count - 1) later rest

-- | The point and what follows it: so many digits, or else all and at least one.
fractionPart :: Bool -> Maybe Int -> String -> String -> String
fractionPart _ Nothing digits rest = '.' : if null digits then '0' : rest else digits ++ rest
fractionPart keepPoint (Just places) digits rest
  | places <= 0 && not keepPoint = rest
  | otherwise = '.' : padded places digits rest

fixed, general :: Bool -> Maybe Int -> Decimal -> String -> String
fixed keepPoint places number@(Decimal _ unrounded) rest
  | point <= 0 = '0' : fractionPart keepPoint places (padded (negate point) "" digits) rest
  | otherwise = padded point digits (fractionPart keepPoint places (drop point digits) rest)
  where
    !(Decimal digits point) = maybe number (\n -> roundTo (unrounded + max 0 n) number) places
general keepPoint places number@(Decimal _ point)
  | between 0 7 point = fixed keepPoint places number
  | otherwise = scientific places number

scientific :: Maybe Int -> Decimal -> String -> String
scientific places number rest = case maybe number (\n -> roundTo (1 + max 0 n) number) places of
  Decimal digits point -> padded 1 digits (fractionPart False places (drop 1 digits) ('e' : primShowInt (point - 1) rest))

signed :: RealFloat a => (Decimal -> String -> String) -> a -> String -> String
signed layout a rest
  | isNaN a = "NaN" ++ rest
  | a < 0 || isNegativeZero a = '-' : unsigned
  | otherwise = unsigned
  where
    unsigned = if isInfinite a then "Infinity" ++ rest else layout (decimal (abs a)) rest

showEFloat, showFFloat, showGFloat, showFFloatAlt, showGFloatAlt :: RealFloat a => Maybe Int -> a -> String -> String
showEFloat places = signed (scientific places)
showFFloat places = signed (fixed False places)
showGFloat places = signed (general False places)
showFFloatAlt places = signed (fixed True places)
showGFloatAlt places = signed (general True places)
