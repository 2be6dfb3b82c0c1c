import Data.List
import Data.Ord

newtype Matrix a = Matrix [[a]] deriving (Eq, Show)

instance Num a => Semigroup (Matrix a) where
  Matrix a <> Matrix b = Matrix [[sum (zipWith (*) row column) | column <- transpose b] | row <- a]

inverse :: (Ord a, Fractional a) => Matrix a -> Matrix a
inverse (Matrix rows) = Matrix (map (drop n) (foldl eliminate augmented [0 .. n - 1]))
  where
    n = length rows
    augmented = [row ++ [fromIntegral (fromEnum (i == j)) | j <- [1 .. n]] | (i, row) <- zip [1 ..] rows]
    eliminate m k = map clear above ++ unit : map clear (delete pivot below)
      where
        (above, below) = splitAt k m
        pivot = maximumBy (comparing (abs . (!! k))) below
        unit = map (/ pivot !! k) pivot
        clear row = zipWith (\x p -> x - row !! k * p) row unit

hilbert :: Fractional a => Int -> Matrix a
hilbert n = Matrix [[recip (fromIntegral (i + j - 1)) | j <- [1 .. n]] | i <- [1 .. n]]

main :: IO ()
main = do
  print (inverse (hilbert 4 :: Matrix Rational))
  print (inverse (hilbert 3 :: Matrix Double) <> hilbert 3)
  print (inverse (hilbert 3 :: Matrix Float))
  print (foldr1 (<>) (replicate 100 (Matrix [[1, 1], [1, 0]])))
