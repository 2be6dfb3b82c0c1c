-- | Unsigned integers of fixed sizes.
module Data.Word (Word, Word8, Word16, Word32, Word64, byteSwap16, byteSwap32, byteSwap64) where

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
