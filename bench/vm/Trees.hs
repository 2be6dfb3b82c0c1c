-- Trees: builds and walks many short-lived trees beside one that stays.
data Tree = Leaf | Node Tree Int Tree

build :: Int -> Int -> Tree
build _ 0 = Leaf
build label depth = Node (build (2 * label) (depth - 1)) label (build (2 * label + 1) (depth - 1))

total :: Tree -> Int
total Leaf = 0
total (Node left label right) = total left + label + total right

main :: IO ()
main = do
  let lasting = build 1 18
  print (total lasting)
  mapM_ (\depth -> print (sum [total (build i depth) | i <- [1 .. 2 ^ (19 - depth)]])) [4, 8, 12, 16]
  print (total lasting)
