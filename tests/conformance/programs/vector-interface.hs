import qualified Data.Vector.Unboxed as V
import Data.Word
import Data.Int
import Data.Complex
import Control.Monad
import Data.List (foldl')
data P = P { name :: String, g :: Float, mode :: Maybe Float }
apply1 :: (Float -> Float) -> V.Vector Float -> V.Vector Float
apply1 f xs = V.map (f . f) xs
{-# NOINLINE apply1 #-}
fx :: P -> V.Vector Float -> V.Vector Float
fx p = V.map (\x -> maybe (x * g p) (+ x) (mode p))
{-# NOINLINE fx #-}
main :: IO ()
main = do
  let v = V.fromList [3,1,4,1,5,9,2,6 :: Int]; e = V.empty :: V.Vector Int; f = V.map fromIntegral v :: V.Vector Float
      z = V.zip v f
  print (v, e, z, Just v, V.replicate 2 (), V.fromList "ab", V.map even v)
  print (V.length v, V.null e, v V.!? 8, V.head v, V.last v, V.slice 1 2 v, V.init v, V.tail v, V.take (-1) v, V.drop 99 v, V.splitAt 3 v)
  print (V.uncons v, V.unsnoc e, V.singleton 'x', V.iterateN 4 (*2) (1::Int), V.unfoldr (\n -> if n > 3 then Nothing else Just (n, n+1)) (0::Int))
  print (V.enumFromN (1.5::Double) 3, V.enumFromStepN (250::Word8) 3 4, V.enumFromTo (1::Int) 0, V.enumFromTo (1::Double) 3.5, V.enumFromTo 'a' 'e', V.enumFromThenTo (10::Int) 8 1, V.enumFromTo (250::Word8) 255, V.enumFromTo (-128::Int8) (-126))
  print (V.cons 0 v, V.snoc v 0, v V.++ e, V.concat [v,e,v], V.reverse v, v V.// [(0,7),(0,8)], V.accum (+) v [(1,2),(1,3)], V.backpermute v (V.fromList [7,0]))
  print (V.update v (V.fromList [(2,0)]), V.indexed f, V.concatMap (\x -> V.replicate x x) (V.take 3 v), V.uniq (V.fromList [1,1,2,1::Int]), V.mapMaybe (\x -> if x > 3 then Just (x*2) else Nothing) v)
  print (V.takeWhile (<5) v, V.dropWhile (<5) v, V.partition even v, V.span odd v, V.break (>4) v, V.elem 9 v, V.notElem 9 v, V.find (>4) v, V.findIndex (>9) v, V.findIndices even v, V.elemIndex 1 v, V.elemIndices 1 v)
  print (V.foldl (-) 0 v, V.foldr (-) 0 v, V.foldl1 (-) v, V.foldr1 (-) v, V.foldr' (-) 0 v, V.ifoldl (\a i x -> a*2+i*x) 0 v, V.ifoldr (\i x a -> a*2+i*x) 0 v, V.foldr (:) [] v, V.foldMap show v)
  print (V.all (>0) v, V.any (>8) v, V.and (V.map (>1) v), V.sum f, V.product v, V.maximum z, V.minimum v, V.minIndex v, V.maxIndex v, V.maximumBy (\a b -> compare (a `mod` 2) (b `mod` 2)) v, V.minimumBy (\a b -> compare (a `mod` 2) (b `mod` 2)) v, V.maxIndexBy (\a b -> compare (a `mod` 2) (b `mod` 2)) v, V.maximumOn (`mod` 2) v, V.minimumOn (`mod` 2) v)
  print (V.prescanl (+) 0 v, V.postscanl (+) 0 v, V.scanl (-) 0 v, V.scanl1 (-) v, V.prescanr (-) 0 v, V.postscanr (-) 0 v, V.scanr (-) 0 v, V.scanr1 (-) v, V.iscanl (\i a x -> a+i*x) 0 v, V.iscanr (\i x a -> a+i*x) 0 v, V.scanl1 (+) e)
  print (v == v, v < V.reverse v, compare e v, v <> v, mconcat [v, v] == mempty, read "[1,2]" :: V.Vector Int, V.group (V.fromList [1,1,2::Int]), V.constructN 5 (\p -> 1 + V.sum p) :: V.Vector Int, V.constructrN 3 (\p -> 1 + V.length p) :: V.Vector Int)
  print (V.unzip z, V.zipWith3 (\a b c -> a+b+c) v v e, V.map magnitude (V.fromList [3 :+ (4::Double)]), V.sum (V.fromList [1 :+ 2, 3 :+ (4::Float)]), V.fromListN 2 [1::Int ..], V.spanR even v, V.findIndexR odd v)
  V.mapM_ print (V.take 2 z); V.forM v (pure . (+1)) >>= print; V.foldM (\a x -> when (x > 8) (print a) >> pure (a+x)) 0 v >>= print; V.generateM 2 (\i -> print i >> pure i) >>= print
  print (V.mapM (\x -> if x > 0 then Just x else Nothing) v, V.replicateM 2 "ab", V.filterM (const [True,False]) (V.take 2 v))
  print (apply1 (+1) f, fx (P undefined 2 Nothing) f, fx (P "" undefined (Just 1)) f, fx undefined V.empty)
  print (foldl' (\u _ -> V.map (+1) u) v [1..2000::Int], V.sum (V.generate 20000 (\i -> V.sum (V.map (*i) v))))
  print (V.foldr (\x r -> x > 4 || r) undefined v, V.any (\x -> x == 4 || 1 `div` (x - 5) > 9) v)
  print (V.filter fst (V.zip (V.map even v) z), V.filter (const True) (V.replicate 2 ()), V.filter (> 9) e)
