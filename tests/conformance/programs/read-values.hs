import Data.Word
import Text.Read

data Wave = Sine | Pulse Double | Mix [Wave] (Maybe Int) deriving (Show, Read)
data Patch = Patch {title :: String, wave :: Wave, octave :: Int} deriving (Show, Read)
data Term = Int :+: Term | Term `Over` Term | One deriving (Show, Read)

infixr 5 :+:

main :: IO ()
main = do
  print (map readMaybe ["12", " -12 ", "- 3", "(( 7 ))", "0x1F", "0o17", "0b11", "1e2", "1.0", "+1", "", "1 2", "--1", "(-(1))", "007"] :: [Maybe Int])
  print (map readMaybe ["1", "1.5", "1.", ".5", "1e3", "1E-2", "1e+2", "1e", "-0", "NaN", "-Infinity", "0x10", "1e400", "1e-400", "1e99999999999"] :: [Maybe Double])
  print (read "300" :: Word8, read "-1" :: Word8, read (replicate 40 '9') :: Integer, read "0.1234567890123456789012345" :: Float)
  print (reads "12 rest" :: [(Int, String)], reads "1.5.2" :: [(Double, String)], reads "3e" :: [(Int, String)], reads "True,x" :: [(Bool, String)])
  print (read " [ (1 , \"a\\tb\\1234\\&5\\SOH\\SO\\&H\\^A\\x41\\   \\z\") , (2,['x','\\'']) ] " :: [(Int, String)])
  print (read "(Just (Left 3),(),LT,[[]])" :: (Maybe (Either Int Bool), (), Ordering, [[Int]]))
  print (map readMaybe ["Just -1", "Just (-1)", "(Nothing)", "Just", "Justice"] :: [Maybe (Maybe Int)])
  print (read "Patch { title = \"pad\", wave = Mix [Sine, Pulse 0.25] (Just 2), octave = -1 }" :: Patch)
  print (read (show (1 :+: 2 :+: (One `Over` One))) :: Term, readEither "x" :: Either String Int)
  print (sum (read (show [1 .. 5000 :: Int]) :: [Int]))
  let tokens text = case lex text of { [(t@(_ : _), rest)] -> t : tokens rest; _ -> [] }
  print (tokens "let x' = f_1 (3.5e-2,'\\n') <+> \"a \\\"b\" `op` [0xFF..] -> _")
  print (tokens "'\\'' \"\\^\\\" \"a\\  \\\" \"\\\\\" x", take 2 (tokens (cycle "\"ab\" ")))
