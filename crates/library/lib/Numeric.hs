-- | Numbers as text, in any base and to any precision.
module Numeric
  ( showSigned, showIntAtBase, showInt, showBin, showOct, showHex
  , showFloat, showEFloat, showFFloat, showGFloat, showFFloatAlt, showGFloatAlt, floatToDigits
  , readSigned, readInt, readBin, readOct, readDec, readHex, readFloat, lexDigits, fromRat, Floating (..)
  ) where

import Kikori.Internal.Char
import Kikori.Internal.Digits
import Kikori.Internal.Float (Floating (..))
import Kikori.Internal.Lex (lexDecimal, numberAsQuotient)
import Kikori.Internal.Read (readNumber)
import Kikori.Internal.Real ((%))

showSigned :: Real a => (a -> ShowS) -> Int -> a -> ShowS
showSigned unsigned context a
  | a < 0 = showParen (context > 6) (showChar '-' . unsigned (negate a))
  | otherwise = unsigned a

showIntAtBase :: Integral a => a -> (Int -> Char) -> a -> ShowS
showIntAtBase base digit number
  | base <= 1 = error "Numeric.showIntAtBase: applied to unsupported base"
  | number < 0 = error "Numeric.showIntAtBase: applied to negative number"
  | otherwise = go number
  where
    go n rest = case quotRem n base of
      (higher, lowest) -> (if higher == 0 then id else go higher) (digit (fromIntegral lowest) : rest)

showInt, showBin, showOct, showHex :: Integral a => a -> ShowS
showInt = showIntAtBase 10 intToDigit
showBin = showIntAtBase 2 intToDigit
showOct = showIntAtBase 8 intToDigit
showHex = showIntAtBase 16 intToDigit

showFloat :: RealFloat a => a -> ShowS
showFloat = showGFloat Nothing

readSigned :: Real a => ReadS a -> ReadS a
readSigned = readNumber

readInt :: Num a => a -> (Char -> Bool) -> (Char -> Int) -> ReadS a
readInt base valid value text =
  [(foldl' (\n c -> n * base + fromIntegral (value c)) 0 digits, rest) | (digits@(_ : _), rest) <- [span valid text]]

readBin, readOct, readDec, readHex :: (Eq a, Num a) => ReadS a
readBin = readInt 2 (between '0' '1') digitToInt
readOct = readInt 8 isOctDigit digitToInt
readDec = readInt 10 isDigit digitToInt
readHex = readInt 16 isHexDigit digitToInt

readFloat :: RealFrac a => ReadS a
readFloat text =
  [(fromRational (numberAsQuotient (%) number), rest) | (number, rest) <- lexDecimal (dropWhile isSpace text)]

lexDigits :: ReadS String
lexDigits text = [found | found@(_ : _, _) <- [span isDigit text]]

fromRat :: RealFloat a => Rational -> a
fromRat = fromRational
