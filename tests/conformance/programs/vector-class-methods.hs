-- Each line runs class methods inside a loop over a vector, where they become a kernel.
import Data.Bits
import Data.Char
import Data.Complex
import Data.Int
import qualified Data.Vector.Unboxed as V
import Data.Word

wholes :: V.Vector Int32
wholes = V.fromList [minBound, -1000, -7, -1, 0, 1, 6, 255, maxBound]
{-# NOINLINE wholes #-}

floats :: V.Vector Float
floats = V.fromList [-1e10, -2.5, -0, 0, 1e-42, 0.5, 1.5, 3e4]
{-# NOINLINE floats #-}

main :: IO ()
main = do
  print (V.map (\a -> (a `div` 7, a `mod` (-7), a `quot` 3, a `rem` 4, abs a, signum a)) wholes)
  print (V.map (\a -> (even a, a ^ (5 :: Int), fromEnum (compare a 1), max a 3, uncurry (+) (a `divMod` 10))) wholes)
  print (V.map (\a -> (popCount a, countLeadingZeros a, countTrailingZeros a, rotateL a 5, testBit a 2)) wholes)
  print (V.imap (\i a -> (shiftL a (5 * i), shiftR a (5 * i), rotateR (fromIntegral a :: Word8) i)) wholes)
  print (V.map (\a -> (fromIntegral a :: Float, fromIntegral a :: Word16, realToFrac a :: Double, chr (fromIntegral (a .&. 63) + 48))) wholes)
  print (V.map (\x -> (truncate x :: Int, round x :: Int64, ceiling x :: Int, floor x :: Int, snd (properFraction x :: (Int, Float)))) floats)
  print (V.map (\x -> (signum x, min x 0, max x 0, isNegativeZero x, isDenormalized x, isInfinite (1 / x))) floats)
  print (V.map (\x -> (exponent x, significand x, scaleFloat (-3) x, realToFrac x + 0 :: Double, x ^^ (-2 :: Int), isNaN (x / x))) floats)
  print (V.map (\x -> let z = (x :+ 2) * (1 :+ x) / (3 :+ 4) in (realPart z, magnitude z, round (100 * phase z) :: Int)) floats)
