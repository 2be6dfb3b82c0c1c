-- | Truth values.
module Data.Bool (Bool (..), (&&), (||), not, otherwise, bool) where

bool :: a -> a -> Bool -> a
bool false true condition = if condition then true else false
{-# INLINE bool #-}
