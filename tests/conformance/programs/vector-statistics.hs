import qualified Data.Vector.Unboxed as V
import Data.Word

main :: IO ()
main = do
  let xs = V.generate 1000 (\i -> (i * i + 7 * i) `mod` 101) :: V.Vector Int
      halves = V.map (\x -> fromIntegral x / 2) xs :: V.Vector Double
      histogram = V.accum (+) (V.replicate 6 (0 :: Int)) [(x `div` 20, 1) | x <- V.toList xs]
  print (V.length xs, V.sum xs, V.minimum xs, V.maximum xs, V.maxIndex xs, V.sum halves, histogram)
  print (V.take 6 (V.filter even xs), V.slice 10 4 halves, V.reverse (V.take 3 xs), V.last (V.scanl' (+) 0 xs))
  print (V.unfoldr (\n -> if n > 40 then Nothing else Just (n, n * 3)) (1 :: Word8), V.backpermute xs (V.fromList [5, 0, 5]))
  print (V.zip (V.fromList "abc") (V.enumFromN (0.5 :: Float) 5), V.any (> 99) xs, V.find (> 50) xs, xs V.!? 1000)
  print (V.foldr (:) [] (V.take 3 xs V.++ V.singleton 9), V.fromList [1, 2] < V.fromList [1, 3 :: Int], V.empty :: V.Vector Bool)
  V.mapM_ print (V.imap (,) (V.take 2 halves))
