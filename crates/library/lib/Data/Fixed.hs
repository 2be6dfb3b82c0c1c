-- | Division with a remainder, for any real numbers.
module Data.Fixed (div', mod', divMod') where

div' :: (Real a, Integral b) => a -> a -> b
div' a b = floor (toRational a / toRational b)

mod' :: Real a => a -> a -> a
mod' a b = a - fromInteger (div' a b) * b

divMod' :: (Real a, Integral b) => a -> a -> (b, a)
divMod' a b = let whole = div' a b in (whole, a - fromIntegral whole * b)
