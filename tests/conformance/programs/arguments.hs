import System.Environment
import System.Exit

data Options = Options {verbose :: Bool, level :: Int, files :: [FilePath]} deriving Show

parse :: Options -> [String] -> Either String Options
parse o [] = Right o {files = reverse (files o)}
parse o ("-v" : rest) = parse o {verbose = True} rest
parse o ("--level" : n : rest) | [(k, "")] <- reads n = parse o {level = k} rest
parse _ (flag@('-' : _) : _) = Left ("unknown flag " ++ flag)
parse o (file : rest) = parse o {files = file : files o} rest

main :: IO ()
main = do
  getArgs >>= either die print . parse (Options False 0 [])
  lookupEnv "KIKORI_NO_SUCH_VARIABLE" >>= print
  print (ExitFailure 2, ExitSuccess < ExitFailure 1)
