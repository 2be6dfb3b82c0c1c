-- | Values of one of two types.
module Data.Either
  ( Either (..), either, lefts, rights, partitionEithers, isLeft, isRight, fromLeft, fromRight
  ) where

lefts :: [Either a b] -> [a]
lefts es = [a | Left a <- es]

rights :: [Either a b] -> [b]
rights es = [b | Right b <- es]

partitionEithers :: [Either a b] -> ([a], [b])
partitionEithers = foldr (either (\a ~(as, bs) -> (a : as, bs)) (\b ~(as, bs) -> (as, b : bs))) ([], [])

isLeft, isRight :: Either a b -> Bool
isLeft e = either (const True) (const False) e
isRight e = not (isLeft e)

fromLeft :: a -> Either a b -> a
fromLeft absent e = either id (const absent) e

fromRight :: b -> Either a b -> b
fromRight absent e = either (const absent) id e
