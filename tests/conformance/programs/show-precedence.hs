import Data.Int

data Expr = Lit Int | Expr :+ Expr | Expr :* Expr | Neg Expr | Expr `Pow` Double deriving Show
data Op = (:%:) Int Int | Op {(<+>) :: Int, plain :: Maybe Int8} | Unit {} deriving Show
newtype Hex = Hex Int
newtype Poly = Poly [Int]

infixl 6 :+
infixl 7 :*

instance Show Hex where
  show (Hex n) = '#' : show n
  showList hs = showChar '<' . foldr ((.) . shows) id hs . showChar '>'

instance Show Poly where
  showsPrec d (Poly cs) = showParen (d > 6) (foldr1 (\a b -> a . showString " + " . b) [showsPrec 7 c . showString "x^" . shows k | (c, k) <- zip cs [0 ..]])

main :: IO ()
main = do
  print (Lit 1 :+ Lit (-2) :* Neg (Lit 3 :+ Lit 4), Lit 2 `Pow` (-0.5))
  print ((:%:) 1 (-2), Just Op {(<+>) = -1, plain = Just (-128)}, Unit)
  print (Hex 1, [Hex 1, Hex 2], Just (Hex 3), [[Hex 4], []], Just (Poly [1, -2]), [Poly [3]])
  print ((1, 'a', "b", 2.5, (), [LT], Left 1 :: Either Int ()), (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
  print (['\0' .. '\160'], show (show "\""), take 5 (show [1 ..]), take 4 (show (cycle "ab")))
  putStrLn (showsPrec 11 (-5 :: Int) "" ++ showsPrec 6 (-5 :: Integer) "" ++ showsPrec 7 (-5 :: Int64) "")
