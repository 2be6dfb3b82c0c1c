-- | Vector fusion. Every operation reads its arguments through 'view' and builds its result with
-- 'materialise'; where the two meet, one rule removes the vector between them.
module Kikori.Internal.Vector.Delayed (Delayed (..), view, materialise, delayed, counted, element, reverse, atLeastZero) where

import Kikori.Internal.Vector.Loop
import Kikori.Internal.Vector.Unbox
import Prelude hiding (reverse)

-- | A length, which is not negative, and the element at each position below it.
data Delayed a = Delayed !Int (Int -> a)

-- These two say what it is for delayed vectors to be the same, which is what the rules preserve.
instance Eq a => Eq (Delayed a) where
  a == b = elements a == elements b

instance Show a => Show (Delayed a) where
  showsPrec _ = shows . elements

elements :: Delayed a -> [a]
elements (Delayed n at) = map at [0 .. n - 1]

view :: Unbox a => Vector a -> Delayed a
view !v = Delayed (size v) (\i -> peek v i)
{-# INLINE [1] view #-}

materialise :: Unbox a => Delayed a -> Vector a
materialise (Delayed n at) = generateLoop (atLeastZero n) at
{-# INLINE [1] materialise #-}

{-# RULES
"view/materialise" forall d. view (materialise d) = d
  #-}

delayed :: Unbox a => Int -> (Int -> a) -> Vector a
delayed n at = materialise (Delayed n at)
{-# INLINE delayed #-}

-- | Hands a vector's length and elements to a consumer.
counted :: Unbox a => Vector a -> (Int -> (Int -> a) -> r) -> r
counted v consume = case view v of Delayed n at -> consume n at
{-# INLINE counted #-}

-- | Reads an element before a function that may ignore it runs, so that the read is in no branch.
element :: (Int -> a) -> Int -> (a -> r) -> r
element at i use = let !x = at i in use x
{-# INLINE element #-}

reverse :: Unbox a => Vector a -> Vector a
reverse v = counted v (\n at -> delayed n (\i -> at (n - 1 - i)))
{-# INLINE reverse #-}

atLeastZero :: Int -> Int
atLeastZero = max 0
{-# INLINE atLeastZero #-}
