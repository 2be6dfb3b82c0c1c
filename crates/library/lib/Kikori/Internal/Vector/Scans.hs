-- | Vectors in which each element needs the one before.
module Kikori.Internal.Vector.Scans where

import Kikori.Internal.Vector.Delayed
import Kikori.Internal.Vector.Loop
import Kikori.Internal.Vector.Unbox
import Prelude hiding (reverse, scanl, scanl1, scanr, scanr1)

iterateN :: Unbox a => Int -> (a -> a) -> a -> Vector a
iterateN n f = unfoldrExactN n (\x -> (x, f x))
{-# INLINE iterateN #-}

unfoldrExactN :: Unbox a => Int -> (s -> (a, s)) -> s -> Vector a
unfoldrExactN n f seed = scanLoop (atLeastZero n) seed (\s _ -> case f s of (x, next) -> Step next x)
{-# INLINE unfoldrExactN #-}

-- Every state of these scans is stored, so the lazy ones are the strict ones.
prescanl, prescanl', postscanl, postscanl', scanl, scanl' :: (Unbox a, Unbox b) => (a -> b -> a) -> a -> Vector b -> Vector a
prescanl f z v = counted v (\n at -> scanLoop n z (\s i -> element at i (\x -> Step (f s x) s)))
{-# INLINE prescanl #-}
prescanl' = prescanl
{-# INLINE prescanl' #-}
postscanl f z v = counted v (\n at -> scanLoop n z (\s i -> element at i (\x -> both (f s x))))
{-# INLINE postscanl #-}
postscanl' = postscanl
{-# INLINE postscanl' #-}
scanl f = iscanl (\_ -> f)
{-# INLINE scanl #-}
scanl' = scanl
{-# INLINE scanl' #-}

iscanl, iscanl' :: (Unbox a, Unbox b) => (Int -> a -> b -> a) -> a -> Vector b -> Vector a
iscanl f z v = counted v (\n at -> scanLoop (n + 1) z (\s i -> Step (if i < n then f i s (at i) else s) s))
{-# INLINE iscanl #-}
iscanl' = iscanl
{-# INLINE iscanl' #-}

scanl1, scanl1' :: Unbox a => (a -> a -> a) -> Vector a -> Vector a
scanl1 f v = counted v (\n at -> scanLoop n (at 0) (\s i -> element at i (\x -> both (if i == 0 then x else f s x))))
{-# INLINE scanl1 #-}
scanl1' = scanl1
{-# INLINE scanl1' #-}

prescanr, prescanr', postscanr, postscanr', scanr, scanr' :: (Unbox a, Unbox b) => (a -> b -> b) -> b -> Vector a -> Vector b
prescanr f z = backwards (prescanl (flip f) z)
{-# INLINE prescanr #-}
prescanr' = prescanr
{-# INLINE prescanr' #-}
postscanr f z = backwards (postscanl (flip f) z)
{-# INLINE postscanr #-}
postscanr' = postscanr
{-# INLINE postscanr' #-}
scanr f z = backwards (scanl (flip f) z)
{-# INLINE scanr #-}
scanr' = scanr
{-# INLINE scanr' #-}

iscanr, iscanr' :: (Unbox a, Unbox b) => (Int -> a -> b -> b) -> b -> Vector a -> Vector b
iscanr f z v = backwards (iscanl (\i s x -> f (size v - 1 - i) x s) z) v
{-# INLINE iscanr #-}
iscanr' = iscanr
{-# INLINE iscanr' #-}

scanr1, scanr1' :: Unbox a => (a -> a -> a) -> Vector a -> Vector a
scanr1 f = backwards (scanl1 (flip f))
{-# INLINE scanr1 #-}
scanr1' = scanr1
{-# INLINE scanr1' #-}

both :: a -> Step a a
both !x = Step x x
{-# INLINE both #-}

backwards :: (Unbox a, Unbox b) => (Vector a -> Vector b) -> Vector a -> Vector b
backwards scan v = reverse (scan (reverse v))
{-# INLINE backwards #-}
