-- Lists: two lazy streams that feed themselves.
primes :: [Int]
primes = 2 : filter isPrime [3, 5 ..]
  where
    isPrime n = all (\p -> n `mod` p /= 0) (takeWhile (\p -> p * p <= n) primes)

hamming :: [Integer]
hamming = 1 : map (* 2) hamming `merge` map (* 3) hamming `merge` map (* 5) hamming
  where
    merge xs@(x : xt) ys@(y : yt)
      | x < y = x : merge xt ys
      | x > y = y : merge xs yt
      | otherwise = x : merge xt yt

main :: IO ()
main = print (primes !! 60000, hamming !! 300000)
