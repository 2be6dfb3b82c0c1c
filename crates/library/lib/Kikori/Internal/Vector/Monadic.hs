-- | Operations with effects, in the order of the elements. They run on the VM.
module Kikori.Internal.Vector.Monadic where

import qualified Control.Monad as Monad
import Data.Maybe (catMaybes)
import Kikori.Internal.Vector.Lists
import Kikori.Internal.Vector.Unbox
import Prelude hiding (mapM, mapM_)

generateM :: (Monad m, Unbox a) => Int -> (Int -> m a) -> m (Vector a)
generateM n f = fromList <$> Monad.mapM f [0 .. n - 1]

replicateM :: (Monad m, Unbox a) => Int -> m a -> m (Vector a)
replicateM n action = generateM n (const action)

unfoldrM :: (Monad m, Unbox a) => (s -> m (Maybe (a, s))) -> s -> m (Vector a)
unfoldrM = unfoldrNM maxBound

unfoldrNM :: (Monad m, Unbox a) => Int -> (s -> m (Maybe (a, s))) -> s -> m (Vector a)
unfoldrNM limit f = go limit []
  where
    go n found s
      | n <= 0 = finish found
      | otherwise = f s >>= maybe (finish found) (\(x, next) -> go (n - 1) (x : found) next)
    finish = pure . fromList . reverse

unfoldrExactNM :: (Monad m, Unbox a) => Int -> (s -> m (a, s)) -> s -> m (Vector a)
unfoldrExactNM n f = unfoldrNM n (fmap Just . f)

iterateNM :: (Monad m, Unbox a) => Int -> (a -> m a) -> a -> m (Vector a)
iterateNM n f x = unfoldrExactNM n (fmap (\y -> (y, f y))) (pure x)

imapM :: (Monad m, Unbox a, Unbox b) => (Int -> a -> m b) -> Vector a -> m (Vector b)
imapM f v = generateM (size v) (\i -> f i $! peek v i)

imapM_ :: (Monad m, Unbox a) => (Int -> a -> m b) -> Vector a -> m ()
imapM_ f v = Monad.mapM_ (\i -> f i $! peek v i) [0 .. size v - 1]
{-# INLINE imapM_ #-}

mapM :: (Monad m, Unbox a, Unbox b) => (a -> m b) -> Vector a -> m (Vector b)
mapM f = imapM (const f)

mapM_ :: (Monad m, Unbox a) => (a -> m b) -> Vector a -> m ()
mapM_ f = imapM_ (const f)
{-# INLINE mapM_ #-}

forM :: (Monad m, Unbox a, Unbox b) => Vector a -> (a -> m b) -> m (Vector b)
forM = flip mapM

forM_ :: (Monad m, Unbox a) => Vector a -> (a -> m b) -> m ()
forM_ v f = mapM_ f v
{-# INLINE forM_ #-}

iforM :: (Monad m, Unbox a, Unbox b) => Vector a -> (Int -> a -> m b) -> m (Vector b)
iforM = flip imapM

iforM_ :: (Monad m, Unbox a) => Vector a -> (Int -> a -> m b) -> m ()
iforM_ v f = imapM_ f v
{-# INLINE iforM_ #-}

izipWithM :: (Monad m, Unbox a, Unbox b, Unbox c) => (Int -> a -> b -> m c) -> Vector a -> Vector b -> m (Vector c)
izipWithM f v w = generateM (min (size v) (size w)) (\i -> f i (peek v i) (peek w i))

izipWithM_ :: (Monad m, Unbox a, Unbox b) => (Int -> a -> b -> m c) -> Vector a -> Vector b -> m ()
izipWithM_ f v w = Monad.mapM_ (\i -> f i (peek v i) (peek w i)) [0 .. min (size v) (size w) - 1]

zipWithM :: (Monad m, Unbox a, Unbox b, Unbox c) => (a -> b -> m c) -> Vector a -> Vector b -> m (Vector c)
zipWithM f = izipWithM (const f)

zipWithM_ :: (Monad m, Unbox a, Unbox b) => (a -> b -> m c) -> Vector a -> Vector b -> m ()
zipWithM_ f = izipWithM_ (const f)

imapMaybeM :: (Monad m, Unbox a, Unbox b) => (Int -> a -> m (Maybe b)) -> Vector a -> m (Vector b)
imapMaybeM f v = fromList . catMaybes <$> Monad.zipWithM f [0 ..] (toList v)

mapMaybeM :: (Monad m, Unbox a, Unbox b) => (a -> m (Maybe b)) -> Vector a -> m (Vector b)
mapMaybeM f = imapMaybeM (const f)

filterM :: (Monad m, Unbox a) => (a -> m Bool) -> Vector a -> m (Vector a)
filterM p v = fromList <$> Monad.filterM p (toList v)

ifoldM, ifoldM' :: (Monad m, Unbox b) => (a -> Int -> b -> m a) -> a -> Vector b -> m a
ifoldM f z v = Monad.foldM (\s i -> f s i $! peek v i) z [0 .. size v - 1]
ifoldM' f = ifoldM (\ !s -> f s)

foldM, foldM' :: (Monad m, Unbox b) => (a -> b -> m a) -> a -> Vector b -> m a
foldM f = ifoldM (\s _ -> f s)
foldM' f = ifoldM' (\s _ -> f s)

fold1M, fold1M' :: (Monad m, Unbox a) => (a -> a -> m a) -> Vector a -> m a
fold1M f v = foldM f (index v 0) (if size v == 0 then error "fold1M: empty vector" else cut 1 (size v - 1) v)
fold1M' f = fold1M (\ !s -> f s)

ifoldM_, ifoldM'_ :: (Monad m, Unbox b) => (a -> Int -> b -> m a) -> a -> Vector b -> m ()
ifoldM_ f z = Monad.void . ifoldM f z
ifoldM'_ f z = Monad.void . ifoldM' f z

foldM_, foldM'_ :: (Monad m, Unbox b) => (a -> b -> m a) -> a -> Vector b -> m ()
foldM_ f z = Monad.void . foldM f z
foldM'_ f z = Monad.void . foldM' f z

fold1M_, fold1M'_ :: (Monad m, Unbox a) => (a -> a -> m a) -> Vector a -> m ()
fold1M_ f = Monad.void . fold1M f
fold1M'_ f = Monad.void . fold1M' f
