-- | A stable merge sort that starts from the runs already in its input.
module Kikori.Internal.Sort (sort, sortBy, sortOn, insert, insertBy) where

import Kikori.Internal.Given
import Kikori.Internal.List (reverseOnto)

sort :: Ord a => [a] -> [a]
sort xs = sortWith compare xs

sortBy :: (a -> a -> Ordering) -> [a] -> [a]
sortBy order xs = sortWith order xs

-- | Computes each key once.
sortOn :: Ord b => (a -> b) -> [a] -> [a]
sortOn key xs = map snd (sortWith (\(a, _) (b, _) -> compare a b) [(k, x) | x <- xs, let !k = key x])

sortWith :: (a -> a -> Ordering) -> [a] -> [a]
sortWith order list = given (\_ -> (length (take 50 list), ())) (\n -> if n < 50 then network above list else longer above list) (\_ -> merging above list)
  where
    above a b = case order a b of { GT -> True; _ -> False }
{-# INLINE sortWith #-}

-- | Compares the same places whatever the elements are, as a kernel must.
network :: (a -> a -> Bool) -> [a] -> [a]
network above = foldr sink []
  where
    sink x [] = [x]
    sink x (y : ys) = let swap = above x y in (if swap then y else x) : sink (if swap then x else y) ys

longer :: (a -> a -> Bool) -> [a] -> [a]
longer above = merging above
{-# NOINLINE longer #-}

-- | Merging is lazy, so the first few elements cost linear time.
merging :: (a -> a -> Bool) -> [a] -> [a]
merging above list = mergeAll (runs list)
  where
    runs (a : b : rest) = if above a b then falling b [a] rest else rising b [a] rest
    runs short = [short]
    falling a earlier (b : rest) | above a b = falling b (a : earlier) rest
    falling a earlier rest = (a : earlier) : runs rest
    rising a earlier (b : rest) | not (above a b) = rising b (a : earlier) rest
    rising a earlier rest = let !run = reverseOnto [a] earlier in run : runs rest
    mergeAll [run] = run
    mergeAll several = mergeAll (mergePairs several)
    mergePairs (left : right : rest) = let !run = merge left right in run : mergePairs rest
    mergePairs short = short
    merge left@(a : as) right@(b : bs) = if above a b then b : merge left bs else a : merge as right
    merge [] right = right
    merge left _ = left
{-# INLINE merging #-}

insert :: Ord a => a -> [a] -> [a]
insert = insertBy compare

insertBy :: (a -> a -> Ordering) -> a -> [a] -> [a]
insertBy order new (x : xs) | GT <- order new x = x : insertBy order new xs
insertBy _ new rest = new : rest
