import Data.Complex
import qualified Data.Vector.Unboxed as V
import Kikori.Dsp
import Reference

agrees :: Double -> String -> [Double] -> IO ()
agrees tolerance name found
  | length found == length expected && and (zipWith close found expected) = putStrLn (name ++ " agrees")
  | otherwise = putStrLn (name ++ " gives " ++ show found ++ ", not " ++ show expected)
  where
    expected = reference name
    close a b = abs (a - b) <= tolerance

signals :: String -> [Signal] -> IO ()
signals name = agrees 2e-6 name . map realToFrac . concatMap V.toList

planes :: String -> Planes -> IO ()
planes name (xs, ys, zs) = signals name [xs, ys, zs]

design :: String -> Biquad -> IO ()
design name (Biquad b0 b1 b2 a1 a2) = agrees 1e-11 name [b0, b1, b2, a1, a2]

every :: Int -> Int -> Signal -> Signal
every step first xs = V.fromList [xs V.! i | i <- [first, first + step .. V.length xs - 1]]

main :: IO ()
main = do
  let input = V.fromList [realToFrac (fromIntegral (i * i * 37 `mod` 101) / 50 - 1 :: Double) | i <- [0 .. 11 :: Int]]
      (left, right) = pan 0.5 input
  signals "gainDecibels" [gainDecibels (-6) input]
  signals "pan" [left, right]
  signals "crossfade" [crossfade 0.25 input (V.reverse input)]
  signals "meters" [V.fromList [peak input, rms input, toDecibels 0.5]]
  print (peak V.empty, rms V.empty, peak (snd (pan (-1) input)), peak (fst (pan 1 input)))

  mapM_ (\(name, f) -> design name (f 48000 1000 butterworthQ)) [("lowPass", lowPass), ("highPass", highPass)]
  mapM_ (\(name, f) -> design name (f 48000 1000 2)) [("bandPass", bandPass), ("notch", notch), ("allPass", allPass)]
  mapM_ (\(name, f) -> design name (f 48000 1000 2 6)) [("peaking", peaking), ("lowShelf", lowShelf), ("highShelf", highShelf)]
  let smooth = lowPass 48000 5000 butterworthQ
      (early, state) = biquadFrom smooth (0, 0) (V.take 5 input)
      responses = map (frequencyResponse smooth 48000) [100, 5000, 15000]
  signals "biquad" [biquad smooth input]
  signals "biquad" [early, fst (biquadFrom smooth (snd (biquadFrom smooth state V.empty)) (V.drop 5 input))]
  agrees 1e-11 "frequencyResponse" (map realPart responses ++ map imagPart responses)
  signals "rumble" [every 1000 999 (biquad (lowPass 48000 10 butterworthQ) (V.replicate 9000 1))]

  mapM_ (\(name, window) -> signals name [window 0, periodic window 1, window 6, window 7, periodic window 6])
    [("hann", hann), ("hamming", hamming), ("blackman", blackman), ("blackmanHarris", blackmanHarris), ("bartlett", bartlett)]
  signals "tukey" [windowed (tukey 0.5) input]

  mapM_ (\(name, wave) -> signals name [wave 48000 4001.5 12]) [("sawtooth", sawtooth), ("square", square), ("triangle", triangle)]
  signals "sine" [every 12500 0 (sine 48000 4001.5 100001)]
  let noise = whiteNoise 1 10000
      correlation xs = abs (V.sum (V.zipWith (*) noise xs)) / 10000
  print (abs (rms noise - sqrt (1 / 3)) < 0.01, map ((< 0.01) . correlation) [V.drop 1 noise, whiteNoise 2 10000])

  let loud = gain 2 input
  signals "pcm8" [fromPcm8 (toPcm8 loud)]
  signals "pcm16" [fromPcm16 (toPcm16 loud)]
  signals "pcm24" [fromPcm24 (toPcm24 loud)]
  signals "pcm32" [fromPcm32 (toPcm32 loud)]
  let edges = V.fromList [-1, 0, 1]
  print (toPcm8 edges, toPcm16 edges, toPcm24 edges, toPcm32 edges)
  print (interleave (V.fromList "ace") (V.fromList "bd"), deinterleave (V.fromList "abcde"))

  let pixels = V.unzip3 (V.fromList [(0, 0, 0), (1, 1, 1), (0.9, 0.2, 0.4), (0.1, 0.8, 0.3), (0.02, 0.25, 0.75)])
      (grey, _, _) = mapPlanes (\pixel -> (luminance pixel, 0, 0)) pixels
  planes "srgbToLinear" (mapPlanes (eachChannel srgbToLinear) pixels)
  signals "luminance" [grey]
  planes "rgbToYCbCr" (mapPlanes (rgbToYCbCr bt601) pixels)
  planes "rgbToHsv" (mapPlanes rgbToHsv pixels)
  planes "hsvToRgb" (mapPlanes hsvToRgb pixels)
  planes "pixels" (mapPlanes (eachChannel (linearToSrgb . srgbToLinear) . yCbCrToRgb bt709 . rgbToYCbCr bt709) pixels)

  let points = V.unzip3 (V.fromList [(1, 2, 3), (-0.5, 0.25, 4), (0, -1, 0)])
      model = translation (1, 2, 3) <> rotation (1, 2, -2) 0.7 <> scaling (2, -1, 0.5)
  planes "transformPoints" (transformPoints model points)
  planes "transformNormals" (transformNormals model points)
  planes "rotations" (transformPoints (mconcat [rotationZ 0.3, rotationY 0.2, rotationX 0.1]) points)
  planes "camera" (transformPoints (perspective 1 1.5 1 50 <> lookAt (3, 4, 12) (0, 0, 0) (0, 1, 0)) points)
