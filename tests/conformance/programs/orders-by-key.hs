-- Orders that disagree with equality, or are partial, show which methods call which.
import Data.List (insert, sort, sortOn)
import Data.Maybe (listToMaybe)
import Data.Monoid (Sum (..))
import Data.Ord (Down (..))

data Job = Job Int Char deriving (Eq, Show)

instance Ord Job where
  Job a _ <= Job b _ = a <= b

data Bid = Bid Int Char deriving (Eq, Show)

instance Ord Bid where
  compare (Bid a _) (Bid b _) = if a < b then LT else GT

newtype Wrapped a = Wrapped a deriving (Eq, Ord)
data Boxed a = Boxed a deriving (Eq, Ord)
data Many a = A | B | C | D | E | F | G a deriving (Eq, Ord)

tests :: Ord a => a -> a -> String
tests a b = [if holds then 'T' else 'F' | holds <- [a < b, a <= b, a > b, a >= b]] ++ show (compare a b)

everywhere :: forall a. Ord a => a -> a -> IO ()
everywhere a b = putStrLn . unwords $
  [tests a b, via (: []), via Wrapped, via Boxed, via (listToMaybe . pure), via G, via Down, via Sum, via (, ()), via ((),)]
  where
    via :: Ord b => (a -> b) -> String
    via wrap = tests (wrap a) (wrap b)

sorted :: (Ord a, Show a) => [a] -> IO ()
sorted xs = print (sort xs, sortOn id xs, maximum xs, minimum xs, foldr insert [] xs)

main :: IO ()
main = do
  everywhere (Job 1 'a') (Job 1 'b')
  everywhere (Bid 1 'a') (Bid 1 'b')
  everywhere (0 / 0) 1
  sorted (zipWith Job [1, 1, 0, 2, 1, 0] ['a' ..])
  sorted (zipWith Bid [1, 1, 0, 2, 1, 0] ['a' ..])
  sorted [3, 0 / 0, 1, 2, 0 / 0, 0]
