import Control.Monad
import System.IO

loop :: Double -> IO Double
loop total = do
  done <- isEOF
  if done then return total else do
    line <- getLine
    case words line of
      ["add", n] -> loop (total + read n)
      ["show"] -> print total >> hFlush stdout >> loop total
      _ -> hPutStrLn stderr "skipped" >> print line >> loop total

main :: IO ()
main = do
  hSetBuffering stdout NoBuffering
  marker <- getChar
  count <- readLn
  rows <- replicateM count (map read . words <$> getLine) :: IO [[Int]]
  print (marker, map sum rows)
  loop 0 >>= hPrint stdout
