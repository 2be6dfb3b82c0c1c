-- | Lists of at least one element.
module Data.List.NonEmpty
  ( NonEmpty (..), nonEmpty, fromList, toList, singleton, cons, (<|), uncons, append, appendList, prependList
  , head, tail, last, init, length, (!!), map, reverse, intersperse, scanl, scanl1, scanr, iterate, repeat
  , take, drop, splitAt, takeWhile, dropWhile, span, break, filter, partition
  , group, groupBy, groupWith, groupAllWith, nub, sort, sortBy, sortOn, sortWith, insert, zip, zipWith, unzip
  , cycle, scanr1, inits, tails, transpose, unfoldr, nubBy, isPrefixOf
  ) where

import qualified Data.Foldable as Foldable
import qualified Data.List as List
import Kikori.Internal.Base (NonEmpty (..))
import Prelude hiding
  ( break, cycle, drop, dropWhile, filter, head, init, iterate, last, length, map, repeat, reverse, scanl, scanl1
  , scanr, scanr1, span, splitAt, tail, take, takeWhile, unzip, zip, zipWith, (!!)
  )

infixl 9 !!
infixr 5 <|

nonEmpty :: [a] -> Maybe (NonEmpty a)
nonEmpty [] = Nothing
nonEmpty (x : xs) = Just (x :| xs)

fromList :: [a] -> NonEmpty a
fromList xs = maybe (error "NonEmpty.fromList: empty list") id (nonEmpty xs)

toList :: NonEmpty a -> [a]
toList = Foldable.toList

-- | For a list function that keeps at least one element.
lift :: ([a] -> [b]) -> NonEmpty a -> NonEmpty b
lift f = fromList . f . toList

singleton :: a -> NonEmpty a
singleton x = x :| []

cons, (<|) :: a -> NonEmpty a -> NonEmpty a
cons x xs = x :| toList xs
(<|) = cons

uncons :: NonEmpty a -> (a, Maybe (NonEmpty a))
uncons ~(x :| xs) = (x, nonEmpty xs)

append :: NonEmpty a -> NonEmpty a -> NonEmpty a
append = (<>)

appendList :: NonEmpty a -> [a] -> NonEmpty a
appendList xs ys = lift (++ ys) xs

prependList :: [a] -> NonEmpty a -> NonEmpty a
prependList xs = lift (xs ++)

head, last :: NonEmpty a -> a
head (x :| _) = x
last = List.last . toList

tail, init :: NonEmpty a -> [a]
tail (_ :| xs) = xs
init = List.init . toList

length :: NonEmpty a -> Int
length = List.length . toList

(!!) :: NonEmpty a -> Int -> a
xs !! n = toList xs List.!! n

map :: (a -> b) -> NonEmpty a -> NonEmpty b
map = fmap

reverse :: NonEmpty a -> NonEmpty a
reverse = lift List.reverse

intersperse :: a -> NonEmpty a -> NonEmpty a
intersperse separator = lift (List.intersperse separator)

scanl :: Foldable t => (b -> a -> b) -> b -> t a -> NonEmpty b
scanl step start = fromList . List.scanl step start . Foldable.toList

-- EACH of scanl1 scanr1
EACH :: (a -> a -> a) -> NonEmpty a -> NonEmpty a
EACH step = lift (List.EACH step)

scanr :: Foldable t => (a -> b -> b) -> b -> t a -> NonEmpty b
scanr step end = fromList . List.scanr step end . Foldable.toList

iterate :: (a -> a) -> a -> NonEmpty a
iterate f = fromList . List.iterate f

repeat :: a -> NonEmpty a
repeat = fromList . List.repeat

cycle :: NonEmpty a -> NonEmpty a
cycle = lift List.cycle

unfoldr :: (a -> (b, Maybe a)) -> a -> NonEmpty b
unfoldr step seed = case step seed of (x, next) -> x :| maybe [] (toList . unfoldr step) next

-- EACH of inits tails
EACH :: Foldable t => t a -> NonEmpty [a]
EACH = fromList . List.EACH . Foldable.toList

transpose :: NonEmpty (NonEmpty a) -> NonEmpty (NonEmpty a)
transpose = lift (List.map fromList . List.transpose . List.map toList)

isPrefixOf :: Eq a => [a] -> NonEmpty a -> Bool
isPrefixOf prefix = List.isPrefixOf prefix . toList

-- EACH of take drop
EACH :: Int -> NonEmpty a -> [a]
EACH n = List.EACH n . toList

splitAt :: Int -> NonEmpty a -> ([a], [a])
splitAt n = List.splitAt n . toList

-- EACH of takeWhile dropWhile filter
EACH :: (a -> Bool) -> NonEmpty a -> [a]
EACH holds = List.EACH holds . toList

-- EACH of span break partition
EACH :: (a -> Bool) -> NonEmpty a -> ([a], [a])
EACH holds = List.EACH holds . toList

group :: (Foldable t, Eq a) => t a -> [NonEmpty a]
group = groupBy (==)

groupBy :: Foldable t => (a -> a -> Bool) -> t a -> [NonEmpty a]
groupBy same = List.map fromList . List.groupBy same . Foldable.toList

groupWith :: (Foldable t, Eq b) => (a -> b) -> t a -> [NonEmpty a]
groupWith key = groupBy (\a b -> key a == key b)

groupAllWith :: Ord b => (a -> b) -> [a] -> [NonEmpty a]
groupAllWith key = groupWith key . List.sortOn key

nub :: Eq a => NonEmpty a -> NonEmpty a
nub = lift List.nub

nubBy :: (a -> a -> Bool) -> NonEmpty a -> NonEmpty a
nubBy same = lift (List.nubBy same)

sort :: Ord a => NonEmpty a -> NonEmpty a
sort = lift List.sort

sortBy :: (a -> a -> Ordering) -> NonEmpty a -> NonEmpty a
sortBy order = lift (List.sortBy order)

sortOn, sortWith :: Ord b => (a -> b) -> NonEmpty a -> NonEmpty a
sortOn key = lift (List.sortOn key)
sortWith = sortOn

insert :: (Foldable t, Ord a) => a -> t a -> NonEmpty a
insert x = fromList . List.insert x . Foldable.toList

zip :: NonEmpty a -> NonEmpty b -> NonEmpty (a, b)
zip = zipWith (,)

zipWith :: (a -> b -> c) -> NonEmpty a -> NonEmpty b -> NonEmpty c
zipWith f ~(x :| xs) ~(y :| ys) = f x y :| List.zipWith f xs ys

unzip :: Functor f => f (a, b) -> (f a, f b)
unzip pairs = (fst <$> pairs, snd <$> pairs)
