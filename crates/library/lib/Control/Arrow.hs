-- | The combinators of arrows, for functions only.
module Control.Arrow (first, second, (***), (&&&), (+++), (|||), (>>>), (<<<)) where

infixr 3 ***, &&&
infixr 2 +++, |||
infixr 1 >>>, <<<

first :: (a -> b) -> (a, c) -> (b, c)
first f = f *** id

second :: (a -> b) -> (c, a) -> (c, b)
second g = id *** g

(***) :: (a -> b) -> (c -> d) -> (a, c) -> (b, d)
(f *** g) ~(a, c) = (f a, g c)

(&&&) :: (a -> b) -> (a -> c) -> a -> (b, c)
(f &&& g) a = (f a, g a)

(+++) :: (a -> b) -> (c -> d) -> Either a c -> Either b d
f +++ g = either (Left . f) (Right . g)

(|||) :: (a -> c) -> (b -> c) -> Either a b -> c
(|||) = either

(>>>) :: (a -> b) -> (b -> c) -> a -> c
f >>> g = g . f
{-# INLINE (>>>) #-}

(<<<) :: (b -> c) -> (a -> b) -> a -> c
g <<< f = g . f
{-# INLINE (<<<) #-}
