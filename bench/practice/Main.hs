-- One source for both compilers. Main LENGTH [PIPELINE...] prints the nanoseconds of each call.
import Cases
import Control.Exception (evaluate)
import Control.Monad (when)
import System.CPUTime (getCPUTime)
import System.Environment (getArgs)

-- Hides from the optimiser that every call has the same argument.
copies :: Int -> a -> [a]
copies = replicate
{-# NOINLINE copies #-}

-- The best of three rounds, each of at least 5 ms.
time :: [String] -> String -> (a -> b) -> a -> IO ()
time chosen name f x = when (null chosen || name `elem` chosen) $ do
  rounds <- mapM (\_ -> lasting 1) "abc"
  putStrLn (name ++ " " ++ show (minimum rounds))
  where
    lasting calls = do
      start <- getCPUTime
      mapM_ (evaluate . f) (copies calls x)
      end <- getCPUTime
      if end - start < 5 * 10 ^ 9 then lasting (4 * calls) else pure (fromIntegral (end - start) / fromIntegral (1000 * calls) :: Double)
{-# NOINLINE time #-}

main :: IO ()
main = do
  n : chosen <- getArgs
  pipelines (time chosen) (read n)
