{-# LANGUAGE NoImplicitPrelude #-}

-- | Floating-point numbers.
module Kikori.Internal.Float where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Enum
import Kikori.Internal.Ieee
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Primitive
import Kikori.Internal.Real

infixr 8 **

class Fractional a => Floating a where
  pi :: a
  exp, log, sqrt :: a -> a
  (**), logBase :: a -> a -> a
  sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh :: a -> a
  log1p, expm1, log1pexp, log1mexp :: a -> a
  sqrt a = a ** 0.5
  a ** b = exp (log a * b)
  logBase base a = log a / log base
  tan a = sin a / cos a
  tanh a = sinh a / cosh a
  log1p a = log (1 + a)
  expm1 a = exp a - 1
  log1pexp a = log1p (exp a)
  log1mexp a = log1p (negate (exp a))

class (RealFrac a, Floating a) => RealFloat a where
  floatRadix :: a -> Integer
  floatDigits :: a -> Int
  floatRange :: a -> (Int, Int)
  decodeFloat :: a -> (Integer, Int)
  encodeFloat :: Integer -> Int -> a
  exponent :: a -> Int
  significand :: a -> a
  scaleFloat :: Int -> a -> a
  isNaN, isInfinite, isDenormalized, isNegativeZero, isIEEE :: a -> Bool
  atan2 :: a -> a -> a
  exponent a = case decodeFloat a of (digits, power) -> if digits == 0 then 0 else power + floatDigits a
  significand a = encodeFloat (fst (decodeFloat a)) (negate (floatDigits a))
  scaleFloat n a
    | a == 0 || isNaN a || isInfinite a = a
    | otherwise = case decodeFloat a of (digits, power) -> encodeFloat digits (power + n)
  -- By way of atan, as GHC rounds it, and not by C's atan2.
  atan2 y x
    | x > 0 = slope
    | x < 0 && y /= 0 = if y > 0 then slope + pi else slope - pi
    | isNaN x || isNaN y = x + y
    | y /= 0 = if y > 0 then pi / 2 else negate (pi / 2)
    | x < 0 || isNegativeZero x = if isNegativeZero y then negate pi else pi
    | otherwise = y
    where
      slope = atan (y / x)

  -- | Hidden: the shortest digits as the machine prints them, where those are GHC's too.
  machineDigits :: a -> Maybe String
  machineDigits _ = Nothing

-- EACH of Float Double
instance Real EACH where
  toRational a = case decodeFloat a of (digits, power) -> asQuotient reduce digits power
  toFractional a = fromEACH a (toRational a)
  {-# INLINE toFractional #-}

-- EACH of Float Double
instance Fractional EACH where
  (/) = primDiv
  fromRational (n :% d) = integerRatioToFloat n d
  fromFloat a _ = primConvert a
  fromDouble a _ = primConvert a
  fromWhole = integerToScalar

-- EACH of Float Double
instance RealFrac EACH where
  properFraction a = (truncateEACH a, a - primTrunc a)
  truncate a = truncateEACH a
  round a = truncateEACH (primRound a)
  ceiling a = truncateEACH (primCeil a)
  floor a = truncateEACH (primFloor a)

-- EACH of Float Double
instance Enum EACH where
  succ a = a + 1
  pred a = a - 1
  toEnum = primConvert
  fromEnum = primConvert
  enumFrom a = fractionsFrom a
  enumFromThen a b = fractionsFromThen a b
  enumFromTo a b = fractionsFromTo a b
  enumFromThenTo a b c = fractionsFromThenTo a b c
  {-# INLINE enumFrom #-}
  {-# INLINE enumFromTo #-}
  {-# INLINE enumFromThenTo #-}

-- EACH of Float Double
instance Floating EACH where
  pi = 3.14159265358979323846
  exp = primExp
  log = primLog
  sqrt = primSqrt
  (**) = primPow
  sin = primSin
  cos = primCos
  tan = primTan
  asin = primAsin
  acos = primAcos
  atan = primAtan
  sinh = primSinh
  cosh = primCosh
  tanh = primTanh
  asinh = primAsinh
  acosh = primAcosh
  atanh = primAtanh
  log1p = primLog1p
  expm1 = primExpm1
  log1pexp a = if a <= 18 then log1p (exp a) else if a <= 100 then a + exp (negate a) else a
  log1mexp a = if a > negate (log 2) then log (negate (expm1 a)) else log1p (negate (exp a))

-- EACH of Float Double
instance RealFloat EACH where
  floatRadix _ = 2
  floatDigits a = precision a
  floatRange a = (2 - bias a, bias a + 1)
  decodeFloat a = decode a
  encodeFloat = asQuotient integerRatioToFloat
  exponent a = binaryExponent a
  significand a = if a == 0 then 0 else scale (negate (binaryExponent a)) a
  scaleFloat n a = scale n a
  isNaN a = a /= a
  isInfinite a = abs a == 1 / 0
  isDenormalized a = exponentField a == 0 && a /= 0
  isNegativeZero a = a == 0 && signBit a
  isIEEE _ = True
  -- Above this limit a short decimal can lie exactly between two floats, and GHC avoids it.
  machineDigits a = if a < powerOfTwo (precision a) then Just (primFloatDigits a) else Nothing
