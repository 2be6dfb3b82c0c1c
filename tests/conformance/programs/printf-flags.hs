import Data.Int
import Data.Word
import System.IO
import Text.Printf

main :: IO ()
main = do
  let each formats value = putStrLn (unwords ["[" ++ printf format value ++ "]" | format <- words formats])
      wholes = "%d %i %v %6d %-6d %06d %+d %.4d %8.4d %08.4d %-06d %u %x %#x %#X %#010x %o %#o %#b %.0d %hhx %hx %lld"
      floats = "%f %e %g %v %.0f %#.0f %.0e %.1f %10.3f %-10.3f %010.3f %+.2f %.3e %12.1E %.2g %G %8g"
  mapM_ (each wholes) [0, 42, -42 :: Int]
  each wholes (-3 :: Int8)
  each wholes (200 :: Word8)
  each "%d %x %25d" (2 ^ 70 :: Integer)
  mapM_ (each floats) [0, 0.5, 2.5, -0.05, 1234.5678, 1e-5, 1e9, 1 / 0, 0 / 0 :: Double]
  each floats (0.1 :: Float)
  each "%s %v %8s %-8s %.2s %6.2s %08s %.0s" "kikori"
  each "%c %v %3c %-3c %d %x" 'k'
  printf "[% d] [% .1f] [%*d] [%-*d] [%*d] [%.*f] [%c] %%\n" (5 :: Int) (2 :: Double) (4 :: Int) (7 :: Int) (4 :: Int) (7 :: Int)
    (-4 :: Int) (7 :: Int) (2 :: Int) (pi :: Double) (955 :: Int)
  hPrintf stdout "%s=%d\n" "n" (3 :: Word)
  printf "no arguments\n" >>= \result -> print (result :: ())
