import Data.Fixed (divMod', mod')
import Data.Ratio

bernoulli :: Int -> Rational
bernoulli n = head (iterate step [1 % k | k <- [1 .. toInteger n + 1]] !! n)
  where step row = zipWith3 (\k a b -> k * (a - b)) [1 ..] row (drop 1 row)

main :: IO ()
main = do
  print (map bernoulli [0, 1, 2, 4, 12, 30])
  print (3 % (-6) :: Rational, Just (1 % 2 :: Ratio Int), numerator (6 % 4), denominator (6 % 4), recip (-2 % 3), 0 % 5)
  print [(truncate x, round x, ceiling x, floor x) | x <- [-5 % 2, -3 % 2, -1 % 3, 1 % 2, 3 % 2, 7 % 4]]
  print (properFraction (-7 % 2), signum (-1 % 2), abs (-1 % 2), (2 % 3) ^ 5, (2 % 3) ^^ (-2), 1.25 :: Rational)
  print (toRational (0.1 :: Double), toRational (0.1 :: Float), toRational (-1e20 :: Double), toRational (0 :: Double))
  print (fromRational (1 % 3) :: Double, fromRational (10 ^ 400 % (3 * 10 ^ 399)) :: Float, realToFrac (0.75 :: Float) :: Rational)
  print [approxRational (pi :: Double) (10 ^^ negate k) | k <- [0 .. 7]]
  print (approxRational (-0.333 :: Double) 0.01, approxRational (0.001 :: Double) 0.01)
  print ([1 % 2, 1 .. 2], [1 % 3 .. 2], succ (1 % 2), fromEnum (7 % 2), compare (1 % 3) (2 % 7), maximum [1 % 2, 2 % 3])
  print (read "3 % 4" :: Rational, read "[(-6) % 8]" :: [Ratio Int], realToFrac (3 :: Int) :: Rational)
  print (mod' 5.5 2 :: Double, mod' (-0.25) 1 :: Float, divMod' (7 % 2) (2 % 3) :: (Int, Rational))
