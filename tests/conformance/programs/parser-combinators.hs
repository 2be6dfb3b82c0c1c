import Control.Applicative
import Data.Char
import Data.Functor (($>))
import Data.List (intercalate)

newtype Parser a = Parser {parse :: String -> Maybe (a, String)}

instance Functor Parser where
  fmap f p = Parser $ \s -> do { (a, rest) <- parse p s; pure (f a, rest) }
instance Applicative Parser where
  pure a = Parser $ \s -> Just (a, s)
  pf <*> pa = Parser $ \s -> do { (f, s1) <- parse pf s; (a, s2) <- parse pa s1; pure (f a, s2) }
instance Alternative Parser where
  empty = Parser (const Nothing)
  p <|> q = Parser $ \s -> parse p s <|> parse q s

data Json = Null | Flag Bool | Number Double | Text String | Array [Json] | Object [(String, Json)]
  deriving (Show, Eq)

satisfy :: (Char -> Bool) -> Parser Char
satisfy ok = Parser $ \s -> case s of { c : cs | ok c -> Just (c, cs); _ -> Nothing }

token :: String -> Parser String
token word = traverse (satisfy . (==)) word <* many (satisfy isSpace)

sepBy :: Parser a -> Parser b -> Parser [a]
sepBy item comma = (:) <$> item <*> many (comma *> item) <|> pure []

json :: Parser Json
json = asum
  [ token "null" $> Null
  , Flag <$> (True <$ token "true" <|> False <$ token "false")
  , Number . read <$> some (satisfy (`elem` "-+.e0123456789")) <* token ""
  , Text <$> string
  , Array <$> (token "[" *> json `sepBy` token "," <* token "]")
  , Object <$> (token "{" *> liftA2 (,) (string <* token ":") json `sepBy` token "," <* token "}")
  ]
  where string = satisfy (== '"') *> many (satisfy (/= '"')) <* token "\""

render :: Json -> String
render Null = "null"
render (Flag b) = map toLower (show b)
render (Number n) = show n
render (Text s) = show s
render (Array items) = "[" ++ intercalate "," (map render items) ++ "]"
render (Object fields) = "{" ++ intercalate "," [show k ++ ":" ++ render v | (k, v) <- fields] ++ "}"

main :: IO ()
main = do
  let Just (value, rest) = parse json "{\"rate\": 4.8e4, \"tags\": [\"a\", null, true], \"gain\": -6.5, \"x\": {}} !"
  print value
  putStrLn (render value ++ rest)
  print (fmap fst (parse json (render value)) == Just value, parse json "[1,", parse (optional (token "x")) "y")
