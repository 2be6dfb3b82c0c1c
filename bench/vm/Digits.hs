-- Arithmetic: big integers, for which GHC has GMP.
import Data.Ratio

digitsOfE :: [Integer]
digitsOfE = go 1 0 1 1
  where
    -- What is left of the series is between r / t and (r + 2 q) / t.
    go q r t k
      | k > 2 && low == (r + 2 * q) `div` t = low : go (10 * q) (10 * (r - low * t)) t k
      | otherwise = go q ((r + q) * k) (t * k) (k + 1)
      where
        low = r `div` t

main :: IO ()
main = do
  putStrLn (concatMap show (take 20 (drop 8000 digitsOfE)))
  print (length (show (product [1 .. 20000 :: Integer])))
  print (numerator (sum [1 % k | k <- [1 .. 2000 :: Integer]]) `mod` 1000003)
