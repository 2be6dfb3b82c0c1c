-- | Operations whose lengths or places depend on the data. They run on the VM.
module Kikori.Internal.Vector.Irregular where

import qualified Data.List as List
import Kikori.Internal.Vector.Columns ()
import Kikori.Internal.Vector.Delayed
import Kikori.Internal.Vector.Folds (findIndex)
import Kikori.Internal.Vector.Lists
import Kikori.Internal.Vector.Loop
import Kikori.Internal.Vector.Producers (imap)
import Kikori.Internal.Vector.Slices (drop, splitAt, take)
import Kikori.Internal.Vector.Unbox
import Prelude hiding (break, concat, concatMap, drop, dropWhile, filter, reverse, span, splitAt, take, takeWhile)

infixl 9 //

imapMaybe :: (Unbox a, Unbox b) => (Int -> a -> Maybe b) -> Vector a -> Vector b
imapMaybe f v = counted v (\n at -> sift n (\i -> element at i (f i)))
{-# INLINE imapMaybe #-}

mapMaybe :: (Unbox a, Unbox b) => (a -> Maybe b) -> Vector a -> Vector b
mapMaybe f = imapMaybe (\_ -> f)
{-# INLINE mapMaybe #-}

ifilter :: Unbox a => (Int -> a -> Bool) -> Vector a -> Vector a
ifilter p !v = unknownLength (keep (imap p v) v)
{-# INLINE ifilter #-}

filter :: Unbox a => (a -> Bool) -> Vector a -> Vector a
filter p = ifilter (\_ -> p)
{-# INLINE filter #-}

findIndices :: Unbox a => (a -> Bool) -> Vector a -> Vector Int
findIndices p !v = unknownLength (keep (imap (\_ -> p) v) (imap const v))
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
concatMap f v = concat (map f (toList v))
{-# INLINE concatMap #-}

constructN, constructrN :: Unbox a => Int -> (Vector a -> a) -> Vector a
constructN n f = construct n (\v i -> poke v i $! f (cut 0 i v))
constructrN n f = construct n (\v i -> poke v (n - 1 - i) $! f (cut (n - i) i v))

accum, unsafeAccum :: Unbox a => (a -> b -> a) -> Vector a -> [(Int, b)] -> Vector a
accum f v changes = scatter f v (\change -> mapM_ (uncurry change) changes)
{-# INLINE accum #-}
unsafeAccum = accum

accumulate, unsafeAccumulate :: (Unbox a, Unbox b) => (a -> b -> a) -> Vector a -> Vector (Int, b) -> Vector a
accumulate f v changes = counted changes (\n at -> scatter f v (\change -> mapM_ (\k -> case at k of (i, x) -> change i x) [0 .. n - 1]))
{-# INLINE accumulate #-}
unsafeAccumulate = accumulate

accumulate_, unsafeAccumulate_ :: (Unbox a, Unbox b) => (a -> b -> a) -> Vector a -> Vector Int -> Vector b -> Vector a
accumulate_ f v places values = accum f v (zip (toList places) (toList values))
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

-- | The values that a function gives below a length.
sift :: Unbox a => Int -> (Int -> Maybe a) -> Vector a
sift n f = unknownLength (limited n `seq` performing (allocate 4 >>= \buffer -> fill buffer 0 0))
  where
    fill buffer !kept !i
      | i == n = pure $! cut 0 kept buffer
      | otherwise = case f i of
          Nothing -> fill buffer kept (i + 1)
          Just x -> append buffer kept x >>= \next -> fill next (kept + 1) (i + 1)
{-# INLINE sift #-}

-- | A copy of a vector, after the changes that an action makes with the function that it is given.
scatter :: Unbox a => (a -> b -> a) -> Vector a -> ((Int -> b -> IO ()) -> IO ()) -> Vector a
scatter f v changes = sequentially "it writes to places that depend on the data; compute each element from its position instead" $ performing $ do
  result <- allocate (size v)
  copy result v
  changes (\i x -> let !old = index result i in poke result i $! f old x)
  pure result
{-# INLINE scatter #-}

construct :: Unbox a => Int -> (Vector a -> Int -> IO ()) -> Vector a
construct n write = sequentially "each element may read all those before it; use a scan, whose state has a fixed size" $ performing $ do
  v <- allocate (atLeastZero n)
  mapM_ (write v) [0 .. n - 1]
  pure v

unknownLength :: a -> a
unknownLength = sequentially "the length of its result depends on the data; keep every element, and map the unwanted ones to a neutral value"
{-# INLINE unknownLength #-}
