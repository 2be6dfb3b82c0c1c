{-# LANGUAGE NoImplicitPrelude #-}

-- | The Prelude's list functions that need no rules of their own.
module Kikori.Internal.List where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Fusion
import Kikori.Internal.Num
import Kikori.Internal.Order

infixl 9 !!

-- The partial functions are inlined, so that a failure has the place of the call.

head :: [a] -> a
head [] = error "Prelude.head: empty list"
head (x : _) = x
{-# INLINE head #-}

tail :: [a] -> [a]
tail [] = error "Prelude.tail: empty list"
tail (_ : xs) = xs
{-# INLINE tail #-}

last :: [a] -> a
last [] = error "Prelude.last: empty list"
last (x : xs) = lastOf x xs
{-# INLINE last #-}

lastOf :: a -> [a] -> a
lastOf x [] = x
lastOf _ (y : ys) = lastOf y ys

init :: [a] -> [a]
init [] = error "Prelude.init: empty list"
init (x : xs) = initOf x xs
{-# INLINE init #-}

initOf :: a -> [a] -> [a]
initOf _ [] = []
initOf x (y : ys) = x : initOf y ys

(!!) :: [a] -> Int -> a
xs !! n
  | n < 0 = error "Prelude.!!: negative index"
  | otherwise = case drop n xs of
      [] -> error "Prelude.!!: index too large"
      x : _ -> x
{-# INLINE (!!) #-}

cycle :: [a] -> [a]
cycle [] = error "Prelude.cycle: empty list"
cycle xs = let loop = xs ++ loop in loop

null :: [a] -> Bool
null [] = True
null _ = False

length :: [a] -> Int
length xs = foldl' (\n _ -> n + 1) 0 xs
{-# INLINE length #-}

reverse :: [a] -> [a]
reverse xs = reverseOnto [] xs

reverseOnto :: [a] -> [a] -> [a]
reverseOnto done [] = done
reverseOnto done (x : xs) = reverseOnto (x : done) xs

foldl1, foldl1', foldr1 :: (a -> a -> a) -> [a] -> a
foldl1 _ [] = error "Prelude.foldl1: empty list"
foldl1 step (x : xs) = foldl step x xs
foldl1' _ [] = error "Prelude.foldl1': empty list"
foldl1' step (x : xs) = foldl' step x xs
foldr1 _ [] = error "Prelude.foldr1: empty list"
foldr1 step (first : others) = go first others
  where
    go x [] = x
    go x (y : ys) = step x (go y ys)
{-# INLINE foldl1 #-}
{-# INLINE foldl1' #-}
{-# INLINE foldr1 #-}

maximum, minimum :: Ord a => [a] -> a
maximum [] = error "Prelude.maximum: empty list"
maximum (x : xs) = foldl' max x xs
minimum [] = error "Prelude.minimum: empty list"
minimum (x : xs) = foldl' min x xs
{-# INLINE maximum #-}
{-# INLINE minimum #-}

elem :: Eq a => a -> [a] -> Bool
elem wanted xs = foldr (\x rest -> wanted == x || rest) False xs
{-# INLINE elem #-}

lookup :: Eq a => a -> [(a, b)] -> Maybe b
lookup wanted pairs = foldr (\(key, value) rest -> if wanted == key then Just value else rest) Nothing pairs
{-# INLINE lookup #-}

scanl, scanl' :: (b -> a -> b) -> b -> [a] -> [b]
scanl step total list = total : case list of
  [] -> []
  x : xs -> scanl step (step total x) xs
scanl' step !total list = total : case list of
  [] -> []
  x : xs -> scanl' step (step total x) xs

scanr :: (a -> b -> b) -> b -> [a] -> [b]
scanr _ end [] = [end]
scanr step end (x : xs) = let later = scanr step end xs in step x (head later) : later

scanl1, scanr1 :: (a -> a -> a) -> [a] -> [a]
scanl1 _ [] = []
scanl1 step (x : xs) = scanl step x xs
scanr1 _ [] = []
scanr1 _ [x] = [x]
scanr1 step (x : xs) = let later = scanr1 step xs in step x (head later) : later

drop :: Int -> [a] -> [a]
drop n list
  | n <= 0 = list
  | otherwise = case list of
      [] -> []
      _ : xs -> drop (n - 1) xs

dropWhile :: (a -> Bool) -> [a] -> [a]
dropWhile skip = go
  where
    go (x : xs) | skip x = go xs
    go rest = rest
{-# INLINE dropWhile #-}

splitAt :: Int -> [a] -> ([a], [a])
splitAt n list
  | n <= 0 = ([], list)
  | otherwise = case list of
      [] -> ([], [])
      x : xs -> let (front, back) = splitAt (n - 1) xs in (x : front, back)

span, break :: (a -> Bool) -> [a] -> ([a], [a])
span keep (x : xs) | keep x = let (front, back) = span keep xs in (x : front, back)
span _ rest = ([], rest)
break stop = span (\x -> not (stop x))
{-# INLINE break #-}

zip3 :: [a] -> [b] -> [c] -> [(a, b, c)]
zip3 xs ys zs = zipWith3 (,,) xs ys zs
{-# INLINE zip3 #-}

unzip :: [(a, b)] -> ([a], [b])
unzip = foldr (\(a, b) ~(as, bs) -> (a : as, b : bs)) ([], [])

unzip3 :: [(a, b, c)] -> ([a], [b], [c])
unzip3 = foldr (\(a, b, c) ~(as, bs, cs) -> (a : as, b : bs, c : cs)) ([], [], [])
