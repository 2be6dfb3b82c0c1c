-- | Division with a remainder, for any real numbers.
module Data.Fixed (div', mod', divMod') where

import Kikori.Internal.Primitive (primConvert, primFloor, primFma)

div' :: (Real a, Integral b) => a -> a -> b
div' a b = floor (toRational a / toRational b)

mod' :: Real a => a -> a -> a
mod' a b = a - fromInteger (div' a b) * b
{-# INLINE [0] mod' #-}

divMod' :: (Real a, Integral b) => a -> a -> (b, a)
divMod' a b = let whole = div' a b in (whole, a - fromIntegral whole * b)

-- For floats the exact quotient, rounded down and then to the type, can be had without an Integer.
{-# RULES
"mod'/Float" mod' = modFloat
"mod'/Double" mod' = modDouble
  #-}

-- A Double is so much finer that rounding the quotient to it first moves nothing.
modFloat :: Float -> Float -> Float
modFloat a b = remainder a b (if b == 1 then primFloor a else primConvert (primFloor (wide a / wide b) :: Double))
  where
    -- `toRational` takes infinity for the next power of two.
    wide :: Float -> Double
    wide x = max (-3.402823669209385e38) (min 3.402823669209385e38 (primConvert x))
{-# INLINE modFloat #-}

modDouble :: Double -> Double -> Double
modDouble a b
  | b == 1 = remainder a b (primFloor a)
  | otherwise = remainder a b (wholeQuotient (max (-limit) (min limit a)) (if isInfinite a then b / 2 else b))
  where
    -- Infinity counts as 2 ^ 1024, which is halved with the divisor.
    limit = if isInfinite a then 8.98846567431158e307 else 1 / 0
{-# INLINE modDouble #-}

wholeQuotient :: Double -> Double -> Double
wholeQuotient a b = if whole /= quotient || isInfinite quotient then whole else whole + corrected
  where
    quotient = a / b
    whole = primFloor quotient
    -- A quotient that is whole may have been rounded. What it leaves over is exact, and says by how much.
    left = if whole == 0 then a else primFma (negate whole) b a
    more = primFloor (left / b)
    over = if more == 0 then left else primFma (negate more) b left
    corrected = if over /= 0 && (over < 0) /= (b < 0) then more - 1 else more
{-# INLINE wholeQuotient #-}

-- Adding zero turns -0 into an Integer's plain 0.
remainder :: RealFloat a => a -> a -> a -> a
remainder a b whole = if b == 0 then error "Ratio has zero denominator" else a - (whole + 0) * b
{-# INLINE remainder #-}
