import Control.Monad
import Data.List

queens :: Int -> [[Int]]
queens n = foldM place [] [1 .. n]
  where place qs _ = [q : qs | q <- [1 .. n] \\ qs, and [abs (q - c) /= d | (d, c) <- zip [1 ..] qs]]

solve :: [Int] -> [[Int]]
solve grid = case [(length options, i, options) | (i, 0) <- zip [0 ..] grid, let options = [1 .. 4] \\ seen i] of
  [] -> [grid]
  open -> do
    let (_, i, options) = minimum open
    digit <- options
    solve (take i grid ++ digit : drop (i + 1) grid)
  where
    seen i = [v | (j, v) <- zip [0 ..] grid, or (zipWith (==) (units i) (units j))]
    units :: Int -> [Int]
    units i = let (r, c) = i `divMod` 4 in [r, c, r `div` 2 * 2 + c `div` 2]

main :: IO ()
main = do
  print (map (length . queens) [1 .. 7], head (queens 8))
  print (solve [1, 0, 0, 0, 0, 0, 3, 0, 0, 4, 0, 0, 0, 0, 0, 2])
  print $ do
    [a, b, c] <- replicateM 3 [0 .. 9 :: Int]
    guard (a > 0 && a ^ 3 + b ^ 3 + c ^ 3 == 100 * a + 10 * b + c)
    return (concatMap show [a, b, c])
