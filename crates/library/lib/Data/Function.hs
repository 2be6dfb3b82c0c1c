-- | Combinators of functions.
module Data.Function (id, const, (.), flip, ($), (&), on, fix, applyWhen) where

infixl 1 &
infixl 0 `on`

(&) :: a -> (a -> b) -> b
a & f = f a
{-# INLINE (&) #-}

on :: (b -> b -> c) -> (a -> b) -> a -> a -> c
combine `on` key = \a b -> combine (key a) (key b)
{-# INLINE on #-}

fix :: (a -> a) -> a
fix f = let a = f a in a
{-# INLINE fix #-}

applyWhen :: Bool -> (a -> a) -> a -> a
applyWhen needed f a = if needed then f a else a
