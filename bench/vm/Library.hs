-- Lists: nearly all the work is in Data.List, which runghc has compiled with -O2.
import Data.List (foldl', group, nub, sort, sortOn, transpose)

randoms :: Int -> [Int]
randoms = map (`div` 65536) . iterate (\x -> (x * 1103515245 + 12345) `mod` 2147483648)

main :: IO ()
main = do
  let numbers = take 300000 (randoms 1)
  print (take 3 (sortOn (negate . length) (group (sort numbers))))
  print (length (nub (take 4000 numbers)))
  print (foldl' (+) 0 (map maximum (transpose [take 500 (randoms seed) | seed <- [1 .. 500]])))
