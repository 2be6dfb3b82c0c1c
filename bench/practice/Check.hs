-- A digest of each pipeline's result. Check.out is what GHC 9.10 prints.
import Cases
import Text.Printf (printf)

-- Few enough digits that the last bits of a function or a sum do not show.
digest :: Result b => String -> (a -> b) -> a -> IO ()
digest name f x = printf "%s %d %.4f\n" name (length result) (sum (zipWith (*) (cycle [1, 2, 3, 5, 7]) result) / fromIntegral (length result))
  where result = numbers (f x)

main :: IO ()
main = pipelines digest 1024
