-- Arithmetic: bodies under gravity, in records of doubles.
data Vec = Vec !Double !Double !Double
data Body = Body {mass :: !Double, position :: !Vec, velocity :: !Vec}

plus :: Vec -> Vec -> Vec
plus (Vec a b c) (Vec x y z) = Vec (a + x) (b + y) (c + z)

scale :: Double -> Vec -> Vec
scale k (Vec x y z) = Vec (k * x) (k * y) (k * z)

size :: Vec -> Double
size (Vec x y z) = sqrt (x * x + y * y + z * z + 0.01)

step :: [Body] -> [Body]
step bodies = foldr seq moved moved
  where
    moved = map move bodies
    move (Body m p v) = let v' = foldr (plus . pull p) v bodies in Body m (p `plus` scale 0.01 v') v'
    pull p other = let d = position other `plus` scale (-1) p in scale (0.01 * mass other / size d ^ 3) d

main :: IO ()
main = print (map (size . position) (run (15000 :: Int) start))
  where
    start = [Body k (Vec k (1 / k) 0) (Vec 0 (k - 3) 0.1) | k <- [1 .. 5]]
    run n bodies = if n == 0 then bodies else run (n - 1) $! step bodies
