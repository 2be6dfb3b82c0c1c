import Control.Monad
import Data.IORef
import Data.List
import GHC.Base (build)
import qualified GHC.Base

digits :: Int -> [Int]
digits n = build (\cons nil -> let go k = if k == 0 then nil else cons (k `rem` 10) (go (k `quot` 10)) in go n)
{-# INLINE digits #-}

main :: IO ()
main = do
  let n = 100000 :: Int
  print (sum (map (^ 2) (filter odd [1 .. n])), length [() | x <- [1 .. 300 :: Int], y <- [x .. 300], (x + y) `mod` 7 == 0])
  print [(a, b, c) | c <- [1 .. 30 :: Int], b <- [1 .. c], a <- [1 .. b], a * a + b * b == c * c]
  print (sum (take 10 (filter even (iterate (+ 3) (1 :: Int)))), product (takeWhile (< 6) [1 ..]), all (> 0) (replicate n 1))
  print (foldl' (-) 0 (map (* 2) [1 .. 5] ++ filter odd [1 .. 9] ++ [7]), foldl (flip (:)) [] (concatMap digits [12, 345]))
  print (sum (zipWith (*) [1 .. n] (cycle [1, -1])), maximum [x * (20 - x) | x <- [0, 3 .. 20]], GHC.Base.foldr (:) [0] (digits 987))
  print (map succ (map (* 2) (digits 405)), filter (> 1) (filter odd (digits 13579)), concat [[x, x] | x <- "ab"] ++ "!")
  print (sum [sin x | x <- [0, 0.5 .. 3 :: Double]] > 3, length (zip3 [1 ..] "abc" (repeat ())), or [x > n | x <- [1 ..]])
  total <- newIORef 0
  forM_ [1 .. 300] $ \i -> forM_ (filter (\j -> i `mod` j == 0) [1 .. i]) $ \j -> modifyIORef' total (+ j)
  readIORef total >>= \t -> print (t :: Int)
  forM_ (zip [1 :: Int ..] (words "one two")) print
