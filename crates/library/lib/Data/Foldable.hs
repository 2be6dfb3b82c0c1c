-- | Containers that can be folded.
module Data.Foldable
  ( Foldable (..), foldrM, foldlM, traverse_, for_, sequenceA_, asum, mapM_, forM_, sequence_, msum
  , concat, concatMap, and, or, any, all, maximumBy, minimumBy, notElem, find
  ) where

import Kikori.Internal.Foldable (Foldable (..))
import Kikori.Internal.List (foldl1')
import Kikori.Internal.Monad (Alternative (..), MonadPlus)

foldlM :: (Foldable t, Monad m) => (b -> a -> m b) -> b -> t a -> m b
foldlM step start t = foldr (\a next total -> step total a >>= next) return t start
{-# INLINE foldlM #-}

foldrM :: (Foldable t, Monad m) => (a -> b -> m b) -> b -> t a -> m b
foldrM step end t = foldlM (flip step) end (reverse (toList t))

traverse_ :: (Foldable t, Applicative f) => (a -> f b) -> t a -> f ()
traverse_ f = foldr (\a rest -> f a *> rest) (pure ())
{-# INLINE traverse_ #-}

for_ :: (Foldable t, Applicative f) => t a -> (a -> f b) -> f ()
for_ t f = traverse_ f t
{-# INLINE for_ #-}

forM_ :: (Foldable t, Monad m) => t a -> (a -> m b) -> m ()
forM_ t f = mapM_ f t
{-# INLINE forM_ #-}

sequenceA_ :: (Foldable t, Applicative f) => t (f a) -> f ()
sequenceA_ t = traverse_ id t

asum :: (Foldable t, Alternative f) => t (f a) -> f a
asum t = foldr (<|>) empty t

msum :: (Foldable t, MonadPlus m) => t (m a) -> m a
msum t = asum t

-- | Of equal elements the maximum is the last, and the minimum the first.
maximumBy, minimumBy :: Foldable t => (a -> a -> Ordering) -> t a -> a
maximumBy order t = choose "maximumBy" (\a b -> case order a b of { GT -> a; _ -> b }) (toList t)
minimumBy order t = choose "minimumBy" (\a b -> case order a b of { GT -> b; _ -> a }) (toList t)
{-# INLINE maximumBy #-}
{-# INLINE minimumBy #-}

choose :: String -> (a -> a -> a) -> [a] -> a
choose caller _ [] = error (caller ++ ": empty structure")
choose _ better xs = foldl1' better xs
{-# INLINE choose #-}

find :: Foldable t => (a -> Bool) -> t a -> Maybe a
find wanted = foldr (\a rest -> if wanted a then Just a else rest) Nothing
{-# INLINE find #-}
