{-# LANGUAGE LambdaCase #-}
import Control.Monad (replicateM)

data Regex = None | Empty | One Char | Regex :| Regex | Regex :. Regex | Star Regex deriving (Eq, Ord, Show)

alternatives, sequenced, atom :: ReadS Regex
alternatives s = [r | (a, t) <- sequenced s, r <- case t of { '|' : u -> [(a :| b, v) | (b, v) <- alternatives u]; _ -> [(a, t)] }]
sequenced s = case atom s of
  [(a, '*' : t)] -> [(Star a :. b, u) | (b, u) <- sequenced t]
  [(a, t)] -> [(a :. b, u) | (b, u) <- sequenced t]
  _ -> [(Empty, s)]
atom = \case
  '(' : s -> [(a, t) | (a, ')' : t) <- alternatives s]
  c : s | c `notElem` "|)*" -> [(One c, s)]
  _ -> []

nullable :: Regex -> Bool
nullable = \case { Empty -> True; Star _ -> True; a :| b -> nullable a || nullable b; a :. b -> nullable a && nullable b; _ -> False }

after :: Regex -> Char -> Regex
after regex c = case regex of
  One d | c == d -> Empty
  a :| b -> after a c `orElse` after b c
  a :. b -> (after a c `andThen` b) `orElse` if nullable a then after b c else None
  Star a -> after a c `andThen` regex
  _ -> None
  where
    None `orElse` r = r
    r `orElse` s | s == None || r == s = r
                 | otherwise = min r s :| max r s
    None `andThen` _ = None
    Empty `andThen` r = r
    r `andThen` s = r :. s

main :: IO ()
main = do
  print (alternatives "a|b*")
  sequence_ [print (filter (nullable . foldl after r) (concatMap (`replicateM` "ab") [0 .. 4])) | p <- ["(ab)*", "a*b|ba", "(a|b)*abb"], (r, "") <- alternatives p]
