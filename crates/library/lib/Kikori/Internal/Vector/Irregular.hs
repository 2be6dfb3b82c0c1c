-- | Operations whose lengths or places depend on the data.
module Kikori.Internal.Vector.Irregular where

import qualified Data.List as List
import Kikori.Internal.Given
import Kikori.Internal.Vector.Columns ()
import Kikori.Internal.Vector.Delayed
import Kikori.Internal.Vector.Folds (findIndex)
import Kikori.Internal.Vector.Lists
import Kikori.Internal.Vector.Loop
import Kikori.Internal.Vector.Slices (drop, splitAt, take)
import Kikori.Internal.Vector.Unbox
import Kikori.Internal.Vector.Zips (zip)
import Prelude hiding (break, concat, concatMap, drop, dropWhile, filter, reverse, span, splitAt, take, takeWhile, zip)

infixl 9 //

imapMaybe :: (Unbox a, Unbox b) => (Int -> a -> Maybe b) -> Vector a -> Vector b
imapMaybe f v = counted v (\n at -> packLoop n (\i -> element at i (f i)))
{-# INLINE imapMaybe #-}

mapMaybe :: (Unbox a, Unbox b) => (a -> Maybe b) -> Vector a -> Vector b
mapMaybe f = imapMaybe (\_ -> f)
{-# INLINE mapMaybe #-}

ifilter :: Unbox a => (Int -> a -> Bool) -> Vector a -> Vector a
ifilter p = imapMaybe (\i x -> if p i x then Just x else Nothing)
{-# INLINE ifilter #-}

filter :: Unbox a => (a -> Bool) -> Vector a -> Vector a
filter p = ifilter (\_ -> p)
{-# INLINE filter #-}

findIndices :: Unbox a => (a -> Bool) -> Vector a -> Vector Int
findIndices p = imapMaybe (\i x -> if p x then Just i else Nothing)
{-# INLINE findIndices #-}

elemIndices :: (Unbox a, Eq a) => a -> Vector a -> Vector Int
elemIndices x = findIndices (== x)
{-# INLINE elemIndices #-}

uniq :: (Unbox a, Eq a) => Vector a -> Vector a
uniq v = ifilter (\i x -> i == 0 || peek v (i - 1) /= x) v

partition, unstablePartition :: Unbox a => (a -> Bool) -> Vector a -> (Vector a, Vector a)
partition p v = (filter p v, filter (not . p) v)
{-# INLINE partition #-}
unstablePartition = partition

partitionWith :: (Unbox a, Unbox b, Unbox c) => (a -> Either b c) -> Vector a -> (Vector b, Vector c)
partitionWith f v = (mapMaybe (either Just (const Nothing) . f) v, mapMaybe (either (const Nothing) Just . f) v)

span, break :: Unbox a => (a -> Bool) -> Vector a -> (Vector a, Vector a)
span p = break (not . p)
{-# INLINE span #-}
break p v = splitAt (maybe (size v) id (findIndex p v)) v
{-# INLINE break #-}

spanR, breakR :: Unbox a => (a -> Bool) -> Vector a -> (Vector a, Vector a)
spanR p = breakR (not . p)
breakR p v = let start = maybe 0 (size v -) (findIndex p (reverse v)) in (drop start v, take start v)

takeWhile, dropWhile :: Unbox a => (a -> Bool) -> Vector a -> Vector a
takeWhile p = fst . span p
{-# INLINE takeWhile #-}
dropWhile p = snd . span p
{-# INLINE dropWhile #-}

groupBy :: Unbox a => (a -> a -> Bool) -> Vector a -> [Vector a]
groupBy same v = if size v == 0 then [] else take end v : groupBy same (drop end v)
  where end = until (\i -> i == size v || not (same (peek v 0) (peek v i))) (+ 1) 1

group :: (Unbox a, Eq a) => Vector a -> [Vector a]
group = groupBy (==)

cmpBy :: (Unbox a, Unbox b) => (a -> b -> Ordering) -> Vector a -> Vector b -> Ordering
cmpBy order v w = mconcat (zipWith order (toList v) (toList w)) <> compare (size v) (size w)

unfoldr :: Unbox a => (s -> Maybe (a, s)) -> s -> Vector a
unfoldr f seed = unknownLength (fromList (List.unfoldr f seed))
{-# INLINE unfoldr #-}

unfoldrN :: Unbox a => Int -> (s -> Maybe (a, s)) -> s -> Vector a
unfoldrN n f seed = unknownLength (fromListN n (List.unfoldr f seed))
{-# INLINE unfoldrN #-}

concat :: Unbox a => [Vector a] -> Vector a
concat parts = unknownLength $ performing $ do
  whole <- allocate (sum (map size parts))
  let place !_ [] = pure whole
      place start (part : rest) = copy (cut start (size part) whole) part >> place (start + size part) rest
  place 0 parts

concatMap :: (Unbox a, Unbox b) => (a -> Vector b) -> Vector a -> Vector b
concatMap f v = counted v $ \n at ->
  let part i = element at i f
      -- A product past the limit stays past it.
      evenly k = delayed (min n (longest `quot` max 1 k + 1) * k) (\j -> peek (part (j `quot` max 1 k)) (j `rem` max 1 k))
   in given (\i -> let p = part i in (size p, peek p 0)) evenly (\_ -> concat (map part [0 .. n - 1]))
{-# INLINE concatMap #-}

constructN, constructrN :: Unbox a => Int -> (Vector a -> a) -> Vector a
constructN n f = construct (atLeastZero n) (\v i -> Step i (f (cut 0 i v)))
{-# INLINE constructN #-}
constructrN n f = construct (atLeastZero n) (\v i -> Step (n - 1 - i) (f (cut (n - i) i v)))
{-# INLINE constructrN #-}

accum, unsafeAccum :: Unbox a => (a -> b -> a) -> Vector a -> [(Int, b)] -> Vector a
accum f v changes = sequentially "it takes its changes from a list; give `accumulate` a vector of them" $ performing $ do
  result <- allocate (size v)
  copy result v
  mapM_ (\(i, x) -> let !old = index result i in poke result i $! f old x) changes
  pure result
{-# INLINE accum #-}
unsafeAccum = accum

accumulate, unsafeAccumulate :: (Unbox a, Unbox b) => (a -> b -> a) -> Vector a -> Vector (Int, b) -> Vector a
accumulate f v changes = counted v $ \m initial -> counted changes $ \n at ->
  updateLoop m initial n (\result k -> case at k of (i, x) -> let !old = index result i in Step i (f old x))
{-# INLINE accumulate #-}
unsafeAccumulate = accumulate

accumulate_, unsafeAccumulate_ :: (Unbox a, Unbox b) => (a -> b -> a) -> Vector a -> Vector Int -> Vector b -> Vector a
accumulate_ f v places values = accumulate f v (zip places values)
{-# INLINE accumulate_ #-}
unsafeAccumulate_ = accumulate_

(//), unsafeUpd :: Unbox a => Vector a -> [(Int, a)] -> Vector a
(//) = accum (\_ new -> new)
unsafeUpd = (//)

update, unsafeUpdate :: Unbox a => Vector a -> Vector (Int, a) -> Vector a
update = accumulate (\_ new -> new)
unsafeUpdate = update

update_, unsafeUpdate_ :: Unbox a => Vector a -> Vector Int -> Vector a -> Vector a
update_ = accumulate_ (\_ new -> new)
unsafeUpdate_ = update_

-- | A vector each of whose elements is made from those that are there already.
construct :: Unbox a => Int -> (Vector a -> Int -> Step Int a) -> Vector a
construct n = updateLoop n (\_ -> peek (performing (allocate 1)) 0) n
{-# INLINE construct #-}

unknownLength :: a -> a
unknownLength = sequentially "the length of its result depends on the data; keep every element, and map the unwanted ones to a neutral value"
{-# INLINE unknownLength #-}
