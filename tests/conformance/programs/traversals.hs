import Control.Applicative
import Data.Foldable
import Data.Functor.Identity
import Data.List.NonEmpty (NonEmpty (..))
import Data.Traversable

data Tree a = Leaf | Node (Tree a) a (Tree a) deriving (Show, Functor, Foldable, Traversable)

data Checked e a = Bad e | Good a deriving Show

instance Semigroup e => Functor (Checked e) where fmap = liftA
instance Semigroup e => Applicative (Checked e) where
  pure = Good
  Bad e <*> Bad f = Bad (e <> f)
  Bad e <*> _ = Bad e
  _ <*> Bad e = Bad e
  Good f <*> Good a = Good (f a)

main :: IO ()
main = do
  let tree = Node (Node Leaf 1 Leaf) (-2) (Node Leaf (-3) Leaf) :: Tree Int
      check n = if n > 0 then Good n else Bad [n]
  print (traverse check tree, traverse check (abs <$> tree))
  print (mapAccumL (\s x -> (s + x, s)) 0 tree)
  print (mapAccumR (\s x -> (s + x, s)) 0 tree)
  print (sequenceA [Just 1, Nothing], sequence [[1, 2], [3, 4]], sequenceA (Right (Just 'x') :: Either () (Maybe Char)))
  print (traverse (\x -> [x, -x]) ('k', 5), sequenceA [(+ 1), (* 2)] 10, for (1 :| [2]) (\x -> ([x], x * x)))
  print (getZipList (traverse ZipList ["abc", "def"]), ZipList [succ, pred] <*> pure 'm')
  print (fmapDefault (+ 1) (Just 2), foldMapDefault show tree, Identity 3, Const 'c' :: Const Char (), Just (Identity (-1)))
  print (sum (Just 3), length (1, 2), maximum (Right 4 :: Either () Int), concat (Just "ab"), fold ["a", "b"], and Nothing)
  print (take 3 (snd (mapAccumL (\s x -> (s + x, s)) 0 [1 ..])), Just 2 <**> Just (+ 1), liftA3 zip3 ["a"] ["b"] ["c", "d"])
