-- | Unicode characters.
module Data.Char
  ( Char, GeneralCategory (..), generalCategory
  , isControl, isSpace, isLower, isUpper, isAlpha, isLetter, isAlphaNum, isPrint, isDigit, isOctDigit, isHexDigit
  , isMark, isNumber, isPunctuation, isSymbol, isSeparator, isAscii, isLatin1, isAsciiUpper, isAsciiLower
  , toUpper, toLower, toTitle, digitToInt, intToDigit, ord, chr, showLitChar, lexLitChar, readLitChar
  ) where

import Kikori.Internal.Char
import Kikori.Internal.Enum (chr, ord)
import Kikori.Internal.Lex (lexLitChar, readLitChar)
import Kikori.Internal.Show (showLitChar)

-- | The upper case, but for four Latin digraphs, which have a form of their own, and for Georgian.
toTitle :: Char -> Char
toTitle c
  | between '\x1C4' '\x1CC' c = chr (0x1C5 + (ord c - 0x1C4) `quot` 3 * 3)
  | between '\x1F1' '\x1F3' c = '\x1F2'
  | between '\x10D0' '\x10FF' c = c
  | otherwise = toUpper c
