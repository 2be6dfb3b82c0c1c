-- Audio effects. Each exported function is one kernel with no temporaries.
module Effects (softClip, wavefold, crush, echo, chorus, ringMod, fadeIn, envelope, gate, dcBlock, wavetable, noise, peak, zeroCrossings, midSide, Compressor (..), compress, chain, pan, muLaw, movingAverage) where

import Data.Bits
import Data.Int
import qualified Data.Vector.Unboxed as V
import Data.Word

type Signal = V.Vector Float

data Curve = Hard | Cubic | Knee Float

softClip :: Int -> Float -> Signal -> Signal
softClip mode knee = V.map (shape (pick mode))
  where
    pick 0 = Hard
    pick 1 = Cubic
    pick _ = Knee knee
    shape Hard x = max (-1) (min 1 x)
    shape Cubic x = let y = shape Hard x in 1.5 * y - 0.5 * y ^ 3
    shape (Knee k) x = x / (k + abs x)

wavefold :: Float -> Signal -> Signal
wavefold drive = V.map (\x -> let t = drive * x / 4 + 0.25 in 4 * abs (t - fromIntegral (round t)) - 1)

crush :: Int -> V.Vector Int16 -> V.Vector Int16
crush bits = V.map (.&. complement (bit (16 - bits) - 1))

echo :: Int -> Float -> Signal -> Signal
echo delay level xs = V.zipWith (\dry wet -> dry + level * wet) xs (V.replicate delay 0 V.++ xs)

chorus :: Float -> Float -> Signal -> Signal
chorus depth rate xs = V.imap (\i x -> 0.5 * (x + tap (fromIntegral i - depth * (1 + sin (rate * fromIntegral i))))) xs
  where
    tap position = let whole = floor position; part = position - fromIntegral whole in (1 - part) * at whole + part * at (whole + 1)
    at i = maybe 0 id (xs V.!? i)

ringMod :: Float -> Signal -> Signal
ringMod step xs = V.zipWith (*) xs (V.map cos (V.enumFromStepN 0 step (V.length xs)))

fadeIn :: Signal -> Signal
fadeIn xs = V.imap (\i x -> x * fromIntegral i / n) xs where n = fromIntegral (V.length xs)

envelope :: Float -> Float -> Signal -> Signal
envelope attack release = V.postscanl' follow 0 . V.map abs
  where follow level x | x > level = level + attack * (x - level) | otherwise = level * release

data Gate = Closed | Open | Holding Int

gate :: Float -> Int -> Signal -> Signal
gate threshold hold xs = V.unfoldrExactN (V.length xs) step (0, Closed)
  where
    step (i, state) = let x = xs V.! i; next = advance state (abs x > threshold) in (through next x, (i + 1, next))
    advance _ True = Open
    advance Open False = Holding hold
    advance (Holding left) False | left > 0 = Holding (left - 1)
    advance _ False = Closed
    through Closed _ = 0
    through _ x = x

dcBlock :: Signal -> Signal
dcBlock = V.map snd . V.tail . V.scanl' (\(x1, y1) x -> (x, x - x1 + 0.995 * y1)) (0, 0)

sineTable :: Signal
sineTable = V.generate 256 (\i -> sin (2 * pi * fromIntegral i / 256))

wavetable :: Int -> Word32 -> Signal
wavetable n step = V.generate n (\i -> sineTable V.! fromIntegral ((fromIntegral i * step) `shiftR` 24))

noise :: Int -> Word32 -> Signal
noise n seed = V.map (\s -> fromIntegral (s `shiftR` 8) / 8388608 - 1) (V.iterateN n (\s -> s * 1664525 + 1013904223) seed)

peak :: Signal -> Float
peak = V.foldl' (\most x -> max most (abs x)) 0

zeroCrossings :: Signal -> Int
zeroCrossings xs = V.sum (V.zipWith (\a b -> fromEnum ((a < 0) /= (b < 0))) xs (V.drop 1 xs))

midSide :: V.Vector (Float, Float) -> (Signal, Signal)
midSide frames = (V.map (\(l, r) -> (l + r) / 2) frames, V.map (\(l, r) -> (l - r) / 2) frames)

data Compressor = Compressor {threshold, ratio, makeUp :: Float}

compress :: Compressor -> Signal -> Signal
compress settings xs = V.zipWith (\x level -> x * gainFor level) xs (envelope 0.3 0.99 xs)
  where
    gainFor level =
      let over = max 0 (20 * logBase 10 (level + 1e-9) - threshold settings)
       in 10 ** ((makeUp settings - over * (1 - 1 / ratio settings)) / 20)

newtype Effect = Effect (Signal -> Signal)

instance Semigroup Effect where
  Effect f <> Effect g = Effect (g . f)

instance Monoid Effect where
  mempty = Effect id

chain :: Float -> Signal -> Signal
chain drive = let Effect run = mconcat [Effect (V.map (* drive)), Effect (softClip 1 0), Effect dcBlock, Effect fadeIn] in run

pan :: (Floating a, V.Unbox a) => a -> V.Vector a -> (V.Vector a, V.Vector a)
pan position xs = (scaled cos, scaled sin) where scaled law = V.map (* law ((position + 1) * pi / 4)) xs

muLaw :: Signal -> V.Vector Int8
muLaw = V.map (\x -> round (127 * signum x * log (1 + 255 * abs x) / log 256))

movingAverage :: Int -> Signal -> Signal
movingAverage width xs = V.generate (V.length xs - width + 1) (\i -> V.foldl' (+) 0 (V.slice i width xs) / fromIntegral width)
