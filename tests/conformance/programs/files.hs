import System.IO

-- It runs in an empty folder.
main :: IO ()
main = do
  writeFile "notes.txt" (unlines ["do", "ré"])
  appendFile "notes.txt" "mi"
  readFile "notes.txt" >>= print . lines
  withFile "notes.txt" ReadMode $ \h -> do
    hSetEncoding h utf8
    c <- hGetChar h
    line <- hGetLine h
    end <- hIsEOF h
    rest <- hGetContents h
    print (c, line, end, rest)
  h <- openFile "numbers.txt" WriteMode
  mapM_ (hPrint h) [1 .. 20000 :: Int]
  hClose h >> hClose h
  numbers <- readFile' "numbers.txt"
  writeFile "numbers.txt" (show (sum (map read (lines numbers)) :: Int))
  readFile "numbers.txt" >>= putStrLn
  print (stdin == stderr, [ReadMode ..], BlockBuffering (Just 1))
