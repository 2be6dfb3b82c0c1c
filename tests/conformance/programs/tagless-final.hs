{-# LANGUAGE RankNTypes #-}

class Language r where
  int :: Int -> r Int
  add :: r Int -> r Int -> r Int
  lam :: (r a -> r b) -> r (a -> b)
  app :: r (a -> b) -> r a -> r b
  ifZero :: r Int -> r a -> r a -> r a

newtype Value a = Value {value :: a}
newtype Source a = Source {source :: Int -> ShowS}
newtype Program a = Program {program :: forall r. Language r => r a}

instance Language Value where
  int = Value
  add (Value a) (Value b) = Value (a + b)
  lam f = Value (value . f . Value)
  app (Value f) (Value a) = Value (f a)
  ifZero (Value n) yes no = if n == 0 then yes else no

form :: String -> [Int -> ShowS] -> Source a
form name parts = Source (\depth -> showParen True (showString name . foldr (\p rest -> showChar ' ' . p depth . rest) id parts))

instance Language Source where
  int n = Source (const (shows n))
  add a b = form "+" [source a, source b]
  lam f = form "fn" [\d -> let v = showChar 'x' . shows d in v . showChar ' ' . source (f (Source (const v))) (d + 1)]
  app f a = form "call" [source f, source a]
  ifZero n yes no = form "if0" [source n, source yes, source no]

main :: IO ()
main = mapM_ (\p -> putStrLn (source (program p) 0 " = " ++ show (value (program p))))
  [ Program (twice `app` lam (\x -> add x x) `app` int 5), Program (ifZero (add (int 1) (int (-1))) (int 7) (int 8)) ]
  where
    twice :: Language r => r ((a -> a) -> a -> a)
    twice = lam (\f -> lam (app f . app f))
