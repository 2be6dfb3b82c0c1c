import Data.Char
import Data.List
import Data.Ord

main :: IO ()
main = interact $ \text ->
  let counts = [(length g, w) | g@(w : _) <- group (sort (words (map fold text)))]
      fold c = if isAlpha c then toLower c else ' '
   in unlines (show (length (lines text), length text) : [w ++ " " ++ replicate n '*' | (n, w) <- take 6 (sortOn (Down . fst) counts)])
