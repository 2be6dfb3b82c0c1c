import Data.Bits
import Data.Int
import Data.Word

survey :: (FiniteBits a, Integral a, Show a) => a -> IO ()
survey a = do
  print (a, complement a, a .&. 0x3C, a .|. 5, xor a 0x55, popCount a, countLeadingZeros a, countTrailingZeros a)
  print ([shiftL a n | n <- counts], [shiftR a n | n <- counts], [shift a n | n <- [-3, 3]])
  print ([rotateL a n | n <- counts], rotateR a 3, rotate a (-9), finiteBitSize a, isSigned a, bitSizeMaybe a)
  print (filter (testBit a) [0 .. 70], setBit a 1, clearBit a 4, complementBit a 7, bit 7 `asTypeOf` a, bit 64 `asTypeOf` a)
  where counts = [0, 1, 7, 8, 33, 64, 256]

crc32 :: String -> Word32
crc32 = complement . foldl (\crc c -> iterate step (crc `xor` fromIntegral (fromEnum c)) !! 8) oneBits
  where step crc = (crc .>>. 1) .^. (if testBit crc 0 then 0xEDB88320 else 0)

main :: IO ()
main = do
  survey (-104 :: Int8) >> survey (152 :: Word8) >> survey (0 :: Word16) >> survey (minBound :: Int16)
  survey (-123456 :: Int32) >> survey (0xDEADBEE0 :: Word32) >> survey (-2 ^ 40 - 48 :: Int) >> survey (maxBound - 15 :: Word64)
  print (crc32 "123456789", byteSwap16 0x1234, byteSwap32 0x12345678, byteSwap64 0x0123456789ABCDEF)
  print (popCount (3 ^ 200 :: Integer), popCount (-5 :: Integer), testBit (-2 :: Integer) 100, complement 5 :: Integer, bit 70 :: Integer)
  print (toIntegralSized (300 :: Int) :: Maybe Word8, toIntegralSized (-3 :: Int) :: Maybe Int8, True `xor` True, popCount True)
