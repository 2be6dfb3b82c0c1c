-- Parsing: JSON, with combinators.
import Control.Applicative
import Data.Char (isDigit, isSpace)
import Data.List (intercalate)

newtype Parser a = Parser {parse :: String -> Maybe (a, String)}

instance Functor Parser where
  fmap f p = p >>= pure . f

instance Applicative Parser where
  pure x = Parser (\s -> Just (x, s))
  pf <*> px = pf >>= \f -> fmap f px

instance Monad Parser where
  p >>= k = Parser (\s -> parse p s >>= \(x, rest) -> parse (k x) rest)

instance Alternative Parser where
  empty = Parser (const Nothing)
  p <|> q = Parser (\s -> parse p s <|> parse q s)

data Json = Null | Number Int | Text String | Array [Json] | Object [(String, Json)]

satisfy :: (Char -> Bool) -> Parser Char
satisfy test = Parser (\s -> case s of c : rest | test c -> Just (c, rest); _ -> Nothing)

symbol :: String -> Parser String
symbol name = traverse (satisfy . (==)) name <* many (satisfy isSpace)

json :: Parser Json
json =
  Null <$ symbol "null"
    <|> Number . foldl (\n d -> 10 * n + fromEnum d - 48) 0 <$> some (satisfy isDigit)
    <|> Text <$> text
    <|> Array <$> listed "[" json "]"
    <|> Object <$> listed "{" ((,) <$> text <* symbol ":" <*> json) "}"
  where
    text = satisfy (== '"') *> many (satisfy (/= '"')) <* symbol "\""
    listed open item close = symbol open *> ((:) <$> item <*> many (symbol "," *> item)) <* symbol close

weight :: Json -> Int
weight Null = 0
weight (Number n) = n
weight (Text s) = length s
weight (Array items) = sum (map weight items)
weight (Object fields) = sum [length name + weight value | (name, value) <- fields]

main :: IO ()
main = print (weight . fst <$> parse json ("[" ++ intercalate ", " (map record [1 .. 10000 :: Int]) ++ "]"))
  where
    record i = "{\"id\": " ++ show i ++ ", \"name\": \"vertex\", \"parent\": null, \"at\": " ++ show [i, 2 * i, 3 * i] ++ "}"
