{-# LANGUAGE RankNTypes #-}
module Streams (each, total) where

-- Each traversal that survives as a call of "each" appends one zero.
each :: (Int -> Int) -> [Int] -> [Int]
each _ [] = [0]
each f (x : xs) = f x : rest f xs
{-# NOINLINE each #-}

rest :: (Int -> Int) -> [Int] -> [Int]
rest f xs = map f xs ++ [0]

make :: (forall r. (Int -> r -> r) -> r -> r) -> [Int]
make g = g (:) []
{-# INLINE CONLIKE [1] make #-}

fold :: (Int -> r -> r) -> r -> [Int] -> r
fold _ z [] = z
fold k z (x : xs) = k x (fold k z xs)
{-# NOINLINE fold #-}

total :: [Int] -> Int
total xs = fold (\n acc -> n + 1000 + acc) 0 xs
{-# INLINE total #-}

{-# RULES
"each/expand" [~1] forall f xs. each f xs = make (\cons nil -> fold (\x r -> cons (f x) r) nil xs)
"each/restore" [1] forall f. fold (\x r -> f x : r) [] = each f
"fold/make" forall k z (g :: forall r. (Int -> r -> r) -> r -> r). fold k z (make g) = g k z
  #-}
