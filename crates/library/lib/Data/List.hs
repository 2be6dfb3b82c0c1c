-- | Lists.
module Data.List
  ( -- * Basics
    (++), head, last, tail, init, uncons, unsnoc, singleton, null, length, map, reverse
  , intersperse, intercalate, transpose, subsequences, permutations
    -- * Folds and unfolds
  , foldl, foldl', foldl1, foldl1', foldr, foldr1, concat, concatMap, and, or, any, all
  , sum, product, maximum, minimum, maximumBy, minimumBy
  , scanl, scanl', scanl1, scanr, scanr1, mapAccumL, mapAccumR
  , iterate, iterate', repeat, replicate, cycle, unfoldr
    -- * Sublists
  , take, drop, splitAt, takeWhile, dropWhile, dropWhileEnd, span, break, stripPrefix
  , group, groupBy, inits, tails, isPrefixOf, isSuffixOf, isInfixOf, isSubsequenceOf
    -- * Searching
  , elem, notElem, lookup, find, filter, partition, (!!), (!?), elemIndex, elemIndices, findIndex, findIndices
    -- * Zips
  , zip, zip3, zip4, zip5, zip6, zip7, zipWith, zipWith3, zipWith4, zipWith5, zipWith6, zipWith7
  , unzip, unzip3, unzip4, unzip5, unzip6, unzip7
    -- * Text
  , lines, words, unlines, unwords
    -- * Sets and sorted lists
  , nub, nubBy, delete, deleteBy, (\\), deleteFirstsBy, union, unionBy, intersect, intersectBy
  , sort, sortBy, sortOn, insert, insertBy
    -- * With any integers
  , genericLength, genericTake, genericDrop, genericSplitAt, genericIndex, genericReplicate
  ) where

