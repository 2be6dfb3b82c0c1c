{-# LANGUAGE NoImplicitPrelude #-}

-- | Haskell's tokens, for reading values back from text.
module Kikori.Internal.Lex where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Char
import Kikori.Internal.Enum
import Kikori.Internal.Fusion
import Kikori.Internal.List
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Primitive
import Kikori.Internal.Real

type ReadS a = String -> [(a, String)]

-- | The next token, or an empty one at the end.
lex :: ReadS String
lex input = case text of
  [] -> [("", "")]
  '\'' : body -> [('\'' : throughQuote '\'' body, rest) | (_, rest) <- lexCharLiteral text]
  '"' : body -> [('"' : throughQuote '"' body, rest) | (_, rest) <- lexStringLiteral text]
  c : rest
    | isAlpha c || c == '_' -> [span (\x -> isAlphaNum x || x == '_' || x == '\'') text]
    | isDigit c -> [splitAt width text | (Number width _ _, _) <- lexNumber text]
    | c `elem` ",;()[]{}`" -> [([c], rest)]
    | isOperator c -> [span isOperator text]
    | otherwise -> []
  where
    text = dropWhile isSpace input

-- | The rest of a well-formed literal, as it is written.
throughQuote :: Char -> String -> String
throughQuote _ [] = []
throughQuote quote text@(first : _) = front ++ if first == quote then [] else throughQuote quote rest
  where
    (front, rest) = splitAt width text
    width = case text of
      '\\' : '^' : _ -> 3
      '\\' : escape -> 2 + length (takeWhile isSpace escape)
      _ -> 1

isOperator :: Char -> Bool
isOperator c
  | isAscii c = c `elem` "!#$%&*+./<=>?@\\^|-~:"
  | otherwise = isSymbol c || inCategories ConnectorPunctuation DashPunctuation c
      || inCategories OtherPunctuation OtherPunctuation c

-- Numbers

-- | How many characters it took, its digits, and their power of ten unless it was written whole.
data Number = Number Int !Integer !(Maybe Integer)

lexNumber :: ReadS Number
lexNumber ('0' : letter : text@(first : _))
  | Just (base, valid) <- radix, valid first = case span valid text of
      (digits, rest) -> [(Number (2 + length digits) (digitsValue base digits) Nothing, rest)]
  where
    radix = lookup (toLower letter) [('x', (16, isHexDigit)), ('o', (8, isOctDigit))]
lexNumber text = lexDecimal text

lexDecimal :: ReadS Number
lexDecimal text = case spanDigits text of
  ([], _) -> []
  (whole, '.' : after@(c : _)) | isDigit c -> case spanDigits after of
    (fraction, rest) ->
      let digits = whole ++ fraction
       in [withPower (Number (length digits + 1) (digitsValue 10 digits) (Just (negate (toInteger (length fraction))))) rest]
  (whole, rest) -> [withPower (Number (length whole) (digitsValue 10 whole) Nothing) rest]
  where
    withPower number@(Number width value power) rest = case rest of
      e : after | e == 'e' || e == 'E' -> case after of
        '-' : digits -> scaled 2 negate digits
        '+' : digits -> scaled 2 id digits
        digits -> scaled 1 id digits
      _ -> (number, rest)
      where
        scaled marks sign written = case spanDigits written of
          ([], _) -> (number, rest)
          (digits, later) ->
            (Number (width + marks + length digits) value (Just (maybe 0 id power + sign (digitsValue 10 digits))), later)

-- | 'span' for digits, done at once.
spanDigits :: String -> (String, String)
spanDigits (c : cs) | isDigit c = case spanDigits cs of (digits, rest) -> (c : digits, rest)
spanDigits rest = ([], rest)

-- | Long numbers are halved, or the time would grow as the square of their length.
digitsValue :: Int -> String -> Integer
digitsValue base digits
  | count <= 15 = toInteger (foldl' (\n c -> n * base + digitToInt c) 0 digits)
  | otherwise = case splitAt (count - half) digits of
      (high, low) -> digitsValue base high * toInteger base ^ half + digitsValue base low
  where
    count = length digits
    half = count `quot` 2

-- | Passes the number on as a numerator and a denominator. A power far outside the range of floats
-- is first brought nearer.
numberAsQuotient :: (Integer -> Integer -> r) -> Number -> r
numberAsQuotient use (Number _ value written) = case written of
  Nothing -> use value 1
  Just power
    | power >= 0 -> use (value * 10 ^ min power 1000) 1
    | otherwise -> use value (10 ^ min (negate power) (1000 + toInteger (integerBitLength value)))

-- Characters

lexCharLiteral :: ReadS Char
lexCharLiteral ('\'' : text@(first : _)) | first /= '\'' = [(c, rest) | (c, '\'' : rest) <- readLitChar text]
lexCharLiteral _ = []

lexStringLiteral :: ReadS String
lexStringLiteral ('"' : body) = go [] body
  where
    go done ('"' : rest) = [(reverse done, rest)]
    go done ('\\' : '&' : rest) = go done rest
    go done ('\\' : c : gap) | isSpace c = case dropWhile isSpace gap of
      '\\' : rest -> go done rest
      _ -> []
    go done text = case readLitChar text of
      (c, rest) : _ -> go (c : done) rest
      [] -> []
lexStringLiteral _ = []

readLitChar :: ReadS Char
readLitChar [] = []
readLitChar ('\\' : text) = take 1 (readEscape text)
readLitChar (c : rest) = [(c, rest)]

lexLitChar :: ReadS String
lexLitChar text = [splitAt (length longest - length unused) text | (_, unused) <- readLitChar longest]
  where
    longest = take 4 text ++ takeWhile isHexDigit (drop 4 text)

-- | What follows a backslash. The first result is the longest.
readEscape :: ReadS Char
readEscape [] = []
readEscape text@(c : rest)
  | c `elem` "\\\"'" = [(c, rest)]
  | c == '^' = [(chr (ord key - ord '@'), later) | key : later <- [rest], between '@' '_' key]
  | c == 'x' || c == 'X' = code 16 isHexDigit rest
  | c == 'o' || c == 'O' = code 8 isOctDigit rest
  | isDigit c = code 10 isDigit text
  | otherwise =
      [(meaning, rest) | (meaning, letter) <- letterEscapes, letter == c]
        ++ [(meaning, later) | (name, meaning) <- names, (start, later) <- [splitAt (length name) text], start == name]
  where
    names = ("SP", ' ') : ("DEL", '\DEL') : zip controlNames (enumFrom '\0')
    code base valid written =
      [ (chr (fromInteger value), later)
      | (digits@(_ : _), later) <- [span valid written]
      , let value = digitsValue base digits
      , value <= 0x10FFFF
      ]
