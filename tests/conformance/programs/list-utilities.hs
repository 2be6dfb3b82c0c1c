import Data.Function (on)
import Data.List
import Data.Ord
import GHC.Exts (groupWith, sortWith, the)

main :: IO ()
main = do
  let noise = take 3000 (iterate (\s -> (s * 1103 + 12345) `mod` 4093) 7) :: [Int]
      ordered xs = and (zipWith (<=) xs (drop 1 xs))
      tagged = zip (map (`mod` 10) noise) [0 :: Int ..]
  print (ordered (sort noise), sortOn fst tagged == sort tagged, sortBy (comparing fst) (reverse tagged) == sortOn (fmap Down) tagged, sort "")
  print (permutations [1 .. 4], length (permutations "abcdef"), subsequences "abcd")
  print (uncons "ab", unsnoc "abc", unsnoc "", singleton 'x', "abc" !? 2, "abc" !? 3, "abc" !? (-1), elemIndices 'a' "banana")
  print (zip4 "ab" "cd" "ef" "gh", zipWith5 (\a b c d e -> [a, b, c, d, e]) "a" "b" "c" "d" "ef", unzip4 [(1, 'a', True, ())])
  print (nubBy (<) [3, 1, 4, 1, 5], deleteBy (<) 3 [1, 5, 7], unionBy ((==) `on` abs) [1, -2] [2, 3, -3], intersectBy (>) [1, 5] [2], insertBy (comparing abs) (-2) [1, 2, 3])
  print (foldl1 (-) [9, 2, 1], foldr1 (-) [9, 2, 1], foldl1' max "abc", scanr1 (+) [1, 2, 3], scanl' (*) 1 [2, 3], take 3 (iterate' (* 2) 1))
  print (genericLength "abc" :: Double, genericDrop (10 ^ 30) "abc", genericSplitAt 1 "abc", genericIndex "abc" 2, genericReplicate 2 'x')
  print (splitAt (-1) "ab", splitAt 5 "ab", take (-1) "ab", drop (-1) "ab", replicate (-1) 'a', isSuffixOf "abc" "bc", isSuffixOf "" "")
  print (maximumBy (comparing snd) [(1, 2), (3, 2)], minimumBy (comparing snd) [(1, 2), (3, 2)], mapAccumR (\s x -> (s + x, s)) 0 [1, 2, 3])
  print (sortWith negate [1, 3, 2], groupWith even [1 .. 6], the "aaa", transpose ["", "ab", "", "c"], intercalate "" [], lines "\n\n", until (> 99) (* 2) 1)
