{-# LANGUAGE NoImplicitPrelude #-}

-- | The list functions that fuse.
--
-- A producer is written with 'build' and a consumer with 'foldr' or a left fold; where the two
-- meet, the list between them is never made. The phases are:
--
-- * initial and 2: 'map' and 'filter' become 'build' and 'foldr', and producers meet consumers;
-- * 1: 'build' is inlined, and what did not fuse is recognised and turned back;
-- * 0: the folds that remain are inlined, as loops.
module Kikori.Internal.Fusion where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Num
import Kikori.Internal.Order

infixr 5 ++

-- | The list that a function makes from a cons and a nil.
build :: (forall r. (a -> r -> r) -> r -> r) -> [a]
build make = make (:) []
{-# INLINE [1] build #-}

-- | Like 'build', in front of another list.
augment :: (forall r. (a -> r -> r) -> r -> r) -> [a] -> [a]
augment make rest = make (:) rest
{-# INLINE [1] augment #-}

foldr :: (a -> b -> b) -> b -> [a] -> b
foldr step end = go
  where
    go [] = end
    go (x : xs) = step x (go xs)
{-# INLINE [0] foldr #-}

{-# RULES
"foldr/build" forall step end (make :: forall r. (a -> r -> r) -> r -> r).
  foldr step end (build make) = make step end
"foldr/augment" forall step end rest (make :: forall r. (a -> r -> r) -> r -> r).
  foldr step end (augment make rest) = make step (foldr step end rest)
"foldr/nil" forall step end. foldr step end [] = end
"foldr/single" forall step end x. foldr step end [x] = step x end
  #-}

foldl, foldl' :: (b -> a -> b) -> b -> [a] -> b
foldl step = go
  where
    go total [] = total
    go total (x : xs) = go (step total x) xs
foldl' step = go
  where
    go !total [] = total
    go !total (x : xs) = go (step total x) xs
{-# INLINE [0] foldl #-}
{-# INLINE [0] foldl' #-}

{-# RULES
"foldl/build" forall step start (make :: forall r. (a -> r -> r) -> r -> r).
  foldl step start (build make) = make (\x next total -> next (step total x)) id start
"foldl'/build" forall step start (make :: forall r. (a -> r -> r) -> r -> r).
  foldl' step start (build make) = make (\x next total -> next $! step total x) id $! start
"foldl'/augment" forall step start rest (make :: forall r. (a -> r -> r) -> r -> r).
  foldl' step start (augment make rest) = foldl' step (foldl' step start (build make)) rest
  #-}

map :: (a -> b) -> [a] -> [b]
map _ [] = []
map f (x : xs) = f x : map f xs
{-# NOINLINE map #-}

{-# RULES
"map" [~1] forall f xs. map f xs = build (\cons nil -> foldr (\x rest -> cons (f x) rest) nil xs)
"map/back" [1] forall f. foldr (\x rest -> f x : rest) [] = map f
  #-}

filter :: (a -> Bool) -> [a] -> [a]
filter _ [] = []
filter keep (x : xs) = if keep x then x : filter keep xs else filter keep xs
{-# NOINLINE filter #-}

{-# RULES
"filter" [~1] forall keep xs.
  filter keep xs = build (\cons nil -> foldr (\x rest -> if keep x then cons x rest else rest) nil xs)
"filter/back" [1] forall keep. foldr (\x rest -> if keep x then x : rest else rest) [] = filter keep
  #-}

(++) :: [a] -> [a] -> [a]
[] ++ ys = ys
(x : xs) ++ ys = x : (xs ++ ys)
{-# NOINLINE (++) #-}

-- Most appends join strings and have nothing to fuse with, so these wait for a neighbour.
{-# RULES
"build/++" [~1] forall ys (make :: forall r. (a -> r -> r) -> r -> r). build make ++ ys = augment make ys
"foldr/++" [~1] forall step end xs ys. foldr step end (xs ++ ys) = foldr step (foldr step end ys) xs
"foldl'/++" [~1] forall step start xs ys. foldl' step start (xs ++ ys) = foldl' step (foldl' step start xs) ys
"++/back" [1] forall xs ys. foldr (:) ys xs = xs ++ ys
"++/nil" forall xs. xs ++ [] = xs
  #-}

concatMap :: (a -> [b]) -> [a] -> [b]
concatMap f xs = build (\cons nil -> foldr (\x rest -> foldr cons rest (f x)) nil xs)
{-# INLINE concatMap #-}

takeWhile :: (a -> Bool) -> [a] -> [a]
takeWhile keep xs = build (\cons nil -> foldr (\x rest -> if keep x then cons x rest else nil) nil xs)
{-# INLINE takeWhile #-}

take :: Int -> [a] -> [a]
take count list = build $ \cons nil ->
  let go !_ [] = nil
      go n (x : xs) = cons x (if n == 1 then nil else go (n - 1) xs)
   in if count > 0 then go count list else nil
{-# INLINE [2] take #-}

zipWith :: (a -> b -> c) -> [a] -> [b] -> [c]
zipWith f lefts rights = build $ \cons nil ->
  let go (x : xs) (y : ys) = cons (f x y) (go xs ys)
      go _ _ = nil
   in go lefts rights
{-# INLINE [2] zipWith #-}

{-# RULES
"take/build" forall count (make :: forall r. (a -> r -> r) -> r -> r).
  take count (build make) = build (\cons nil ->
    if count > 0
      then make (\x next n -> n `seq` cons x (if n == 1 then nil else next (n - 1))) (\n -> n `seq` nil) count
      else nil)
"zipWith/build" forall f rights (make :: forall r. (a -> r -> r) -> r -> r).
  zipWith f (build make) rights = build (\cons nil ->
    make (\x next rest -> case rest of { [] -> nil; y : ys -> cons (f x y) (next ys) }) (const nil) rights)
  #-}

zip :: [a] -> [b] -> [(a, b)]
zip xs ys = zipWith (,) xs ys
{-# INLINE zip #-}

zipWith3 :: (a -> b -> c -> d) -> [a] -> [b] -> [c] -> [d]
zipWith3 f firsts seconds thirds = build $ \cons nil ->
  let go (x : xs) (y : ys) (z : zs) = cons (f x y z) (go xs ys zs)
      go _ _ _ = nil
   in go firsts seconds thirds
{-# INLINE zipWith3 #-}

replicate :: Int -> a -> [a]
replicate count x = build $ \cons nil ->
  let go n = if n <= 0 then nil else cons x (go (n - 1)) in go count
{-# INLINE replicate #-}

repeat :: a -> [a]
repeat x = build (\cons _ -> let xs = cons x xs in xs)
{-# INLINE repeat #-}

iterate, iterate' :: (a -> a) -> a -> [a]
iterate f start = build (\cons _ -> let go x = cons x (go (f x)) in go start)
iterate' f start = build (\cons _ -> let go x = let !next = f x in cons x (go next) in go start)
{-# INLINE iterate #-}
{-# INLINE iterate' #-}

unfoldr :: (b -> Maybe (a, b)) -> b -> [a]
unfoldr step seed = build $ \cons nil ->
  let go state = case step state of
        Nothing -> nil
        Just (x, next) -> cons x (go next)
   in go seed
{-# INLINE unfoldr #-}
