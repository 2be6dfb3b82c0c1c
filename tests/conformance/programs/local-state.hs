import Control.Exception (evaluate)
import Control.Monad
import Control.Monad.ST
import Data.IORef
import Data.STRef
import System.IO.Unsafe

fibonacci :: Int -> Integer
fibonacci n = runST $ do
  pair <- newSTRef (0, 1)
  replicateM_ n (modifySTRef' pair (\(a, b) -> b `seq` (b, a + b)))
  fst <$> readSTRef pair

components :: Int -> [(Int, Int)] -> [Int]
components n edges = runST $ do
  parents <- mapM newSTRef [0 .. n - 1]
  let root i = readSTRef (parents !! i) >>= \p -> if p == i then pure i else root p
  forM_ edges $ \(a, b) -> join (writeSTRef . (parents !!) <$> root a <*> root b)
  mapM root [0 .. n - 1]

main :: IO ()
main = do
  print (fibonacci 90, fibonacci 10, components 6 [(0, 1), (2, 3), (1, 3)])
  counter <- newIORef (0 :: Int)
  let ticket = atomicModifyIORef' counter (\n -> (n + 1, n))
      tickets = unsafeInterleaveIO (liftM2 (:) ticket tickets)
  lazy <- tickets
  ticket >>= print
  _ <- evaluate (lazy !! 2)
  ticket >>= print
  print (take 5 lazy)
