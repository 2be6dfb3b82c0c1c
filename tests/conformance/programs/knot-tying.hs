import Data.Function (fix)

data Tree = Tip Int | Fork Tree Tree deriving Show
data Ring a = Ring (Ring a) a (Ring a)
data Memo a = Memo a (Memo a) (Memo a)

flatten :: Tree -> Tree
flatten tree = result
  where
    (result, least) = go tree
    go (Tip n) = (Tip least, n)
    go (Fork l r) = let (l', a) = go l; (r', b) = go r in (Fork l' r', min a b)

ring :: [a] -> Ring a
ring xs = first
  where
    (first, final) = link final xs first
    link before [] after = (after, before)
    link before (y : ys) after = let this = Ring before y next; (next, end) = link this ys after in (this, end)

memo :: (Int -> a) -> Int -> a
memo f = \n -> case at n of Memo a _ _ -> a
  where
    table = grow 1
    grow n = Memo (f n) (grow (2 * n)) (grow (2 * n + 1))
    at 1 = table
    at n = case at (n `div` 2) of Memo _ l r -> if even n then l else r

distance :: String -> String -> Int
distance a b = last (last table)
  where
    table = [0 .. length b] : zipWith row (zip [1 ..] a) table
    row (i, x) above = let this = i : zipWith3 (cell x) b (zip above (tail above)) this in this
    cell x y (diagonal, up) left = minimum [diagonal + fromEnum (x /= y), up + 1, left + 1]

main :: IO ()
main = do
  print (flatten (Fork (Tip 5) (Fork (Tip 2) (Tip 9))))
  putStrLn [c | Ring _ c _ <- take 7 (iterate (\(Ring back _ _) -> back) (ring "abc"))]
  print (fix (\self -> memo (\n -> if n < 3 then 1 else self (n - 1) + self (n - 2))) 150 :: Integer)
  print (distance "woodcutter" "wordcounter", take 6 (fix ((1 :) . scanl (+) 1)))
