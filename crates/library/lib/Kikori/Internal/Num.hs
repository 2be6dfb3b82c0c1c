{-# LANGUAGE NoImplicitPrelude #-}

-- | Addition and multiplication.
module Kikori.Internal.Num where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Order
import Kikori.Internal.Primitive

infixl 7 *
infixl 6 +, -

class Num a where
  (+), (-), (*) :: a -> a -> a
  negate, abs, signum :: a -> a
  fromInteger :: Integer -> a
  a - b = a + negate b
  negate a = 0 - a

-- EACH of Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64 Float Double
instance Num EACH where
  (+) = primAdd
  (-) = primSub
  (*) = primMul
  negate = primNeg
  abs = primAbs
  signum a = if a > 0 then 1 else if a < 0 then primNeg 1 else a
  fromInteger = integerToScalar

instance Num Integer where
  (+) = integerAdd
  (-) = integerSub
  (*) = integerMul
  negate = integerSub 0
  abs a = if a < 0 then integerSub 0 a else a
  signum a = if a > 0 then 1 else if a < 0 then integerSub 0 1 else a
  fromInteger a = a

-- This takes the Integer out of fromIntegral. It would be false of floats, which therefore reach
-- the same primitive under the name integerFromFloat.
{-# RULES
"fromInteger/toInteger" forall a. integerToScalar (integerFromScalar a) = primConvert a
  #-}

subtract :: Num a => a -> a -> a
subtract a b = b - a
{-# INLINE subtract #-}
