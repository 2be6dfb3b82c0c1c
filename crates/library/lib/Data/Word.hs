-- | Unsigned integers of fixed sizes.
module Data.Word
  ( Word, Word8, Word16, Word32, Word64
  , byteSwap16, byteSwap32, byteSwap64, bitReverse8, bitReverse16, bitReverse32, bitReverse64
  ) where

import Data.Bits
import Kikori.Builtin

byteSwap16 :: Word16 -> Word16
byteSwap16 a = a `shiftL` 8 .|. a `shiftR` 8

byteSwap32 :: Word32 -> Word32
byteSwap32 a = swapHalves byteSwap16 a

byteSwap64 :: Word64 -> Word64
byteSwap64 a = swapHalves byteSwap32 a

swapHalves :: (Integral half, Integral a, FiniteBits a) => (half -> half) -> a -> a
swapHalves swap a = swapped a `shiftL` half .|. swapped (a `shiftR` half)
  where
    half = finiteBitSize a `quot` 2
    swapped bits = fromIntegral (swap (fromIntegral bits))
{-# INLINE swapHalves #-}

bitReverse8 :: Word8 -> Word8
bitReverse8 a = reverseEachByte a

-- EACH of 16 32 64
bitReverseEACH :: WordEACH -> WordEACH
bitReverseEACH a = byteSwapEACH (reverseEachByte a)

reverseEachByte :: (Num a, Bits a) => a -> a
reverseEachByte a = swap 4 0x0F0F0F0F0F0F0F0F (swap 2 0x3333333333333333 (swap 1 0x5555555555555555 a))
  where
    swap distance lower bits = (bits .&. lower) `shiftL` distance .|. bits `shiftR` distance .&. lower
{-# INLINE reverseEachByte #-}
