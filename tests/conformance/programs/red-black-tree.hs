import Data.Foldable
import Data.Monoid

data Colour = R | B deriving (Eq, Show)
data Tree a = E | T Colour (Tree a) a (Tree a) deriving Show

instance Foldable Tree where
  foldMap _ E = mempty
  foldMap f (T _ l x r) = foldMap f l <> f x <> foldMap f r

insert :: Ord a => a -> Tree a -> Tree a
insert x t = case go t of T _ l y r -> T B l y r
  where
    go E = T R E x E
    go s@(T c l y r)
      | x < y = balance c (go l) y r
      | x > y = balance c l y (go r)
      | otherwise = s
    balance B (T R (T R a p b) q c) r d = T R (T B a p b) q (T B c r d)
    balance B (T R a p (T R b q c)) r d = T R (T B a p b) q (T B c r d)
    balance B a p (T R (T R b q c) r d) = T R (T B a p b) q (T B c r d)
    balance B a p (T R b q (T R c r d)) = T R (T B a p b) q (T B c r d)
    balance c l y r = T c l y r

depth :: Tree a -> Int
depth E = 0
depth (T _ l _ r) = 1 + max (depth l) (depth r)

main :: IO ()
main = do
  let small = foldr insert E "kikori"
      big = foldl' (flip insert) E [n * n `mod` 10007 | n <- [1 .. 8000 :: Int]]
  print small
  print (toList small, length big, depth big, sum big, minimum big, maximum big, 49 `elem` big, null big)
  print (foldl (flip (:)) [] small, foldr1 max small, foldl1 min small, foldr' (:) [] small, product (insert 2 (insert 21 E)))
  print (find (> 5000) big, getAll (foldMap (All . (> 0)) big), concatMap (replicate 2) small, notElem 'z' small)
  for_ small print
  foldlM (\n c -> n + 1 <$ putChar c) (0 :: Int) small >>= print
  foldrM (\c n -> n + 1 <$ putChar c) (0 :: Int) small >>= print
