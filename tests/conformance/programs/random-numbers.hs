import Data.Bits
import Data.Int
import Data.List
import Data.Word
import Numeric (showHex)

splitMix :: Word64 -> [Word64]
splitMix = map finish . tail . iterate (+ 0x9E3779B97F4A7C15)
  where
    finish = mix 31 1 . mix 27 0x94D049BB133111EB . mix 30 0xBF58476D1CE4E5B9
    mix n k z = (z `xor` z `shiftR` n) * k

uniform :: Word64 -> Double
uniform w = fromIntegral (w `shiftR` 11) / 2 ^ 53

main :: IO ()
main = do
  let ws = splitMix 2024
      xs = map uniform (take 20000 ws)
      mean = sum xs / 20000
  putStrLn (unwords [showHex w "" | w <- take 3 ws])
  print (take 3 xs, mean, sum [(x - mean) ^ 2 | x <- xs] / 19999)
  print (map length (group (sort [floor (x * 8) :: Int8 | x <- xs])))
  print [(fromIntegral w :: Int16, fromIntegral w :: Int, fromIntegral w :: Float, toInteger w) | w <- take 3 ws]
  print (map snd (sort (zip ws ['a' .. 'z'])))
  print (all (\x -> read (show x) == x) [encodeFloat (toInteger w) (fromIntegral (w `mod` 2000) - 1100) :: Double | w <- take 300 ws])
