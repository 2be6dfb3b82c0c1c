import Data.Complex
import Text.Printf

fft :: [Complex Double] -> [Complex Double]
fft [x] = [x]
fft xs = zipWith (+) evens twisted ++ zipWith (-) evens twisted
  where
    (evens, odds) = case foldr (\x (a, b) -> (x : b, a)) ([], []) xs of (a, b) -> (fft a, fft b)
    twisted = zipWith (\k z -> cis (-2 * pi * k / fromIntegral (length xs)) * z) [0 ..] odds

-- The platform's elementary functions may differ in their last bit.
rounded :: Complex Double -> String
rounded (x :+ y) = printf "%.9f%+.9fi" x y

main :: IO ()
main = do
  let z = 3 :+ (-4) :: Complex Double
      w = 0.5 :+ 1.25
  print (z, Just z, z + w, z * w, z / w, conjugate z, abs z, signum z, negate z, z ^ 3, recip z, sqrt z, sqrt (-4 :: Complex Float))
  print (magnitude (3e300 :+ 4e300 :: Complex Double), magnitude (3e-320 :+ 4e-320 :: Complex Double), phase (0 :: Complex Float))
  print [magnitude (scaleFloat k 0.7 :+ scaleFloat k y) :: Float | k <- [-148, -100, -41, -39, 59, 61, 127], y <- [0, 0.3]]
  print (realPart z, imagPart z, fmap round z, sum z, read "1.5 :+ (-2)" :: Complex Double, realToFrac (2.5 :: Float) :: Complex Double)
  print (0 ** z, 0 ** 0 :: Complex Double, 0 ** negate z, z == 3 :+ (-4))
  mapM_ (\f -> putStrLn (unwords [rounded (f v) | v <- [z, w, negate w]]))
    [exp, log, sin, cos, tan, sinh, cosh, tanh, asin, acos, atan, asinh, acosh, atanh, (** w), uncurry mkPolar . polar]
  mapM_ (putStrLn . rounded) (fft [1, 2, 3, 4, 0, -1, 5, 2])
