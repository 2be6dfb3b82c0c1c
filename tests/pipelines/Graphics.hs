-- Pixels and vertices. Each exported function is one kernel with no temporaries.
module Graphics (toHsv, premultiply, rgb565, boxBlur, sobel, dither, mirror, downsample, skin, rotate, mandelbrot, bezier, hitSphere, centroid, countBright, posterise) where

import Data.Bits hiding (rotate)
import Data.Complex
import Data.Int
import Data.Maybe (fromMaybe)
import qualified Data.Vector.Unboxed as V
import Data.Word

type Plane = V.Vector Word8
type Floats = V.Vector Float

toHsv :: V.Vector (Float, Float, Float) -> V.Vector (Float, Float, Float)
toHsv = V.map convert
  where
    convert (r, g, b) = (hue, if high == 0 then 0 else chroma / high, high)
      where
        (high, low) = (maximum [r, g, b], minimum [r, g, b])
        chroma = high - low
        hue
          | chroma == 0 = 0
          | high == r = let h = (g - b) / chroma in if h < 0 then h + 6 else h
          | high == g = (b - r) / chroma + 2
          | otherwise = (r - g) / chroma + 4

premultiply :: V.Vector Word32 -> V.Vector Word32
premultiply = V.map $ \pixel ->
  let alpha = pixel `shiftR` 24
      channel n = ((pixel `shiftR` n .&. 255) * alpha + 127) `div` 255
   in foldr (.|.) (alpha `shiftL` 24) [channel n `shiftL` n | n <- [0, 8, 16]]

rgb565 :: Plane -> Plane -> Plane -> V.Vector Word16
rgb565 = V.zipWith3 (\r g b -> sum (zipWith3 field [r, g, b] [5, 6, 5] [11, 5, 0]))
  where field value bits place = fromIntegral (value `shiftR` (8 - bits)) `shiftL` place

boxBlur :: Plane -> Plane
boxBlur row = V.generate n (\i -> fromIntegral (sum [at (i + d) | d <- [-2 .. 2]] `div` 5))
  where
    n = V.length row
    at i = fromIntegral (row V.! max 0 (min (n - 1) i)) :: Int

sobel :: Int -> Plane -> Plane
sobel width image = V.generate (V.length image - 2 * width - 2) edge
  where
    edge i = fromIntegral (min 255 (abs (convolve i across) + abs (convolve i down)))
    convolve i weights = sum [w * fromIntegral (image V.! (i + y * width + x)) | (y, ws) <- zip [0 ..] weights, (x, w) <- zip [0 ..] ws, w /= 0] :: Int16
    across = [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]]
    down = [[-1, -2, -1], [0, 0, 0], [1, 2, 1]]

dither :: Int -> Plane -> V.Vector Bool
dither width = V.imap (\i p -> let (y, x) = i `divMod` width in p > 16 * bayer V.! (4 * (y `mod` 4) + x `mod` 4))
  where bayer = V.fromList [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5]

mirror :: Plane -> Plane
mirror row = V.zipWith (\a b -> fromIntegral ((fromIntegral a + fromIntegral b + 1 :: Word16) `div` 2)) row (V.reverse row)

downsample :: Floats -> Floats
downsample xs = V.generate (V.length xs `quot` 2) (\i -> (xs V.! (2 * i) + xs V.! (2 * i + 1)) / 2)

data Vec a = Vec a a a

instance Functor Vec where
  fmap f (Vec x y z) = Vec (f x) (f y) (f z)

instance Applicative Vec where
  pure x = Vec x x x
  Vec f g h <*> Vec x y z = Vec (f x) (g y) (h z)

instance Foldable Vec where
  foldr f end (Vec x y z) = f x (f y (f z end))

dot, cross' :: Vec Float -> Vec Float -> Float
dot a b = sum (liftA2 (*) a b)
cross' (Vec x y _) (Vec u v _) = x * v - y * u

cross :: Vec Float -> Vec Float -> Vec Float
cross a b = Vec (cross' (turn a) (turn b)) (cross' (turn (turn a)) (turn (turn b))) (cross' a b)
  where turn (Vec x y z) = Vec y z x

triple :: Vec a -> (a, a, a)
triple (Vec x y z) = (x, y, z)

-- Two bones for each vertex, from a table of 3x4 matrices.
skin :: Floats -> V.Vector (Word8, Word8, Float) -> V.Vector (Float, Float, Float) -> V.Vector (Float, Float, Float)
skin bones = V.zipWith $ \(first, second, weight) (x, y, z) ->
  let moved bone = fmap (\row -> sum (zipWith (\column c -> c * bones V.! (12 * fromIntegral bone + 4 * row + column)) [0 ..] [x, y, z, 1])) (Vec 0 1 2)
   in triple ((\a b -> weight * a + (1 - weight) * b) <$> moved first <*> moved second)

rotate :: (Float, Float, Float, Float) -> V.Vector (Float, Float, Float) -> V.Vector (Float, Float, Float)
rotate (w, i, j, k) = V.map $ \(x, y, z) ->
  let (axis, v) = (Vec i j k, Vec x y z)
      t = (2 *) <$> cross axis v
   in triple ((\a b c -> a + w * b + c) <$> v <*> t <*> cross axis t)

mandelbrot :: V.Vector (Complex Float) -> V.Vector Int32
mandelbrot = V.map (\c -> go c 0 0)
  where
    go c z count
      | count == 24 || realPart z ^ 2 + imagPart z ^ 2 > 4 = count
      | otherwise = go c (z * z + c) (count + 1)

bezier :: (Float, Float, Float, Float) -> Floats -> Floats
bezier (a, b, c, d) = V.map (\t -> reduce t [a, b, c, d])
  where
    reduce _ [point] = point
    reduce t points = reduce t (zipWith (\p q -> p + t * (q - p)) points (drop 1 points))

hitSphere :: Float -> V.Vector (Float, Float, Float) -> Floats
hitSphere radius = V.map (\(x, y, z) -> fromMaybe (-1) (distance (Vec x y z)))
  where
    centre = Vec 0 0 1
    distance ray = do
      let b = dot ray centre
      root <- squareRoot (b * b - dot ray ray * (dot centre centre - radius * radius))
      let t = (b - root) / dot ray ray
      if t > 0 then Just t else Nothing
    squareRoot x = if x < 0 then Nothing else Just (sqrt x)

centroid :: Floats -> Floats -> (Float, Float)
centroid xs weights = (V.sum (V.zipWith (*) xs' weights') / V.sum weights', V.maximum xs')
  where (xs', weights') = V.unzip (V.zip xs (V.map abs weights))

countBright :: Word8 -> Plane -> (Int, Bool)
countBright level pixels = (V.foldl' (\n p -> if p > level then n + 1 else n) 0 pixels, V.any (== 255) pixels)

posterise :: Plane -> Plane
posterise = V.map $ \p -> case p `shiftR` 6 of
  0 -> 0
  1 -> 85
  2 -> 170
  _ -> 255
