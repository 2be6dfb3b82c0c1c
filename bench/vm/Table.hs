-- Parsing: writes a table of numbers as text, and reads it back with `lines`, `words` and `read`.
main :: IO ()
main = print (sum (map fst rows), maximum (map snd rows))
  where
    text = unlines [unwords ["v", show i, show (fromIntegral i / 7 :: Double)] | i <- [1 .. 40000 :: Int]]
    rows = [(read i, read x) | ["v", i, x] <- map words (lines text)] :: [(Int, Double)]
