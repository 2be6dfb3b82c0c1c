import GHC.Float
import Numeric

survey :: (RealFloat a, Show a) => [a] -> IO ()
survey xs = do
  print (floatRadix (head xs), floatDigits (head xs), floatRange (head xs), isIEEE (head xs))
  mapM_ (\x -> print (x, decodeFloat x, exponent x, significand x, uncurry encodeFloat (decodeFloat x) `asTypeOf` x, floatToDigits 10 (abs x))) xs
  print [[scaleFloat n x | n <- [minBound, -2090, -1075, -1030, -150, -130, -1, 130, 1030, 2090, maxBound]] | x <- xs]
  print [(isNaN x, isInfinite x, isDenormalized x, isNegativeZero x, signum x, abs x) | x <- xs ++ [1 / 0, 0 / 0]]
  print [(min a b, max a b, compare a b) | a <- [0, -0, 0 / 0 `asTypeOf` head xs], b <- [0, -0, 0 / 0]]
  putStrLn (unwords [showFFloat (Just 5) (atan2 y x `asTypeOf` head xs) "" | y <- edges, x <- edges])
  where edges = [-1 / 0, -2, -0, 0, 1, 1 / 0, 0 / 0]

main :: IO ()
main = do
  survey [0, -0, 1, -0.75, 5e-324, 1.5e-310, 2.2250738585072014e-308, 1e23, 9007199254740992, 1.7976931348623157e308 :: Double]
  survey [0, 1.5, 1e-45, -1e-40, 3.3554432e7, 7.0e9, 3.4028235e38 :: Float]
  print [(truncate x, round x, ceiling x, floor x) :: (Int, Integer, Int, Integer) | x <- [-2.5, -1.5, -0.4, 0.5, 1.5, 4503599627370497 :: Double]]
  print (properFraction (-3.75 :: Float) :: (Int, Float), floor (1e30 :: Float) :: Integer, length (show (round (1 / 0 :: Double) :: Integer)))
  print (castFloatToWord32 1, castWord64ToDouble 0x4009000000000000, float2Double 0.1, double2Float 1e-50, double2Int (-2.9))
  print (encodeFloat 1 5000 :: Double, encodeFloat 3 (-1075) :: Double, encodeFloat (-1) (-9000) :: Float, floatToDigits 2 (0.625 :: Float))
  print (fromIntegral (2 ^ 53 + 1 :: Int) :: Double, fromIntegral (16777219 :: Int) :: Float, log1p 1e-20 :: Double, expm1 1e-20 :: Double)
  print (logBase 2 1024 :: Double, log1pexp 1000 :: Double, fromEnum (3.9 :: Double), succ 1.5 :: Float)
