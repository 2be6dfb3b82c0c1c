import Control.Applicative
import Control.Arrow ((&&&), (***), (>>>))
import Control.Monad
import Data.Bifunctor
import Data.Bool
import Data.Either
import Data.Function
import Data.Functor
import Data.Maybe
import Data.Tuple

half :: Int -> Maybe Int
half n = n `div` 2 <$ guard (even n)

main :: IO ()
main = do
  print (filterM (const [True, False]) "abc", replicateM 2 "01", zipWithM (\a b -> half (a + b)) [1, 2] [3, 4], mapAndUnzipM (\x -> Just (x, -x)) [1, 2])
  print ((half >=> half) 12, (half <=< half) 6, half =<< Just 4, join [[1], [2, 3]], join (*) 7, msum [Nothing, Just 1, Just 2], mfilter odd (Just 2))
  print (foldM (\a b -> if b == 0 then Left a else Right (a `div` b)) 100 [2, 5, 0, 1], mplus "a" mzero, void (Just 1), succ <$!> Just 1)
  print (do { Just x <- [Just 1, Nothing]; [x, x] }, do { (x : _) <- Just ""; pure x }, liftM3 (,,) (Just 1) (Just 2) (Just 3), "ab" <* "xyz", "ab" *> "xy")
  print ((do { a <- (* 2); b <- (+ 10); return (a + b) }) 3, ("x", 1) >>= \n -> ("y", n + 1), Just 1 <&> (+ 1), [1, 2] $> 'a', empty <|> "z")
  print ((length &&& sum >>> swap >>> show *** negate) [1, 2, 3], bimap succ not (1, True), first succ (Left 1 :: Either Int ()), second length (0, "ab"))
  print (fix (\go n -> if n == 0 then 1 else n * go (n - 1)) 5, bool 'n' 'y' True, applyWhen False negate 1, curry fst 1 2, uncurry (\_ _ -> 0) undefined)
  let es = [Left 1, Right 'a', Left 2]
  print (lefts es, rights es, map isLeft es, fromLeft 0 (es !! 1), fromRight 'z' (es !! 1), catMaybes [Just 1, Nothing], fromJust (Just 1), maybeToList Nothing :: String)
  zipWithM_ (\i s -> unless (i == 2) (putStrLn s)) [1 ..] ["a", "b", "c"]
  foldM_ (\a b -> a + b <$ print a) 0 [1, 2, 3]
