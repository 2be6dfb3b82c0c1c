-- Trees: walks the syntax tree of a small imperative program, in a state monad.
newtype State s a = State {runState :: s -> (a, s)}

instance Functor (State s) where
  fmap f m = m >>= pure . f

instance Applicative (State s) where
  pure x = State (\s -> (x, s))
  mf <*> mx = mf >>= \f -> fmap f mx

instance Monad (State s) where
  m >>= k = State (\s -> case runState m s of (x, next) -> runState (k x) next)

data Expr = Number Int | Variable String | Binary (Int -> Int -> Int) Expr Expr
data Statement = String := Expr | While Expr [Statement]
type Memory = [(String, Int)]

evaluate :: Expr -> State Memory Int
evaluate (Number n) = pure n
evaluate (Variable name) = State (\memory -> (maybe 0 id (lookup name memory), memory))
evaluate (Binary op a b) = op <$> evaluate a <*> evaluate b

execute :: Statement -> State Memory ()
execute (name := expr) = do
  value <- evaluate expr
  value `seq` State (\memory -> ((), (name, value) : filter ((/= name) . fst) memory))
execute loop@(While test body) = do
  value <- evaluate test
  if value == 0 then pure () else mapM_ execute body >> execute loop

main :: IO ()
main = print (lookup "total" (snd (runState (mapM_ execute program) [])))
  where
    [n, total] = map Variable ["n", "total"]
    program =
      [ "n" := Number 300000,
        While n ["total" := Binary mod (Binary (+) total (Binary (*) n n)) (Number 1000003), "n" := Binary (-) n (Number 1)]
      ]
