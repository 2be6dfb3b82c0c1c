-- | 'build', for rules that fuse with the library's, and grouping by a key.
module GHC.Exts (build, augment, sortWith, groupWith, the) where

import Data.List (groupBy, sortOn)
import Kikori.Internal.Fusion (augment, build)

sortWith :: Ord b => (a -> b) -> [a] -> [a]
sortWith = sortOn

groupWith :: Ord b => (a -> b) -> [a] -> [[a]]
groupWith key = groupBy (\a b -> key a == key b) . sortOn key

the :: Eq a => [a] -> a
the [] = error "GHC.Exts.the: empty list"
the (x : xs) = if all (== x) xs then x else error "GHC.Exts.the: non-identical list"
