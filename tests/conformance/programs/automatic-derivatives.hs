import Text.Printf

data Dual a = Dual {value :: !a, slope :: !a} deriving Show

chain :: Num a => (a -> a) -> (a -> a) -> Dual a -> Dual a
chain f f' (Dual x dx) = Dual (f x) (f' x * dx)

instance Num a => Num (Dual a) where
  Dual a da + Dual b db = Dual (a + b) (da + db)
  Dual a da * Dual b db = Dual (a * b) (a * db + da * b)
  negate = chain negate (const (-1))
  abs = chain abs signum
  signum = chain signum (const 0)
  fromInteger n = Dual (fromInteger n) 0

instance Fractional a => Fractional (Dual a) where
  recip = chain recip (\x -> -1 / (x * x))
  fromRational r = Dual (fromRational r) 0

instance Floating a => Floating (Dual a) where
  pi = Dual pi 0
  exp = chain exp exp
  log = chain log recip
  sin = chain sin cos
  cos = chain cos (negate . sin)
  sinh = chain sinh cosh
  cosh = chain cosh sinh
  asin = chain asin (\x -> 1 / sqrt (1 - x * x))
  acos x = pi / 2 - asin x
  atan = chain atan (\x -> 1 / (1 + x * x))
  asinh x = log (x + sqrt (x * x + 1))
  acosh x = log (x + sqrt (x * x - 1))
  atanh x = log ((1 + x) / (1 - x)) / 2

derivative :: Num a => (Dual a -> Dual a) -> a -> a
derivative f x = slope (f (Dual x 1))

main :: IO ()
main = do
  print (derivative (\x -> x ^ 5 - 3 * x) 2, derivative (derivative (^ 4)) 3, derivative (\x -> 0.5 / x) (2 :: Rational))
  mapM_ (\f -> printf "%.8f\n" (derivative f (0.3 :: Double))) [sqrt, tan, tanh, acos, atanh, \x -> x ** x, logBase 2]
  print (take 5 (iterate (\x -> let Dual y dy = Dual x 1 ^ 2 - 2 in x - y / dy) (1 :: Rational)))
  print (realToFrac (1.5 :: Double) :: Dual Float)
