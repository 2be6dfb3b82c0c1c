import Data.List (nub)
import Data.Maybe (fromMaybe)

data Term = Var String | Lam String Term | Term :$ Term | Let String Term Term | Num Int
data Type = TVar Int | TInt | Type :-> Type deriving Eq
data Scheme = Forall [Int] Type

infixl 9 :$
infixr 5 :->

instance Show Type where
  showsPrec _ (TVar n) = showChar 't' . shows n
  showsPrec _ TInt = showString "Int"
  showsPrec d (a :-> b) = showParen (d > 0) (showsPrec 1 a . showString " -> " . shows b)

type Subst = [(Int, Type)]

resolve :: Subst -> Type -> Type
resolve s t@(TVar n) = maybe t (resolve s) (lookup n s)
resolve s (a :-> b) = resolve s a :-> resolve s b
resolve _ t = t

free :: Type -> [Int]
free t = nub $ case t of { TVar n -> [n]; a :-> b -> free a ++ free b; TInt -> [] }

unify :: Subst -> Type -> Type -> Either String Subst
unify s x y = case (resolve s x, resolve s y) of
  (a, b) | a == b -> Right s
  (TVar n, t) | n `notElem` free t -> Right ((n, t) : s)
  (t, TVar n) | n `notElem` free t -> Right ((n, t) : s)
  (a :-> b, c :-> d) -> unify s a c >>= \s' -> unify s' b d
  (a, b) -> Left ("cannot match " ++ show a ++ " with " ++ show b)

infer :: [(String, Scheme)] -> (Int, Subst) -> Term -> Either String ((Int, Subst), Type)
infer env state@(next, s) term = case term of
  Num _ -> Right (state, TInt)
  Var x -> do
    Forall vs t <- maybe (Left ("unbound " ++ x)) Right (lookup x env)
    pure ((next + length vs, s), resolve (zip vs (map TVar [next ..])) t)
  Lam x body -> fmap (TVar next :->) <$> infer ((x, Forall [] (TVar next)) : env) (next + 1, s) body
  f :$ a -> do
    (afterF, tf) <- infer env state f
    ((n, s'), ta) <- infer env afterF a
    s'' <- unify s' tf (ta :-> TVar n)
    pure ((n + 1, s''), TVar n)
  Let x bound body -> do
    (after@(_, s'), t) <- infer env state bound
    let fixed = concat [free (resolve s' u) | (_, Forall _ u) <- env]
        t' = resolve s' t
    infer ((x, Forall (filter (`notElem` fixed) (free t')) t') : env) after body

main :: IO ()
main = mapM_ (putStrLn . either id (\((_, s), t) -> show (resolve s t)) . infer [] (0, []))
  [ Lam "f" (Lam "g" (Lam "x" (Var "f" :$ Var "x" :$ (Var "g" :$ Var "x"))))
  , Let "id" (Lam "x" (Var "x")) (Var "id" :$ Var "id" :$ Num 1)
  , Lam "x" (Var "x" :$ Var "x")
  , Num 1 :$ Num 2
  , Var (fromMaybe "y" Nothing)
  ]
