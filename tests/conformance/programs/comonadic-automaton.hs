class Functor w => Comonad w where
  extract :: w a -> a
  duplicate :: w a -> w (w a)
  extend :: (w a -> b) -> w a -> w b
  duplicate = extend id
  extend f = fmap f . duplicate

data Tape a = Tape [a] a [a]

instance Functor Tape where
  fmap f (Tape ls x rs) = Tape (f <$> ls) (f x) (f <$> rs)

instance Comonad Tape where
  extract (Tape _ x _) = x
  duplicate t = Tape (tail (iterate left t)) t (tail (iterate right t))
    where
      left (Tape (l : ls) x rs) = Tape ls l (x : rs)
      right (Tape ls x (r : rs)) = Tape (x : ls) r rs

instance Comonad ((,) e) where
  extract = snd
  extend f w = (fst w, f w)

rule :: Int -> Tape Bool -> Bool
rule n (Tape (l : _) x (r : _)) = odd (n `div` 2 ^ foldl (\k b -> 2 * k + fromEnum b) 0 [l, x, r])

main :: IO ()
main = do
  let window (Tape ls x rs) = [if b then '#' else '.' | b <- reverse (take 12 ls) ++ x : take 12 rs]
  mapM_ (putStrLn . window) (take 12 (iterate (extend (rule 30)) (Tape (repeat False) True (repeat False))))
  print (duplicate ('e', 1), extract (extend (uncurry replicate) (2, 'x')))
