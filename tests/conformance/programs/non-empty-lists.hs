import Data.List.NonEmpty (NonEmpty (..), (<|))
import qualified Data.List.NonEmpty as N

main :: IO ()
main = do
  let xs = 3 :| [1, 4, 1, 5] :: NonEmpty Int
  print (xs, Just (-1 <| xs), N.head xs, N.last xs, N.tail xs, N.init xs, N.length xs, xs N.!! 2)
  print (N.sort xs, N.reverse xs, N.nub xs, N.map (* 2) xs, N.zip xs (N.iterate succ 'a'), N.uncons xs)
  print (N.group "aabccc", N.groupAllWith odd [1 .. 6], N.nonEmpty "", N.toList (N.scanl (+) 0 xs))
  print (N.take 2 xs, N.span odd xs, N.partition (> 2) xs, N.filter even xs, N.insert 2 [1, 3], N.sortWith negate xs)
  print (xs >>= \x -> x :| [0], (,) <$> ('a' :| "b") <*> (1 :| [2]), maximum xs, xs < 3 :| [2], xs <> pure 9)
  print (read "1 :| [2,3]" :: NonEmpty Int)
