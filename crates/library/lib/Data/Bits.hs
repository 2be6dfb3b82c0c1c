-- | Integers as sequences of bits, in two's complement.
module Data.Bits
  ( Bits (..), FiniteBits (..), (.^.), (.<<.), (.>>.), (!<<.), (!>>.), oneBits, toIntegralSized
  , bitDefault, testBitDefault, popCountDefault
  ) where

import Kikori.Builtin
import Kikori.Internal.Primitive

infixl 8 `shift`, `shiftL`, `shiftR`, `unsafeShiftL`, `unsafeShiftR`, `rotate`, `rotateL`, `rotateR`
infixl 8 .<<., .>>., !<<., !>>.
infixl 7 .&.
infixl 6 `xor`, .^.
infixl 5 .|.

class Eq a => Bits a where
  (.&.), (.|.), xor :: a -> a -> a
  complement :: a -> a
  shift, shiftL, shiftR, unsafeShiftL, unsafeShiftR, rotate, rotateL, rotateR :: a -> Int -> a
  zeroBits :: a
  bit :: Int -> a
  setBit, clearBit, complementBit :: a -> Int -> a
  testBit :: a -> Int -> Bool
  bitSizeMaybe :: a -> Maybe Int
  bitSize, popCount :: a -> Int
  isSigned :: a -> Bool
  shift a n = if n < 0 then shiftR a (negate n) else shiftL a n
  shiftL a n = shift a n
  shiftR a n = shift a (negate n)
  unsafeShiftL a n = shiftL a n
  unsafeShiftR a n = shiftR a n
  rotate a n = if n < 0 then rotateR a (negate n) else rotateL a n
  rotateL a n = rotate a n
  rotateR a n = rotate a (negate n)
  zeroBits = clearBit (bit 0) 0
  setBit a n = a .|. bit n
  clearBit a n = a .&. complement (bit n)
  complementBit a n = a `xor` bit n
  bitSize a = maybe (error "Data.Bits.bitSize: the type has no fixed size") id (bitSizeMaybe a)

class Bits a => FiniteBits a where
  finiteBitSize, countLeadingZeros, countTrailingZeros :: a -> Int
  countLeadingZeros a = length (takeWhile (not . testBit a) (reverse [0 .. finiteBitSize a - 1]))
  countTrailingZeros a = length (takeWhile (not . testBit a) [0 .. finiteBitSize a - 1])

-- A count is limited to the width before it takes the type of what is shifted, or it would wrap.

-- EACH of Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64
instance Bits EACH where
  (.&.) = primAnd
  (.|.) = primOr
  xor = primXor
  complement = primNot
  shiftL a n = unlessNegative n (unsafeShiftL a (min n (finiteBitSize a)))
  shiftR a n = unlessNegative n (unsafeShiftR a (min n (finiteBitSize a)))
  unsafeShiftL a n = primShl a (primConvert n)
  unsafeShiftR a n = primShr a (primConvert n)
  rotate a n = rotateMachine a n
  zeroBits = 0
  bit n = bitDefault n
  testBit a n = testBitDefault a n
  bitSizeMaybe a = Just (finiteBitSize a)
  popCount a = primConvert (primPopCount a)
  isSigned _ = (minBound :: EACH) < 0
  {-# INLINE shiftL #-}
  {-# INLINE shiftR #-}
instance FiniteBits EACH where
  finiteBitSize _ = primConvert (primLeadingZeros (0 :: EACH))
  countLeadingZeros a = primConvert (primLeadingZeros a)
  countTrailingZeros a = popCount (complement a .&. (a - 1))
  {-# INLINE finiteBitSize #-}

unlessNegative :: Int -> a -> a
unlessNegative count result = if count < 0 then error "arithmetic overflow" else result
{-# INLINE unlessNegative #-}

rotateMachine :: (FiniteBits a, Num a) => a -> Int -> a
rotateMachine a n = unsafeShiftL a left .|. (if isSigned a then wrapped .&. (unsafeShiftL 1 left - 1) else wrapped)
  where
    left = n .&. (finiteBitSize a - 1)
    wrapped = unsafeShiftR a (finiteBitSize a - left)
{-# INLINE rotateMachine #-}

instance Bits Integer where
  (.&.) = integerAnd
  (.|.) = integerOr
  xor = integerXor
  complement a = negate a - 1
  shiftL a n = unlessNegative n (integerShl a (toInteger n))
  shiftR a n = unlessNegative n (integerShr a (toInteger n))
  rotate = shift
  zeroBits = 0
  bit = bitDefault
  testBit a n = odd (shiftR a n)
  bitSizeMaybe _ = Nothing
  isSigned _ = True
  popCount a
    | a < 0 = negate (popCount (negate a))
    | width <= 64 = popCount (fromInteger a :: Word64)
    | otherwise = popCount (a `shiftR` half) + popCount (a .&. (bit half - 1))
    where
      width = integerBitLength a
      half = width `quot` 2

instance Bits Bool where
  (.&.) = (&&)
  (.|.) = (||)
  xor = (/=)
  complement = not
  shift a n = a && n == 0
  rotate a _ = a
  bit n = n == 0
  testBit a n = a && n == 0
  bitSizeMaybe _ = Just 1
  popCount = fromEnum
  isSigned _ = False

instance FiniteBits Bool where
  finiteBitSize _ = 1

(.^.) :: Bits a => a -> a -> a
(.^.) = xor

(.<<.), (.>>.), (!<<.), (!>>.) :: Bits a => a -> Int -> a
(.<<.) = shiftL
(.>>.) = shiftR
(!<<.) = unsafeShiftL
(!>>.) = unsafeShiftR

oneBits :: FiniteBits a => a
oneBits = complement zeroBits

toIntegralSized :: (Integral a, Integral b, Bits a, Bits b) => a -> Maybe b
toIntegralSized a = if toInteger b == toInteger a then Just b else Nothing
  where
    b = fromIntegral a

bitDefault :: (Bits a, Num a) => Int -> a
bitDefault n = 1 `shiftL` n
{-# INLINE bitDefault #-}

testBitDefault :: (Bits a, Num a) => a -> Int -> Bool
testBitDefault a n = a .&. bit n /= 0
{-# INLINE testBitDefault #-}

popCountDefault :: (Bits a, Num a) => a -> Int
popCountDefault a = length (takeWhile (/= 0) (iterate (\bits -> bits .&. (bits - 1)) a))
