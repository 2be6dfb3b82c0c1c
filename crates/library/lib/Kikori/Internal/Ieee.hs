{-# LANGUAGE NoImplicitPrelude #-}

-- | The fields of IEEE 754 numbers. What gives no Integer here can run in a kernel.
module Kikori.Internal.Ieee where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Primitive

class (Ord a, Num a) => Ieee a where
  -- | The bits of the significand, with the implicit one. The argument is ignored.
  precision :: a -> Int
  -- | The exponent of the largest finite number. The argument is ignored.
  bias :: a -> Int
  signBit :: a -> Bool
  exponentField, fractionField :: a -> Int
  -- | For exponents of normal numbers only.
  powerOfTwo :: Int -> a

instance Ieee Float where
  precision _ = 24
  bias _ = 127
  signBit a = (primBitcast a :: Int32) < 0
  exponentField a = primConvert (primAnd (primShr (castFloatToWord32 a) 23) 0xFF)
  fractionField a = primConvert (primAnd (castFloatToWord32 a) 0x7FFFFF)
  powerOfTwo n = castWord32ToFloat (primShl (primConvert n + 127) 23)

instance Ieee Double where
  precision _ = 53
  bias _ = 1023
  signBit a = (primBitcast a :: Int64) < 0
  exponentField a = primConvert (primAnd (primShr (castDoubleToWord64 a) 52) 0x7FF)
  fractionField a = primConvert (primAnd (castDoubleToWord64 a) 0xFFFFFFFFFFFFF)
  powerOfTwo n = castWord64ToDouble (primShl (primConvert n + 1023) 52)

castFloatToWord32 :: Float -> Word32
castFloatToWord32 = primBitcast

castWord32ToFloat :: Word32 -> Float
castWord32ToFloat = primBitcast

castDoubleToWord64 :: Double -> Word64
castDoubleToWord64 = primBitcast

castWord64ToDouble :: Word64 -> Double
castWord64ToDouble = primBitcast

-- | The power of two that brings the number's magnitude into [1/2, 1); 0 for zero.
binaryExponent :: Ieee a => a -> Int
binaryExponent a
  | a == 0 = 0
  | exponentField a == 0 = exponentField (normalised a) - precision a - bias a + 1
  | otherwise = exponentField a - bias a + 1
{-# INLINE binaryExponent #-}

-- | Scales a denormal number up to a normal one.
normalised :: Ieee a => a -> a
normalised a = a * powerOfTwo (precision a)
{-# INLINE normalised #-}

-- | Multiplies by a power of two, and rounds once.
--
-- Three factors reach from the least number to the greatest. The first two stop short of the
-- denormal range by the precision, so that they round only what the third takes to zero.
scale :: Ieee a => Int -> a -> a
scale n a = a * powerOfTwo first * powerOfTwo second * powerOfTwo third
  where
    lowest = 1 - bias a
    stride k = if k > bias a then bias a else if k < lowest then lowest + precision a else 0
    first = stride n
    second = stride (n - first)
    third = max lowest (min (bias a) (n - first - second))
{-# INLINE scale #-}

-- | A significand of full precision, and an exponent. Infinities and NaNs are read as numbers.
decode :: Ieee a => a -> (Integer, Int)
decode a
  | a == 0 = (0, 0)
  | otherwise = (integerFromScalar (if signBit a then negate digits else digits), binaryExponent a - precision a)
  where
    digits = primShl 1 (precision a - 1) + fractionField (if exponentField a == 0 then normalised a else a)
{-# INLINE decode #-}

-- | Passes @digits * 2 ^ power@ on as a numerator and a denominator. A power far outside the range
-- of floats is first brought nearer.
asQuotient :: (Integer -> Integer -> r) -> Integer -> Int -> r
asQuotient use digits power
  | power >= 0 = use (integerShl digits (integerFromScalar (min power 2000))) 1
  | otherwise = use digits (integerShl 1 (integerFromScalar (negate (max power (-2000 - integerBitLength digits)))))
