import Control.Monad

newtype Cont r a = Cont {runCont :: (a -> r) -> r}

instance Functor (Cont r) where fmap f m = Cont (\k -> runCont m (k . f))
instance Applicative (Cont r) where { pure a = Cont ($ a); (<*>) = ap }
instance Monad (Cont r) where m >>= f = Cont (\k -> runCont m (\a -> runCont (f a) k))

callCC :: ((a -> Cont r b) -> Cont r a) -> Cont r a
callCC f = Cont (\k -> runCont (f (\a -> Cont (\_ -> k a))) k)

multiply :: [Integer] -> Cont r Integer
multiply xs = callCC $ \exit -> foldM (\p x -> if x == 0 then exit 0 else return (p * x)) 1 xs

data Stream a = End | Yield a (Stream a)

yield :: a -> Cont (Stream a) ()
yield a = Cont (\k -> Yield a (k ()))

items :: Cont (Stream a) () -> [a]
items m = go (runCont m (const End)) where { go End = []; go (Yield a rest) = a : go rest }

main :: IO ()
main = do
  print (runCont (multiply [1 .. 22]) id, runCont (multiply (3 : 0 : undefined)) id)
  print (take 8 (items (forM_ [1 ..] $ \n -> when (n `mod` 3 /= 0) (replicateM_ 2 (yield n)))))
  print (take 3 (items (forever (yield 'z'))))
  print (length (items (mapM_ yield [1 .. 200000 :: Int])))
