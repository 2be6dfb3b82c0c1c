import Data.Int
import Data.Word

main :: IO ()
main = do
  print ([250 ..] :: [Word8], [5, 3 ..] :: [Word8], [100, 110 ..] :: [Int8], [-100, 100 ..] :: [Int8], [100, -100 ..] :: [Int8])
  print ([minBound, 0 ..] :: [Int], [maxBound - 1 .. maxBound] :: [Word64], [maxBound, 1 .. 0] :: [Word])
  print [take 4 [a, b .. c] | a <- [0, 2 :: Int], b <- [0, 1, 3], c <- [-1, 0, 2, 7]]
  print [take 4 [a, b .. c] | a <- [0, 2 :: Integer], b <- [0, 1, 3], c <- [-1, 0, 2, 7]]
  print (take 3 [2 ^ 64 ..], take 3 [0, -(2 ^ 70) ..], [2 ^ 63 - 1 .. 2 ^ 63])
  print ([0, 0.1 .. 1] :: [Double], [0.1 .. 3] :: [Float], [3, 2.3 .. 0] :: [Double], take 3 [16777215 ..] :: [Float], [1 .. 0.4] :: [Double])
  print (take 3 ['x' ..], ['\x10FFFE' ..], ['c', 'b' ..] !! 99, [False ..], [True, False ..], [GT, EQ ..], [() ..])
  print (toEnum 255 :: Word8, fromEnum (-128 :: Int8), pred (1 :: Word), toEnum 1 :: Ordering, map fromEnum [False, True])
