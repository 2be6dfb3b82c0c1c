-- Arithmetic: recursion and loops on machine integers.
fibonacci :: Int -> Int
fibonacci n = if n < 2 then n else fibonacci (n - 1) + fibonacci (n - 2)

steps :: Int -> Int -> Int
steps count 1 = count
steps count n = steps (count + 1) (if even n then n `div` 2 else 3 * n + 1)

main :: IO ()
main = print (fibonacci 30, maximum [(steps 0 n, n) | n <- [1 .. 30000]])
