{-# LANGUAGE NoImplicitPrelude #-}

-- | The kinds of character, and splitting text by them. ASCII is decided without the tables.
module Kikori.Internal.Char where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Enum
import Kikori.Internal.Fusion
import Kikori.Internal.List
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Primitive

data GeneralCategory
  = UppercaseLetter | LowercaseLetter | TitlecaseLetter | ModifierLetter | OtherLetter
  | NonSpacingMark | SpacingCombiningMark | EnclosingMark
  | DecimalNumber | LetterNumber | OtherNumber
  | ConnectorPunctuation | DashPunctuation | OpenPunctuation | ClosePunctuation
  | InitialQuote | FinalQuote | OtherPunctuation
  | MathSymbol | CurrencySymbol | ModifierSymbol | OtherSymbol
  | Space | LineSeparator | ParagraphSeparator
  | Control | Format | Surrogate | PrivateUse | NotAssigned
  deriving (Eq, Ord, Enum, Bounded)

generalCategory :: Char -> GeneralCategory
generalCategory c = toEnum (primCategory c)

between :: Ord a => a -> a -> a -> Bool
between low high a = low <= a && a <= high
{-# INLINE between #-}

inCategories :: GeneralCategory -> GeneralCategory -> Char -> Bool
inCategories from to c = between (dataTag from) (dataTag to) (primCategory c)
{-# INLINE inCategories #-}

isAscii, isLatin1, isAsciiUpper, isAsciiLower, isDigit, isOctDigit, isHexDigit :: Char -> Bool
isAscii c = c < '\x80'
isLatin1 c = c <= '\xFF'
isAsciiUpper c = between 'A' 'Z' c
isAsciiLower c = between 'a' 'z' c
isDigit c = between '0' '9' c
isOctDigit c = between '0' '7' c
isHexDigit c = isDigit c || between 'a' 'f' c || between 'A' 'F' c

isSpace, isUpper, isLower, isAlpha, isLetter, isAlphaNum :: Char -> Bool
isSpace c
  | c > ' ' = not (isAscii c) && inCategories Space Space c
  | otherwise = c == ' ' || between '\t' '\r' c
isUpper c
  | isAscii c = isAsciiUpper c
  | otherwise = inCategories UppercaseLetter UppercaseLetter c || inCategories TitlecaseLetter TitlecaseLetter c
isLower c = if isAscii c then isAsciiLower c else inCategories LowercaseLetter LowercaseLetter c
isAlpha c = if isAscii c then isAsciiLower c || isAsciiUpper c else inCategories UppercaseLetter OtherLetter c
isLetter = isAlpha
isAlphaNum c = isAlpha c || if isAscii c then isDigit c else isNumber c

isMark, isNumber, isPunctuation, isSymbol, isSeparator, isControl, isPrint :: Char -> Bool
isMark c = inCategories NonSpacingMark EnclosingMark c
isNumber c = inCategories DecimalNumber OtherNumber c
isPunctuation c = inCategories ConnectorPunctuation OtherPunctuation c
isSymbol c = inCategories MathSymbol OtherSymbol c
isSeparator c = inCategories Space ParagraphSeparator c
isControl c = inCategories Control Control c
isPrint c = inCategories UppercaseLetter Space c

toUpper, toLower :: Char -> Char
toUpper c
  | c < '\x1F80' = primToUpper c
  -- Greek letters over an iota, whose full capital is two characters, have a single one too.
  | c <= '\x1FAF' = chr (primOr (ord c) 8)
  | c `elem` "\x1FB3\x1FC3\x1FF3" = chr (ord c + 9)
  | otherwise = primToUpper c
toLower = primToLower

digitToInt :: Char -> Int
digitToInt c
  | isDigit c = ord c - ord '0'
  | between 'a' 'f' c = ord c - ord 'a' + 10
  | between 'A' 'F' c = ord c - ord 'A' + 10
  | otherwise = error ("Char.digitToInt: not a digit '" ++ c : "'")

intToDigit :: Int -> Char
intToDigit n
  | between 0 9 n = primConvert (ord '0' + n)
  | between 10 15 n = primConvert (ord 'a' + n - 10)
  | otherwise = error ("Char.intToDigit: not a digit " ++ primShowInt n "")

-- | The names of the control characters, in order from code 0.
controlNames :: [String]
controlNames =
  words "NUL SOH STX ETX EOT ENQ ACK BEL BS HT LF VT FF CR SO SI \
        \DLE DC1 DC2 DC3 DC4 NAK SYN ETB CAN EM SUB ESC FS GS RS US"

-- | The control characters that one letter escapes.
letterEscapes :: [(Char, Char)]
letterEscapes = zip "\a\b\t\n\v\f\r" "abtnvfr"

-- | Two passes over each piece allocate less than 'break' does in one.
lines, words :: String -> [String]
lines [] = []
lines text = takeWhile (/= '\n') text : lines (drop 1 (dropWhile (/= '\n') text))
words text = case dropWhile isSpace text of
  [] -> []
  start -> takeWhile inWord start : words (dropWhile inWord start)
  where
    inWord c = between '!' '~' c || not (isSpace c)

unlines, unwords :: [String] -> String
unlines [] = []
unlines (line : rest) = line ++ '\n' : unlines rest
unwords [] = []
unwords (first : others) = first ++ foldr (\word rest -> ' ' : word ++ rest) [] others
