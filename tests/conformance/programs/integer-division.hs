import Data.Int
import Data.Word

table :: (Integral a, Show a) => [a] -> IO ()
table xs = print [(quot a b, rem a b, div a b, mod a b, quotRem a b == (quot a b, rem a b), divMod a b) | a <- xs, b <- xs, b /= 0]

newtype Turns = Turns Integer deriving (Eq, Ord, Show)

instance Num Turns where
  Turns a + Turns b = Turns (a + b)
  Turns a * Turns b = Turns (a * b)
  negate (Turns a) = Turns (negate a)
  abs (Turns a) = Turns (abs a)
  signum (Turns a) = Turns (signum a)
  fromInteger = Turns
instance Enum Turns where { toEnum = fromIntegral; fromEnum = fromIntegral }
instance Real Turns where toRational (Turns a) = toRational a
instance Integral Turns where
  quotRem (Turns a) (Turns b) = (Turns (quot a b), Turns (rem a b))
  toInteger (Turns a) = a

main :: IO ()
main = do
  table [minBound, -7, 0, 2, maxBound :: Int8]
  table [0, 7, maxBound :: Word64]
  table [minBound, -3, maxBound :: Int]
  table [-(2 ^ 63), -1, 2 ^ 64 :: Integer]
  table [-7, 2 :: Turns]
  print (minBound `rem` (-1 :: Int), minBound `mod` (-1 :: Int16), 0 `div` (maxBound :: Word8))
  print (gcd 0 0, gcd (-12) (18 :: Int), lcm (-4) (6 :: Int8), lcm 0 5, gcd 12 (Turns 8), 3 ^ (40 :: Int) :: Int, 2 ^ Turns 5)
  print (round (2.5 :: Double) :: Turns, floor (-0.1 :: Float) :: Turns, realToFrac (Turns 3) :: Double, [Turns 1, 3 .. 6])
  print (map signum [-5, 0, 5 :: Int16], map signum [0, 5 :: Word], map even [-3, 0 :: Int32], subtract 1 (0 :: Word32))
