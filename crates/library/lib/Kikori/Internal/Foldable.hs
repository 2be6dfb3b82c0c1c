{-# LANGUAGE NoImplicitPrelude #-}

-- | Folds and traversals of any container. At lists they inline to the folds that fuse.
module Kikori.Internal.Foldable where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Fusion (build)
import qualified Kikori.Internal.Fusion as List
import qualified Kikori.Internal.List as List
import Kikori.Internal.Monad
import Kikori.Internal.Monoid
import Kikori.Internal.Num
import Kikori.Internal.Order

infix 4 `elem`, `notElem`

class Foldable t where
  fold :: Monoid m => t m -> m
  foldMap, foldMap' :: Monoid m => (a -> m) -> t a -> m
  foldr, foldr' :: (a -> b -> b) -> b -> t a -> b
  foldl, foldl' :: (b -> a -> b) -> b -> t a -> b
  foldr1, foldl1 :: (a -> a -> a) -> t a -> a
  toList :: t a -> [a]
  null :: t a -> Bool
  length :: t a -> Int
  elem :: Eq a => a -> t a -> Bool
  maximum, minimum :: Ord a => t a -> a
  sum, product :: Num a => t a -> a
  fold = foldMap id
  foldMap f = foldr (\a rest -> f a <> rest) mempty
  foldMap' f = foldl' (\total a -> total <> f a) mempty
  foldr step end t = case foldMap (\a -> Composed (step a)) t of Composed steps -> steps end
  foldr' step end t = List.foldl' (flip step) end (List.reverse (toList t))
  foldl step start t = List.foldl step start (toList t)
  foldl' step start t = List.foldl' step start (toList t)
  foldr1 step t = List.foldr1 step (toList t)
  foldl1 step t = List.foldl1 step (toList t)
  toList t = foldr (:) [] t
  null = foldr (\_ _ -> False) True
  length = foldl' (\n _ -> n + 1) 0
  elem wanted = any (wanted ==)
  maximum t = List.foldl1' (\a b -> if a >= b then a else b) (toList t)
  minimum t = List.foldl1' (\a b -> if a <= b then a else b) (toList t)
  sum = foldl' (+) 0
  product = foldl' (*) 1

class (Functor t, Foldable t) => Traversable t where
  traverse :: Applicative f => (a -> f b) -> t a -> f (t b)
  sequenceA :: Applicative f => t (f a) -> f (t a)
  mapM :: Monad m => (a -> m b) -> t a -> m (t b)
  sequence :: Monad m => t (m a) -> m (t a)
  traverse f t = sequenceA (fmap f t)
  sequenceA t = traverse id t
  mapM f t = traverse f t
  sequence t = sequenceA t

instance Foldable [] where
  foldMap f xs = List.foldr (\x rest -> f x <> rest) mempty xs
  foldr = List.foldr
  foldl = List.foldl
  foldl' = List.foldl'
  foldr1 = List.foldr1
  foldl1 = List.foldl1
  toList xs = xs
  null = List.null
  length = List.length
  elem = List.elem
  maximum = List.maximum
  minimum = List.minimum
  sum xs = List.foldl' (+) 0 xs
  product xs = List.foldl' (*) 1 xs
  {-# INLINE foldMap #-}
  {-# INLINE foldr #-}
  {-# INLINE foldl #-}
  {-# INLINE foldl' #-}
  {-# INLINE foldr1 #-}
  {-# INLINE foldl1 #-}
  {-# INLINE length #-}
  {-# INLINE elem #-}
  {-# INLINE maximum #-}
  {-# INLINE minimum #-}
  {-# INLINE sum #-}
  {-# INLINE product #-}

instance Traversable [] where
  traverse f xs = List.foldr (\x rest -> liftA2 (:) (f x) rest) (pure []) xs
  mapM f xs = traverse f xs
  {-# INLINE traverse #-}
  {-# INLINE mapM #-}

instance Foldable NonEmpty where
  foldr step end ~(x :| xs) = step x (List.foldr step end xs)
  toList ~(x :| xs) = x : xs

instance Traversable NonEmpty where
  traverse f ~(x :| xs) = liftA2 (:|) (f x) (traverse f xs)

instance Foldable Maybe where
  foldMap = maybe mempty
  foldr step end = maybe end (\a -> step a end)

instance Traversable Maybe where
  traverse f = maybe (pure Nothing) (\a -> Just <$> f a)

instance Foldable (Either e) where
  foldMap = either (const mempty)
  foldr step end = either (const end) (\a -> step a end)

instance Traversable (Either e) where
  traverse f = either (\e -> pure (Left e)) (\a -> Right <$> f a)

instance Foldable ((,) w) where
  foldMap f (_, a) = f a
  foldr step end (_, a) = step a end

instance Traversable ((,) w) where
  traverse f (w, a) = (,) w <$> f a

and, or :: Foldable t => t Bool -> Bool
and t = foldr (&&) True t
or t = foldr (||) False t
{-# INLINE and #-}
{-# INLINE or #-}

all, any :: Foldable t => (a -> Bool) -> t a -> Bool
all holds = foldr (\a rest -> holds a && rest) True
any holds = foldr (\a rest -> holds a || rest) False
{-# INLINE all #-}
{-# INLINE any #-}

notElem :: (Foldable t, Eq a) => a -> t a -> Bool
notElem a t = not (elem a t)
{-# INLINE notElem #-}

concat :: Foldable t => t [a] -> [a]
concat t = concatMap id t
{-# INLINE concat #-}

concatMap :: Foldable t => (a -> [b]) -> t a -> [b]
concatMap f t = build (\cons nil -> foldr (\a rest -> List.foldr cons rest (f a)) nil t)
{-# INLINE concatMap #-}

mapM_ :: (Foldable t, Monad m) => (a -> m b) -> t a -> m ()
mapM_ f = foldr (\a rest -> f a >> rest) (return ())
{-# INLINE mapM_ #-}

sequence_ :: (Foldable t, Monad m) => t (m a) -> m ()
sequence_ t = foldr (>>) (return ()) t
{-# INLINE sequence_ #-}
