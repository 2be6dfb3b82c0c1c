-- | Functors that combine effects.
module Control.Applicative
  ( Applicative (..), Alternative (..), Const (..), ZipList (..)
  , (<$>), (<$), (<**>), liftA, liftA3, optional, asum
  ) where

import Data.Foldable (asum)
import Data.Functor.Const
import Kikori.Internal.Monad (Alternative (..))

infixl 4 <**>

newtype ZipList a = ZipList {getZipList :: [a]} deriving (Eq, Ord, Show, Read, Functor, Foldable, Traversable)

instance Applicative ZipList where
  pure a = ZipList (repeat a)
  liftA2 f (ZipList xs) (ZipList ys) = ZipList (zipWith f xs ys)

instance Alternative ZipList where
  empty = ZipList []
  ZipList xs <|> ZipList ys = ZipList (go xs ys)
    where
      go [] rest = rest
      go (a : as) rest = a : go as (drop 1 rest)

(<**>) :: Applicative f => f a -> f (a -> b) -> f b
fa <**> ff = liftA2 (\a f -> f a) fa ff

liftA :: Applicative f => (a -> b) -> f a -> f b
liftA f fa = pure f <*> fa

liftA3 :: Applicative f => (a -> b -> c -> d) -> f a -> f b -> f c -> f d
liftA3 f fa fb fc = liftA2 f fa fb <*> fc

optional :: Alternative f => f a -> f (Maybe a)
optional fa = Just <$> fa <|> pure Nothing
