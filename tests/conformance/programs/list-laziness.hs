import Data.Either
import Data.List
import Data.Maybe

main :: IO ()
main = do
  let partial = 1 : 2 : 3 : undefined :: [Int]
      naturals = [0 ..] :: [Int]
  print (take 3 partial, take 0 undefined :: String, zip "abc" partial, zip "" undefined :: [(Char, ())], take 3 (map (* 2) partial))
  print (take 5 (intersperse 0 partial), take 4 (inits partial), take 4 (scanl (+) 0 partial), take 2 (init partial), fst (splitAt 3 partial))
  print (take 8 (subsequences partial), map (take 3) (take 6 (permutations partial)), take 3 (nub partial), map head (take 3 (tails partial)))
  print (take 3 (fst (partition even naturals)), take 2 (snd (unzip (zip naturals naturals))), take 2 (group (map (`div` 2) naturals)))
  print (map (take 2) (take 2 (transpose [naturals, naturals])), take 2 (head (transpose (repeat "ab"))), take 3 (dropWhileEnd odd naturals))
  print ([1, 2] `isPrefixOf` partial, [4, 5] `isInfixOf` naturals, [2, 9] `isSubsequenceOf` naturals, elem 2 partial, findIndex (> 2) partial)
  print (take 3 (head (lines ('a' : 'b' : 'c' : undefined))), take 4 (unwords ("ab" : "c" : undefined)), take 3 (unlines ("ab" : undefined)))
  print (take 2 (fst (partitionEithers (map Left partial :: [Either Int ()]))), take 2 (mapMaybe Just partial), listToMaybe partial)
  print (length (take 3 (iterate undefined 'a')), length (replicate 2 undefined), foldl (\_ x -> x) undefined [1, 2], null partial)
  print (take 3 (union naturals [1]), take 3 (delete 1 naturals), take 3 (naturals \\ [0]), take 3 (insert 1 naturals), genericTake 2 partial)
  print (any even partial, all odd partial, lookup 2 (zip partial "abc"), takeWhile (< 3) partial, take 3 (concatMap (: []) partial))
