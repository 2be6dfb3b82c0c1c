-- The less used functions and instances of the library.
import Control.Applicative
import Data.List.NonEmpty (NonEmpty (..))
import qualified Data.List.NonEmpty as N
import Data.Monoid
import Data.Traversable
import Data.Void
import Data.Word

main :: IO ()
main = do
  print (map bitReverse8 [1, 6, 0xF1], bitReverse16 0x1234, bitReverse32 0x12345678, bitReverse64 0x0123456789ABCDEF)
  print (foldMap Alt [Nothing, Just 1, Just 2], foldMap (Ap . Just) ["a", "b"], mempty :: Ap [] String)
  print ((+) <$> First (Just 1) <*> pure 2, Last (Just 1) >> Last Nothing :: Last Int)
  print (ZipList "ab" <|> ZipList "wxyz", ("a", Sum 1, Any False, [1], ()) <> mempty)
  mapAccumM (\total x -> (total + x, total) <$ print x) 0 [1, 2, 3] >>= print
  print (forAccumM 0 "ab" (\n c -> [(n + 1, c), (n, '-')]), vacuous [] :: [Int])
  let digits = N.unfoldr (\n -> (n `mod` 10, if n < 10 then Nothing else Just (n `div` 10))) 2021
  print (digits, N.take 6 (N.cycle digits), N.scanr1 (+) digits, N.nubBy (==) digits, [1] `N.isPrefixOf` digits)
  print (N.inits "ab", N.tails "ab", N.transpose (digits :| [7 :| [8]]), N.insert 1 (Just 0))
