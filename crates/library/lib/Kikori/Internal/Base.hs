{-# LANGUAGE NoImplicitPrelude #-}

-- | The types and functions that need no class.
module Kikori.Internal.Base where

import Kikori.Builtin

infixr 9 .
infixr 5 :|
infixr 3 &&
infixr 2 ||
infixr 0 $, $!, `seq`

type String = [Char]

data Ordering = LT | EQ | GT

data Maybe a = Nothing | Just a

data Either a b = Left a | Right b

data NonEmpty a = a :| [a]

-- These are the primitive itself, so that a failure has the place of the call.
foreign import prim "Raise" error :: [Char] -> a
foreign import prim "Raise" errorWithoutStackTrace :: [Char] -> a

-- Desugaring and deriving call these two.
foreign import prim "Raise" patternFailure :: [Char] -> a
foreign import prim "Tag" dataTag :: a -> Int

undefined :: a
undefined = error "Prelude.undefined"
{-# INLINE undefined #-}

seq :: a -> b -> b
seq a b = case a of !_ -> b
{-# INLINE seq #-}

id :: a -> a
id a = a
{-# INLINE id #-}

const :: a -> b -> a
const a _ = a
{-# INLINE const #-}

asTypeOf :: a -> a -> a
asTypeOf a _ = a

(.) :: (b -> c) -> (a -> b) -> a -> c
f . g = \a -> f (g a)
{-# INLINE (.) #-}

flip :: (a -> b -> c) -> b -> a -> c
flip f = \b a -> f a b
{-# INLINE flip #-}

($) :: (a -> b) -> a -> b
($) f = f
{-# INLINE ($) #-}

($!) :: (a -> b) -> a -> b
f $! a = a `seq` f a
{-# INLINE ($!) #-}

until :: (a -> Bool) -> (a -> a) -> a -> a
until done step = go
  where
    go a = if done a then a else go (step a)
{-# INLINE until #-}

otherwise :: Bool
otherwise = True
{-# INLINE otherwise #-}

not :: Bool -> Bool
not a = if a then False else True
{-# INLINE not #-}

(&&), (||) :: Bool -> Bool -> Bool
a && b = if a then b else False
a || b = if a then True else b
{-# INLINE (&&) #-}
{-# INLINE (||) #-}

maybe :: b -> (a -> b) -> Maybe a -> b
maybe absent _ Nothing = absent
maybe _ present (Just a) = present a
{-# INLINE maybe #-}

either :: (a -> c) -> (b -> c) -> Either a b -> c
either left _ (Left a) = left a
either _ right (Right b) = right b
{-# INLINE either #-}

fst :: (a, b) -> a
fst (a, _) = a
{-# INLINE fst #-}

snd :: (a, b) -> b
snd (_, b) = b
{-# INLINE snd #-}

curry :: ((a, b) -> c) -> a -> b -> c
curry f = \a b -> f (a, b)
{-# INLINE curry #-}

uncurry :: (a -> b -> c) -> (a, b) -> c
uncurry f = \pair -> f (fst pair) (snd pair)
{-# INLINE uncurry #-}
