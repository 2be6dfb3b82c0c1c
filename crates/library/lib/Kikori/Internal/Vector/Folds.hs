-- | From a vector to one value.
module Kikori.Internal.Vector.Folds where

import Data.Ord (comparing)
import Kikori.Internal.Vector.Delayed
import Kikori.Internal.Vector.Loop
import Kikori.Internal.Vector.Unbox
import Prelude hiding (all, and, any, elem, foldMap, foldl, foldl', foldl1, foldr, foldr1, maximum, minimum, notElem, or, product, reverse, sum)

infix 4 `elem`, `notElem`

ifoldl, ifoldl' :: Unbox b => (a -> Int -> b -> a) -> a -> Vector b -> a
ifoldl f z v = counted v (\n at -> lazyFoldLoop n z (\s i -> element at i (f s i)))
{-# INLINE ifoldl #-}
ifoldl' f z v = counted v (\n at -> foldLoop (const False) n z (\s i -> element at i (f s i)))
{-# INLINE ifoldl' #-}

foldl, foldl' :: Unbox b => (a -> b -> a) -> a -> Vector b -> a
foldl f = ifoldl (\s _ -> f s)
{-# INLINE foldl #-}
foldl' f = ifoldl' (\s _ -> f s)
{-# INLINE foldl' #-}

ifoldr, ifoldr' :: Unbox a => (Int -> a -> b -> b) -> b -> Vector a -> b
ifoldr f z v = counted v (\n at -> lazyFoldLoop n z (fromRight f n at))
{-# INLINE ifoldr #-}
ifoldr' f z v = counted v (\n at -> foldLoop (const False) n z (fromRight f n at))
{-# INLINE ifoldr' #-}

foldr, foldr' :: Unbox a => (a -> b -> b) -> b -> Vector a -> b
foldr f = ifoldr (\_ -> f)
{-# INLINE foldr #-}
foldr' f = ifoldr' (\_ -> f)
{-# INLINE foldr' #-}

foldl1, foldl1', foldr1, foldr1' :: Unbox a => (a -> a -> a) -> Vector a -> a
foldl1 f v = nonEmpty "foldl1" v (\n at -> lazyFoldLoop (n - 1) (at 0) (\s i -> element at (i + 1) (f s)))
{-# INLINE foldl1 #-}
foldl1' f v = nonEmpty "foldl1'" v (\n at -> foldLoop (const False) (n - 1) (at 0) (\s i -> element at (i + 1) (f s)))
{-# INLINE foldl1' #-}
foldr1 f v = foldl1 (flip f) (reverse v)
{-# INLINE foldr1 #-}
foldr1' f v = foldl1' (flip f) (reverse v)
{-# INLINE foldr1' #-}

foldMap, foldMap' :: (Monoid m, Unbox a) => (a -> m) -> Vector a -> m
foldMap f = foldr (\x rest -> f x <> rest) mempty
{-# INLINE foldMap #-}
foldMap' f = foldl' (\total x -> total <> f x) mempty
{-# INLINE foldMap' #-}

sum, product :: forall a. (Unbox a, Num a) => Vector a -> a
sum v = counted v $ \n at -> case arithmetic :: Arithmetic a of
  Floating -> sumLoop n at
  _ -> foldLoop (const False) n 0 (\s i -> element at i (s +))
{-# INLINE sum #-}
product v = counted v $ \n at -> case arithmetic :: Arithmetic a of
  Floating -> productLoop n at
  _ -> foldLoop (const False) n 1 (\s i -> element at i (s *))
{-# INLINE product #-}

all, any :: Unbox a => (a -> Bool) -> Vector a -> Bool
all p = foldUntil not (\s _ x -> s && p x) True
{-# INLINE all #-}
any p = foldUntil id (\s _ x -> s || p x) False
{-# INLINE any #-}

and, or :: Vector Bool -> Bool
and = all id
{-# INLINE and #-}
or = any id
{-# INLINE or #-}

elem, notElem :: (Unbox a, Eq a) => a -> Vector a -> Bool
elem x = any (== x)
{-# INLINE elem #-}
notElem x = all (/= x)
{-# INLINE notElem #-}

maximum, minimum :: (Unbox a, Ord a) => Vector a -> a
maximum = choose "maximum" max
{-# INLINE maximum #-}
minimum = choose "minimum" min
{-# INLINE minimum #-}

maximumBy, minimumBy :: Unbox a => (a -> a -> Ordering) -> Vector a -> a
maximumBy order = choose "maximumBy" (\best x -> if order best x == LT then x else best)
{-# INLINE maximumBy #-}
minimumBy order = choose "minimumBy" (\best x -> if order best x == GT then x else best)
{-# INLINE minimumBy #-}

maximumOn, minimumOn :: (Ord b, Unbox a) => (a -> b) -> Vector a -> a
maximumOn key = maximumBy (comparing key)
{-# INLINE maximumOn #-}
minimumOn key = minimumBy (comparing key)
{-# INLINE minimumOn #-}

maxIndex, minIndex :: (Unbox a, Ord a) => Vector a -> Int
maxIndex = maxIndexBy compare
{-# INLINE maxIndex #-}
minIndex = minIndexBy compare
{-# INLINE minIndex #-}

maxIndexBy, minIndexBy :: Unbox a => (a -> a -> Ordering) -> Vector a -> Int
maxIndexBy order = bestIndex "maxIndexBy" (\best x -> order best x == LT)
{-# INLINE maxIndexBy #-}
minIndexBy order = bestIndex "minIndexBy" (\best x -> order best x == GT)
{-# INLINE minIndexBy #-}

findIndex, findIndexR :: Unbox a => (a -> Bool) -> Vector a -> Maybe Int
findIndex p = foldUntil (/= Nothing) (\found i x -> maybe (if p x then Just i else Nothing) Just found) Nothing
{-# INLINE findIndex #-}
findIndexR p v = fmap (size v - 1 -) (findIndex p (reverse v))
{-# INLINE findIndexR #-}

find :: Unbox a => (a -> Bool) -> Vector a -> Maybe a
find p v = fmap (peek v) (findIndex p v)
{-# INLINE find #-}

elemIndex :: (Unbox a, Eq a) => a -> Vector a -> Maybe Int
elemIndex x = findIndex (== x)
{-# INLINE elemIndex #-}

eqBy :: (Unbox a, Unbox b) => (a -> b -> Bool) -> Vector a -> Vector b -> Bool
eqBy same v w = size v == size w && foldUntil not (\s i x -> element (peek w) i (\y -> s && same x y)) True v
{-# INLINE eqBy #-}

-- | A fold that may stop once its state is settled, since no later step would change it.
foldUntil :: Unbox b => (a -> Bool) -> (a -> Int -> b -> a) -> a -> Vector b -> a
foldUntil settled f z v = counted v $ \n at ->
  let piece s start count = foldLoop settled count s (\s' k -> element at (start + k) (f s' (start + k)))
      pieces s !start !width
        | start >= n || settled s = s
        | otherwise = pieces (piece s start (min width (n - start))) (start + width) (min 16777216 (4 * width))
   in searchLoop (\_ -> foldLoop settled n z (\s i -> element at i (f s i))) (\_ -> pieces z 0 1024)
{-# INLINE foldUntil #-}

fromRight :: (Int -> a -> b -> b) -> Int -> (Int -> a) -> b -> Int -> b
fromRight f n at s k = let i = n - 1 - k in element at i (\x -> f i x s)
{-# INLINE fromRight #-}

nonEmpty :: Unbox a => String -> Vector a -> (Int -> (Int -> a) -> r) -> r
nonEmpty name v consume = counted v (\n at -> if n == 0 then error (name ++ ": empty vector") else consume n at)
{-# INLINE nonEmpty #-}

-- The first element meets itself, which changes nothing and makes this loop as long as the vector,
-- so that it merges with others.
choose :: Unbox a => String -> (a -> a -> a) -> Vector a -> a
choose name pick v = nonEmpty name v (\n at -> foldLoop (const False) n (at 0) (\s i -> element at i (pick s)))
{-# INLINE choose #-}

bestIndex :: Unbox a => String -> (a -> a -> Bool) -> Vector a -> Int
bestIndex name beaten v = nonEmpty name v (\n at -> fst (foldLoop (const False) n (0, at 0) (\s i -> element at i (step s i))))
  where step s@(_, best) i x = if beaten best x then (i, x) else s
{-# INLINE bestIndex #-}
