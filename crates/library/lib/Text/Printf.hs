-- | Formatting in the manner of C's printf.
module Text.Printf (printf, hPrintf, PrintfType, HPrintfType, PrintfArg, IsChar (..)) where

import Data.Bits (bitSizeMaybe)
import Data.Char
import Data.Int
import Data.Word
import Numeric
import System.IO

printf :: PrintfType r => String -> r
printf template = collect template []
{-# INLINE printf #-}

hPrintf :: HPrintfType r => Handle -> String -> r
hPrintf handle template = collectFor handle template []
{-# INLINE hPrintf #-}

-- | Results, and functions that take one more argument. The arguments so far are in reverse.
class PrintfType r where
  collect :: String -> [Argument] -> r

class HPrintfType r where
  collectFor :: Handle -> String -> [Argument] -> r

instance IsChar c => PrintfType [c] where
  collect template arguments = map fromChar (format template (reverse arguments))

instance IsUnit a => PrintfType (IO a) where
  collect template arguments = collectFor stdout template arguments

instance IsUnit a => HPrintfType (IO a) where
  collectFor handle template arguments = unit <$ hPutStr handle (format template (reverse arguments))

-- | The type checker takes an unknown type of this class to be (), as GHC does given @a ~ ()@.
class IsUnit a where
  unit :: a

instance IsUnit () where
  unit = ()

instance (PrintfArg a, PrintfType r) => PrintfType (a -> r) where
  collect template arguments a = collect template (argument a : arguments)

instance (PrintfArg a, HPrintfType r) => HPrintfType (a -> r) where
  collectFor handle template arguments a = collectFor handle template (argument a : arguments)

class IsChar c where
  toChar :: c -> Char
  fromChar :: Char -> c

instance IsChar Char where
  toChar = id
  fromChar = id

data Argument
  = -- | With the width of its type in bits, if it has one.
    Whole (Maybe Int) Integer
  | Character Char
  | Text String
  | forall a. RealFloat a => Fraction a

class PrintfArg a where
  argument :: a -> Argument

-- EACH of Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64
instance PrintfArg EACH where
  argument n = Whole (bitSizeMaybe n) (toInteger n)

instance PrintfArg Integer where
  argument = Whole Nothing

-- EACH of Float Double
instance PrintfArg EACH where
  argument = Fraction

instance PrintfArg Char where
  argument = Character

instance IsChar c => PrintfArg [c] where
  argument text = Text (map toChar text)

-- | What stands between a percent sign and its letter.
data Field = Field {flags :: String, width :: Int, precision :: Maybe Int, size :: Maybe Int}

format :: String -> [Argument] -> String
format [] [] = []
format [] _ = failure "formatting string ended prematurely"
format ('%' : '%' : template) arguments = '%' : format template arguments
format ('%' : template) arguments = case parseField template arguments of
  (_, _, []) -> failure "argument list ended prematurely"
  (_, [], _) -> failure "formatting string ended prematurely"
  (field, letter : rest, first : others) -> formatField field letter first ++ format rest others
format (c : template) arguments = c : format template arguments

failure :: String -> a
failure cause = error ("printf: " ++ cause)

parseField :: String -> [Argument] -> (Field, String, [Argument])
parseField template arguments = (Field allFlags (abs minWidth) digits bits, afterSize, remaining)
  where
    (written, afterFlags) = span (`elem` "-+ #0") template
    allFlags = if minWidth < 0 then '-' : written else written
    (minWidth, afterWidth, later) = count afterFlags arguments
    (digits, afterPrecision, remaining) = case afterWidth of
      '.' : text -> case count text later of (n, rest, unused) -> (if n < 0 then Nothing else Just n, rest, unused)
      _ -> (Nothing, afterWidth, later)
    (modifier, afterSize) = span (`elem` "hlL") afterPrecision
    bits = lookup modifier [("hh", 8), ("h", 16), ("l", 32), ("ll", 64), ("L", 64)]

-- | A number in the template, or a star that takes it from the arguments.
count :: String -> [Argument] -> (Int, String, [Argument])
count ('*' : rest) (Whole _ n : others) = (fromInteger n, rest, others)
count ('*' : _) [] = failure "argument list ended prematurely"
count ('*' : _) _ = failure "bad argument"
count text arguments = case span isDigit text of
  (digits, rest) -> (foldl' (\n c -> 10 * n + digitToInt c) 0 digits, rest, arguments)

formatField :: Field -> Char -> Argument -> String
formatField field letter value = case value of
  Text text | letter `elem` "sv" -> pad field "" (maybe text (`take` text) (precision field))
  Character c
    | letter `elem` "cv" -> pad field "" [c]
    | otherwise -> formatWhole field letter Nothing (toInteger (ord c))
  Whole bits n -> formatWhole field letter (maybe bits Just (size field)) n
  Fraction a -> formatFraction field letter a
  _ -> badLetter letter

badLetter :: Char -> a
badLetter letter = failure ("bad formatting char " ++ show letter)

formatWhole :: Field -> Char -> Maybe Int -> Integer -> String
formatWhole field letter bits n = case letter of
  'c' -> pad field "" [chr (fromInteger n)]
  'u' -> unsigned "" 10
  'b' -> unsigned "0b" 2
  'o' -> unsigned "0" 8
  'x' -> unsigned "0x" 16
  'X' -> map toUpper (unsigned "0x" 16)
  _ | letter `elem` "div" -> pad spaced (sign field (n < 0)) (atLeast (show (abs n)))
  _ -> badLetter letter
  where
    -- A precision says how many zeros lead, so the flag for them lapses.
    spaced = maybe field (\_ -> field {flags = filter (/= '0') (flags field)}) (precision field)
    atLeast "0" | precision field == Just 0 = ""
    atLeast digits = replicate (maybe 0 id (precision field) - length digits) '0' ++ digits
    wrapped = if n >= 0 then n else maybe (failure "bad argument") (\b -> n `mod` 2 ^ b) bits
    unsigned prefix base = pad spaced (if marked then prefix else "") digits
      where
        digits = atLeast (showIntAtBase base intToDigit wrapped "")
        marked = has '#' field && n /= 0 && take 1 digits /= prefix

formatFraction :: RealFloat a => Field -> Char -> a -> String
formatFraction field letter a = case (if isUpper letter then map toUpper else id) (layout (precision field) a "") of
  '-' : digits -> pad field "-" digits
  digits -> pad field (sign field False) digits
  where
    layout
      | letter `elem` "eE" = showEFloat
      | letter `elem` "fF" = if has '#' field then showFFloatAlt else showFFloat
      | letter `elem` "gGv" = if has '#' field then showGFloatAlt else showGFloat
      | otherwise = badLetter letter

has :: Char -> Field -> Bool
has flag field = flag `elem` flags field

sign :: Field -> Bool -> String
sign field negative
  | negative = "-"
  | has '+' field = "+"
  | has ' ' field = " "
  | otherwise = ""

-- | Widens a prefix and a body to the field. Zeros go between the two.
pad :: Field -> String -> String -> String
pad field prefix body
  | width field == 0 = prefix ++ body
  | has '-' field = prefix ++ body ++ filler ' '
  | has '0' field = prefix ++ filler '0' ++ body
  | otherwise = filler ' ' ++ prefix ++ body
  where
    filler = replicate (width field - length prefix - length body)
