-- Trees: a balanced map with an overloaded key.
import Data.List (foldl')

data Colour = Red | Black
data Map k v = Tip | Bin Colour (Map k v) k v (Map k v)

insertWith :: Ord k => (v -> v -> v) -> k -> v -> Map k v -> Map k v
insertWith combine key value = blacken . go
  where
    blacken (Bin _ l k v r) = Bin Black l k v r
    go Tip = Bin Red Tip key value Tip
    go (Bin c l k v r) = case compare key k of
      LT -> balance c (go l) k v r
      GT -> balance c l k v (go r)
      EQ -> Bin c l k (combine value v) r

balance :: Colour -> Map k v -> k -> v -> Map k v -> Map k v
balance Black (Bin Red (Bin Red a x u b) y v c) z w d = Bin Red (Bin Black a x u b) y v (Bin Black c z w d)
balance Black (Bin Red a x u (Bin Red b y v c)) z w d = Bin Red (Bin Black a x u b) y v (Bin Black c z w d)
balance Black a x u (Bin Red (Bin Red b y v c) z w d) = Bin Red (Bin Black a x u b) y v (Bin Black c z w d)
balance Black a x u (Bin Red b y v (Bin Red c z w d)) = Bin Red (Bin Black a x u b) y v (Bin Black c z w d)
balance c l k v r = Bin c l k v r

instance Foldable (Map k) where
  foldr _ z Tip = z
  foldr f z (Bin _ l _ v r) = foldr f (f v (foldr f z r)) l

main :: IO ()
main = print (length counts, maximum counts)
  where
    keys = take 200000 (iterate (\x -> (x * 48271) `mod` 2147483647) (1 :: Int))
    counts = foldl' (\m key -> insertWith (+) (key `mod` 50000) (1 :: Int) m) Tip keys
