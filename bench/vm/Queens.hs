-- Lists: counts the placements of ten queens, by backtracking in a comprehension.
placements :: Int -> [[Int]]
placements size = go size
  where
    go 0 = [[]]
    go row = [column : above | above <- go (row - 1), column <- [1 .. size], safe column above]
    safe column above = and [column /= c && abs (column - c) /= distance | (distance, c) <- zip [1 ..] above]

main :: IO ()
main = print (length (placements 10))
