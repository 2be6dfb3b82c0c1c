import Data.Ratio

data Series a = a :> Series a

infixr 5 :>

instance Functor Series where
  fmap f (a :> as) = f a :> fmap f as

instance Num a => Num (Series a) where
  (a :> as) + (b :> bs) = a + b :> as + bs
  (a :> as) * whole@(b :> bs) = a * b :> fmap (a *) bs + as * whole
  negate = fmap negate
  fromInteger n = fromInteger n :> 0
  abs = error "no order"
  signum = error "no order"

instance Fractional a => Fractional (Series a) where
  (a :> as) / (b :> bs) = let q = a / b :> fmap (/ b) (as - q * bs) in q
  fromRational r = fromRational r :> 0

integral :: Fractional a => a -> Series a -> Series a
integral c s = c :> go 1 s where go n (a :> as) = a / n :> go (n + 1) as

terms :: Int -> Series a -> [a]
terms 0 _ = []
terms n (a :> as) = a : terms (n - 1) as

sine, cosine :: Series Rational
sine = integral 0 cosine
cosine = integral 1 (negate sine)

main :: IO ()
main = do
  print (terms 8 (sine / cosine), terms 6 (sine ^ 2 + cosine ^ 2))
  let x = 0 :> 1; catalan = 1 :> catalan * catalan
  print (map numerator (terms 10 (1 / (1 - x - x * x))), terms 12 catalan :: [Integer])
