-- | Things that can be mapped over.
module Data.Functor (Functor (..), (<$>), ($>), (<&>), void) where

infixl 4 $>
infixl 1 <&>

($>) :: Functor f => f a -> b -> f b
fa $> b = b <$ fa

(<&>) :: Functor f => f a -> (a -> b) -> f b
fa <&> f = fmap f fa

void :: Functor f => f a -> f ()
void fa = () <$ fa
