{-# LANGUAGE ExistentialQuantification #-}
import Data.List (mapAccumL)

data Effect = forall s. Show s => Effect String s (s -> Double -> (s, Double))

class Shape a where
  area :: a -> Double
  corners :: a -> Int

data AnyShape = forall a. (Shape a, Show a) => AnyShape a
data Circle = Circle {radius :: Double} deriving Show
data Box = Box Double Double deriving Show

instance Shape Circle where { area c = pi * radius c ^ 2; corners _ = 0 }
instance Shape Box where { area (Box w h) = w * h; corners _ = 4 }
instance Shape AnyShape where { area (AnyShape a) = area a; corners (AnyShape a) = corners a }
instance Show AnyShape where showsPrec d (AnyShape a) = showsPrec d a

instance Semigroup Effect where
  Effect a s f <> Effect b t g = Effect (a ++ ">" ++ b) (s, t) $ \(u, v) x ->
    let (u', y) = f u x; (v', z) = g v y in ((u', v'), z)

run :: Effect -> [Double] -> String
run (Effect name start step) xs = case mapAccumL step start xs of
  (end, ys) -> unwords [name, show ys, show end]

main :: IO ()
main = do
  let delay = Effect "delay" 0 (\s x -> (x, s))
      gate = Effect "gate" False (\open x -> (not open, if open then x else 0))
      count = Effect "count" (0 :: Int) (\n x -> (n + 1, x + fromIntegral n))
  mapM_ (putStrLn . (`run` [1, 2, 3, 4])) [delay, gate, delay <> gate <> count]
  let shapes = [AnyShape (Circle 1), AnyShape (Box 2 (-3))]
  print (map Just shapes, sum (map area shapes), map corners shapes)
