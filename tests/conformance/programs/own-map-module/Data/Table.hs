module Data.Table (Table, empty, insertWith, lookup, map, filter, toList) where

import qualified Data.List as List
import Prelude hiding (filter, lookup, map)

data Table k v = Tip | Bin !(Table k v) !k v !(Table k v)

instance (Show k, Show v) => Show (Table k v) where
  showsPrec d t = showParen (d > 10) (showString "fromList " . shows (toList t))

instance Foldable (Table k) where
  foldr f z = foldr (f . snd) z . toList

empty :: Table k v
empty = Tip

insertWith :: Ord k => (v -> v -> v) -> k -> v -> Table k v -> Table k v
insertWith _ k v Tip = Bin Tip k v Tip
insertWith f k v (Bin l j w r) = case compare k j of
  LT -> Bin (insertWith f k v l) j w r
  EQ -> Bin l j (f v w) r
  GT -> Bin l j w (insertWith f k v r)

lookup :: Eq k => k -> Table k v -> Maybe v
lookup k = List.lookup k . toList

map :: (v -> w) -> Table k v -> Table k w
map _ Tip = Tip
map f (Bin l k v r) = Bin (Data.Table.map f l) k (f v) (map f r)

filter :: Ord k => (v -> Bool) -> Table k v -> Table k v
filter keep = foldr (uncurry (insertWith const)) Tip . List.filter (keep . snd) . toList

toList :: Table k v -> [(k, v)]
toList Tip = []
toList (Bin l k v r) = toList l ++ (k, v) : toList r
