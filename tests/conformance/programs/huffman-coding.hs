{-# LANGUAGE TupleSections #-}
import Data.List
import Data.Ord

data Heap a = Empty | Heap a [Heap a]
data Code = Symbol Char | Split Code Code deriving (Eq, Ord)

instance Ord a => Semigroup (Heap a) where
  Empty <> h = h
  h <> Empty = h
  g@(Heap a as) <> h@(Heap b bs) = if a <= b then Heap a (h : as) else Heap b (g : bs)

instance Ord a => Monoid (Heap a) where
  mempty = Empty

pop :: Ord a => Heap a -> Maybe (a, Heap a)
pop Empty = Nothing
pop (Heap a hs) = Just (a, mconcat hs)

design :: Heap (Int, Code) -> Code
design heap
  | Just ((m, a), rest) <- pop heap, Just ((n, b), others) <- pop rest = design (Heap (m + n, Split a b) [] <> others)
  | Heap (_, code) _ <- heap = code

table :: Code -> [(Char, String)]
table (Symbol c) = [(c, "")]
table (Split a b) = [(c, bit : bits) | (bit, side) <- [('0', a), ('1', b)], (c, bits) <- table side]

main :: IO ()
main = do
  let text = "how much wood would a woodcutter cut"
      code = design (foldMap (\g -> Heap (length g, Symbol (head g)) []) (group (sort text)))
      bits = concat [b | c <- text, Just b <- [lookup c (table code)]]
      next (Symbol c) rest = Just (c, rest)
      next (Split a b) rest = uncons rest >>= \(bit, more) -> next (if bit == '0' then a else b) more
  print (sortBy (comparing (length . snd)) (table code))
  print (length bits, unfoldr (next code) bits, map (,True,) "a" <*> [()], unfoldr pop (foldMap (`Heap` []) "heap"))
