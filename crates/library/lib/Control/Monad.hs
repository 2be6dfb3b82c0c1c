-- | Control structures for any monad.
module Control.Monad
  ( Functor (..), Monad (..), MonadFail (..), MonadPlus (..), (<$>), (<$!>), (=<<), (>=>), (<=<)
  , mapM, mapM_, forM, forM_, sequence, sequence_, forever, void, join, msum, mfilter, filterM
  , mapAndUnzipM, zipWithM, zipWithM_, foldM, foldM_, replicateM, replicateM_
  , guard, when, unless, liftM, liftM2, liftM3, liftM4, liftM5, ap
  ) where

import Data.Foldable (foldlM, forM_, msum, sequenceA_)
import Data.Functor (void)
import Data.Traversable (forM)
import Kikori.Internal.Monad (Alternative (..), MonadPlus (..))

infixl 4 <$!>
infixr 1 >=>, <=<

(<$!>) :: Monad m => (a -> b) -> m a -> m b
f <$!> ma = ma >>= \a -> return $! f a

(>=>) :: Monad m => (a -> m b) -> (b -> m c) -> a -> m c
f >=> g = \a -> f a >>= g

(<=<) :: Monad m => (b -> m c) -> (a -> m b) -> a -> m c
g <=< f = f >=> g

forever :: Applicative f => f a -> f b
forever action = let loop = action *> loop in loop
{-# INLINE forever #-}

join :: Monad m => m (m a) -> m a
join mma = mma >>= id

guard :: Alternative f => Bool -> f ()
guard holds = if holds then pure () else empty
{-# INLINE guard #-}

when, unless :: Applicative f => Bool -> f () -> f ()
when condition action = if condition then action else pure ()
unless condition action = if condition then pure () else action
{-# INLINE when #-}
{-# INLINE unless #-}

mfilter :: MonadPlus m => (a -> Bool) -> m a -> m a
mfilter keep ma = ma >>= \a -> if keep a then return a else mzero

filterM :: Applicative f => (a -> f Bool) -> [a] -> f [a]
filterM keep = foldr (\x -> liftA2 (\kept rest -> if kept then x : rest else rest) (keep x)) (pure [])

mapAndUnzipM :: Applicative f => (a -> f (b, c)) -> [a] -> f ([b], [c])
mapAndUnzipM f xs = unzip <$> traverse f xs

zipWithM :: Applicative f => (a -> b -> f c) -> [a] -> [b] -> f [c]
zipWithM f xs ys = sequenceA (zipWith f xs ys)

zipWithM_ :: Applicative f => (a -> b -> f c) -> [a] -> [b] -> f ()
zipWithM_ f xs ys = sequenceA_ (zipWith f xs ys)

foldM :: (Foldable t, Monad m) => (b -> a -> m b) -> b -> t a -> m b
foldM = foldlM
{-# INLINE foldM #-}

foldM_ :: (Foldable t, Monad m) => (b -> a -> m b) -> b -> t a -> m ()
foldM_ step start t = foldlM step start t >> return ()
{-# INLINE foldM_ #-}

replicateM :: Applicative f => Int -> f a -> f [a]
replicateM count action = traverse id (replicate count action)
{-# INLINE replicateM #-}

replicateM_ :: Applicative f => Int -> f a -> f ()
replicateM_ count action = foldr (*>) (pure ()) (replicate count action)
{-# INLINE replicateM_ #-}

-- These use only the monad's own methods, since instances of the superclasses are written with them.

liftM :: Monad m => (a -> r) -> m a -> m r
liftM f ma = ma >>= \a -> return (f a)
{-# INLINE liftM #-}

ap :: Monad m => m (a -> b) -> m a -> m b
ap mf ma = mf >>= \f -> liftM f ma
{-# INLINE ap #-}

liftM2 :: Monad m => (a -> b -> r) -> m a -> m b -> m r
liftM2 f ma mb = ma >>= \a -> liftM (f a) mb

liftM3 :: Monad m => (a -> b -> c -> r) -> m a -> m b -> m c -> m r
liftM3 f ma mb mc = ma >>= \a -> liftM2 (f a) mb mc

liftM4 :: Monad m => (a -> b -> c -> d -> r) -> m a -> m b -> m c -> m d -> m r
liftM4 f ma mb mc md = ma >>= \a -> liftM3 (f a) mb mc md

liftM5 :: Monad m => (a -> b -> c -> d -> e -> r) -> m a -> m b -> m c -> m d -> m e -> m r
liftM5 f ma mb mc md me = ma >>= \a -> liftM4 (f a) mb mc md me
