import Numeric

values :: [Double]
values = [0, -0, 0.5, 1.5, 2.5, 0.125, 0.05, 0.00049, 0.0999, 9.995, 99.5, -123.456, 1e7, 9999999.5, 1.25e-7, 1e22, 1 / 0, 0 / 0]

main :: IO ()
main = do
  sequence_
    [ putStrLn (unwords [format places x "" | x <- values])
    | format <- [showEFloat, showFFloat, showGFloat, showFFloatAlt, showGFloatAlt]
    , places <- [Nothing, Just (-1), Just 0, Just 1, Just 2, Just 5]
    ]
  putStrLn (showHex (48879 :: Int) " " ++ showOct (64 :: Integer) " " ++ showBin (10 :: Word) " " ++ showInt (0 :: Int) "")
  putStrLn (showIntAtBase 3 ("abc" !!) (100 :: Int) " " ++ showSigned showFloat 7 (-1.5 :: Float) "")
  print (readHex "fFg" :: [(Int, String)], readOct "78" :: [(Int, String)], readDec "x" :: [(Int, String)], readBin "102" :: [(Int, String)])
  print (readFloat "1.5e2x" :: [(Double, String)], readFloat "25" :: [(Rational, String)], readSigned readDec "-5 " :: [(Int, String)])
  print [2 ^^ k :: Double | k <- [-1074, -1022, -44, 53, 54, 63, 64, 100, 1023]]
  print (take 12 (iterate (* 10) 1e15 :: [Double]), take 12 (iterate (* 10) 1e6 :: [Float]))
