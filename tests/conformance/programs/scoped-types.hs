{-# LANGUAGE BangPatterns, NumericUnderscores, ScopedTypeVariables #-}
import Data.Int
import Data.Word

data Proxy a = Proxy
data Zero
data Succ n
newtype Modular n = Modular Int deriving Eq

class Nat n where
  natural :: Proxy n -> Int

instance Nat Zero where natural _ = 0
instance forall n. Nat n => Nat (Succ n) where natural _ = 1 + natural (Proxy :: Proxy n)

instance Nat n => Show (Modular n) where
  show (Modular k) = show k ++ " mod " ++ show (natural (Proxy :: Proxy n))

wrap :: forall n. Nat n => Int -> Modular n
wrap k = Modular (k `mod` natural (Proxy :: Proxy n))

range :: forall a. (Bounded a, Integral a) => Proxy a -> Integer
range _ = toInteger (maxBound :: a) - toInteger (minBound :: a)

mean :: forall a. Fractional a => [a] -> a
mean = go 0 0
  where
    go :: a -> Int -> [a] -> a
    go !total !count [] = total / fromIntegral count
    go total count ((x :: a) : xs) = go (total + x) (count + 1) xs

main :: IO ()
main = do
  print (wrap 1_000 :: Modular (Succ (Succ (Succ Zero))))
  print (range (Proxy :: Proxy Int8), range (Proxy :: Proxy Word32), mean [1 .. 100_000 :: Double], 0xFF_FF, 1_0.2_5e+1_0)
  n :: Int16 <- return 40_000
  print n
