{-# LANGUAGE LambdaCase #-}
{-# LANGUAGE FlexibleContexts #-}
import Control.Monad

data Free f a = Pure a | Free (f (Free f a))

instance Functor f => Functor (Free f) where fmap = liftM
instance Functor f => Applicative (Free f) where { pure = Pure; (<*>) = ap }
instance Functor f => Monad (Free f) where
  Pure a >>= k = k a
  Free m >>= k = Free (fmap (>>= k) m)

data Console next = Say String next | Ask (String -> next) | Quit

instance Functor Console where
  fmap f = \case
    Say s next -> Say s (f next)
    Ask k -> Ask (f . k)
    Quit -> Quit

newtype Fix f = Fix (f (Fix f))
data ExprF e = Lit Int | Add e e | Neg e

instance Functor ExprF where
  fmap f = \case { Lit n -> Lit n; Add a b -> Add (f a) (f b); Neg a -> Neg (f a) }

cata :: Functor f => (f a -> a) -> Fix f -> a
cata algebra (Fix layer) = algebra (cata algebra <$> layer)

adder :: Int -> Free Console ()
adder total = Free (Ask Pure) >>= \case
  "stop" -> Free (Say ("total " ++ show total) (Free Quit))
  line -> do
    Free (Say ("got " ++ line) (Pure ()))
    adder (total + read line)

script :: [String] -> Free Console a -> [String]
script input = \case
  Free (Say s next) -> s : script input next
  Free (Ask k) | line : rest <- input -> script rest (k line)
  _ -> []

main :: IO ()
main = do
  mapM_ putStrLn (script ["4", "38", "stop", "9"] (adder 0))
  let e = Fix (Add (Fix (Lit 2)) (Fix (Neg (Fix (Lit 7)))))
  print (cata (\case { Lit n -> n; Add a b -> a + b; Neg a -> -a }) e)
