import Data.List (sortBy)
import Data.List.NonEmpty (NonEmpty (..))
import Data.Monoid
import Data.Ord
import Data.Semigroup (Arg (..), Max (..), Min (..), sconcat, stimes)
import qualified Data.Semigroup as S

main :: IO ()
main = do
  print (foldMap (\x -> (Sum x, Product x, Any (x > 3), All (x > 3))) [1 .. 5 :: Int])
  print (foldMap (First . Just) "abc", foldMap (Last . Just) "abc", mempty :: First Int, foldMap (Dual . show) [1, 2, 3])
  print (appEndo (foldMap (Endo . (:)) "abc") "!", (show <> const "," <> show) 7)
  print (Min 3 <> Min 1, Max 'a' <> Max 'q', mempty :: Max Int, sconcat (S.First 1 :| [S.First 2]), S.Last 1 <> S.Last 2)
  print (stimes 3 "ab", stimes 0 "ab", stimes 5 (Sum 2), stimes 10 (Product 2), stimes 5 (Max 1), stimes 3 (1 :| [2]))
  print (minimum [Arg 2 'a', Arg 1 'b', Arg 1 'c'], maximum [Arg 2 'a', Arg 2 'b'])
  print (Just "a" <> Nothing <> Just "b", mconcat [EQ, GT, LT], Left 1 <> Right 'x' <> Right 'y', mempty :: ((), String))
  print (sortBy (comparing length <> comparing Down) (words "bb a ccc ab c"))
  print (Down 3, Just (Down (-1)), getDown (Down 2 + 1), max (Down 1) (Down 2), minBound :: Down Bool, clamp (1, 5) 9)
  print (Sum 2 * 4 - 1, fmap (+ 1) (Product 1), read "Sum {getSum = -3}" :: Sum Int, read "Down 3" :: Down Int)
  (putStr "a" <> putStrLn "b") >> mconcat [pure "x", pure "y"] >>= putStrLn