import Data.Foldable (find, maximumBy, minimumBy)
import Data.Maybe (isJust, listToMaybe)
import Data.Traversable (mapAccumL, mapAccumR)
import Kikori.Internal.Fusion (iterate', unfoldr)
import Kikori.Internal.List (foldl1', scanl')
import Kikori.Internal.Sort
import Kikori.Internal.Zip

infixl 9 !?
infix 5 \\

uncons :: [a] -> Maybe (a, [a])
uncons [] = Nothing
uncons (x : xs) = Just (x, xs)

unsnoc :: [a] -> Maybe ([a], a)
unsnoc [] = Nothing
unsnoc xs = Just (init xs, last xs)

singleton :: a -> [a]
singleton x = [x]

intersperse :: a -> [a] -> [a]
intersperse _ [] = []
intersperse separator (first : others) = first : foldr (\x rest -> separator : x : rest) [] others

intercalate :: [a] -> [[a]] -> [a]
intercalate _ [] = []
intercalate separator (first : others) = first ++ foldr (\xs rest -> separator ++ xs ++ rest) [] others

transpose :: [[a]] -> [[a]]
transpose rows = case filter (not . null) rows of
  [] -> []
  filled -> [x | x : _ <- filled] : transpose [xs | _ : xs <- filled]

subsequences :: [a] -> [[a]]
subsequences list = [] : filled list
  where
    filled [] = []
    filled (x : xs) = [x] : concatMap (\ys -> [ys, x : ys]) (filled xs)

-- | Those that move only the first n elements come first, so the list may be endless.
permutations :: [a] -> [[a]]
permutations list = list : after [] list
  where
    after _ [] = []
    after seen (x : unseen) = concatMap placings (permutations seen) ++ after (x : seen) unseen
      where
        placings [] = []
        placings order@(y : ys) = (x : order ++ unseen) : map (y :) (placings ys)

-- Sublists

dropWhileEnd :: (a -> Bool) -> [a] -> [a]
dropWhileEnd skip = foldr (\x rest -> if skip x && null rest then [] else x : rest) []

stripPrefix :: Eq a => [a] -> [a] -> Maybe [a]
stripPrefix [] ys = Just ys
stripPrefix (x : xs) (y : ys) | x == y = stripPrefix xs ys
stripPrefix _ _ = Nothing

group :: Eq a => [a] -> [[a]]
group = groupBy (==)

groupBy :: (a -> a -> Bool) -> [a] -> [[a]]
groupBy _ [] = []
groupBy same (x : xs) = let (run, rest) = span (same x) xs in (x : run) : groupBy same rest

inits, tails :: [a] -> [[a]]
inits list = [] : zipWith (\n _ -> take n list) [1 ..] list
tails list = list : case list of
  [] -> []
  _ : xs -> tails xs

isPrefixOf, isSuffixOf, isInfixOf, isSubsequenceOf :: Eq a => [a] -> [a] -> Bool
isPrefixOf xs ys = isJust (stripPrefix xs ys)
isSuffixOf xs ys = maybe False (\surplus -> xs == skipAlong surplus ys) (beyond xs ys)
  where
    beyond [] rest = Just rest
    beyond (_ : as) (_ : bs) = beyond as bs
    beyond _ [] = Nothing
    skipAlong (_ : as) (_ : bs) = skipAlong as bs
    skipAlong _ rest = rest
isInfixOf xs ys = isPrefixOf xs ys || case ys of
  [] -> False
  _ : rest -> isInfixOf xs rest
isSubsequenceOf [] _ = True
isSubsequenceOf (x : xs) ys = case dropWhile (x /=) ys of
  [] -> False
  _ : rest -> isSubsequenceOf xs rest

-- Searching

partition :: (a -> Bool) -> [a] -> ([a], [a])
partition holds = foldr (\x ~(yes, no) -> if holds x then (x : yes, no) else (yes, x : no)) ([], [])

(!?) :: [a] -> Int -> Maybe a
xs !? n = if n < 0 then Nothing else listToMaybe (drop n xs)

elemIndex :: Eq a => a -> [a] -> Maybe Int
elemIndex x = findIndex (x ==)

elemIndices :: Eq a => a -> [a] -> [Int]
elemIndices x = findIndices (x ==)

findIndex :: (a -> Bool) -> [a] -> Maybe Int
findIndex wanted xs = listToMaybe (findIndices wanted xs)

findIndices :: (a -> Bool) -> [a] -> [Int]
findIndices wanted = go 0
  where
    go !_ [] = []
    go i (x : xs) = if wanted x then i : go (i + 1) xs else go (i + 1) xs

-- Sets

nub :: Eq a => [a] -> [a]
nub = nubBy (==)

nubBy :: (a -> a -> Bool) -> [a] -> [a]
nubBy same = go []
  where
    go _ [] = []
    go seen (x : xs) = if any (`same` x) seen then go seen xs else x : go (x : seen) xs

delete :: Eq a => a -> [a] -> [a]
delete = deleteBy (==)

deleteBy :: (a -> a -> Bool) -> a -> [a] -> [a]
deleteBy _ _ [] = []
deleteBy same unwanted (x : xs) = if same unwanted x then xs else x : deleteBy same unwanted xs

(\\), union, intersect :: Eq a => [a] -> [a] -> [a]
(\\) = deleteFirstsBy (==)
union = unionBy (==)
intersect = intersectBy (==)

deleteFirstsBy, unionBy, intersectBy :: (a -> a -> Bool) -> [a] -> [a] -> [a]
deleteFirstsBy same xs ys = foldl (flip (deleteBy same)) xs ys
unionBy same xs ys = xs ++ deleteFirstsBy same (nubBy same ys) xs
intersectBy same xs ys = if null xs || null ys then [] else filter (\x -> any (same x) ys) xs

-- With any integers

genericLength :: Num n => [a] -> n
genericLength = foldr (\_ n -> 1 + n) 0

genericTake, genericDrop :: Integral n => n -> [a] -> [a]
genericTake n = take (saturate n)
genericDrop n = drop (saturate n)

genericSplitAt :: Integral n => n -> [a] -> ([a], [a])
genericSplitAt n = splitAt (saturate n)

genericIndex :: Integral n => [a] -> n -> a
genericIndex xs n = xs !! saturate n

genericReplicate :: Integral n => n -> a -> [a]
genericReplicate n = replicate (saturate n)

-- | No program walks further along a list than an Int can count.
saturate :: Integral n => n -> Int
saturate n = fromInteger (max (-1) (min (toInteger (maxBound :: Int)) (toInteger n)))
