-- | Containers that can be rebuilt with effects.
module Data.Traversable
  ( Traversable (..), for, forM, mapAccumL, mapAccumR, mapAccumM, forAccumM, fmapDefault, foldMapDefault
  ) where

import Data.Functor.Const
import Data.Functor.Identity

for :: (Traversable t, Applicative f) => t a -> (a -> f b) -> f (t b)
for t f = traverse f t
{-# INLINE for #-}

forM :: (Traversable t, Monad m) => t a -> (a -> m b) -> m (t b)
forM t f = mapM f t
{-# INLINE forM #-}

-- | A state passed lazily from left to right, or from right to left.
newtype Forwards s a = Forwards {runForwards :: s -> (s, a)}
newtype Backwards s a = Backwards {runBackwards :: s -> (s, a)}

-- EACH of Forwards Backwards
instance Functor (EACH s) where
  fmap f m = EACH (\s -> let (s', a) = runEACH m s in (s', f a))

instance Applicative (Forwards s) where
  pure a = Forwards (\s -> (s, a))
  liftA2 f ma mb = Forwards (inTurn f (runForwards ma) (runForwards mb))

instance Applicative (Backwards s) where
  pure a = Backwards (\s -> (s, a))
  liftA2 f ma mb = Backwards (inTurn (flip f) (runBackwards mb) (runBackwards ma))

inTurn :: (a -> b -> c) -> (s -> (s, a)) -> (s -> (s, b)) -> s -> (s, c)
inTurn f earlier later before = (after, f a b)
  where
    (between, a) = earlier before
    (after, b) = later between
{-# INLINE inTurn #-}

mapAccumL, mapAccumR :: Traversable t => (s -> a -> (s, b)) -> s -> t a -> (s, t b)
mapAccumL step start t = runForwards (traverse (\a -> Forwards (\s -> step s a)) t) start
mapAccumR step start t = runBackwards (traverse (\a -> Backwards (\s -> step s a)) t) start
{-# INLINE mapAccumL #-}

-- | A state passed from left to right through a monad.
newtype Threaded s m a = Threaded {runThreaded :: s -> m (s, a)}

instance Monad m => Functor (Threaded s m) where
  fmap f ma = pure f <*> ma

instance Monad m => Applicative (Threaded s m) where
  pure a = Threaded (\s -> pure (s, a))
  liftA2 f ma mb = Threaded $ \before -> do
    (between, a) <- runThreaded ma before
    (after, b) <- runThreaded mb between
    pure (after, f a b)

mapAccumM :: (Monad m, Traversable t) => (s -> a -> m (s, b)) -> s -> t a -> m (s, t b)
mapAccumM step start t = runThreaded (traverse (\a -> Threaded (\s -> step s a)) t) start

forAccumM :: (Monad m, Traversable t) => s -> t a -> (s -> a -> m (s, b)) -> m (s, t b)
forAccumM start t step = mapAccumM step start t

fmapDefault :: Traversable t => (a -> b) -> t a -> t b
fmapDefault f t = runIdentity (traverse (Identity . f) t)

foldMapDefault :: (Traversable t, Monoid m) => (a -> m) -> t a -> m
foldMapDefault f t = getConst (traverse (Const . f) t)
