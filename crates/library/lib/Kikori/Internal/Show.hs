{-# LANGUAGE NoImplicitPrelude #-}

-- | Values as text.
module Kikori.Internal.Show where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Char
import Kikori.Internal.Digits
import Kikori.Internal.Enum
import Kikori.Internal.Float
import Kikori.Internal.Fusion
import Kikori.Internal.List
import Kikori.Internal.Order
import Kikori.Internal.Num
import Kikori.Internal.Primitive
import Kikori.Internal.Real

type ShowS = String -> String

class Show a where
  showsPrec :: Int -> a -> ShowS
  show :: a -> String
  showList :: [a] -> ShowS
  showsPrec _ a rest = show a ++ rest
  show a = showsPrec 0 a ""
  showList as rest = showListWith shows as rest

shows :: Show a => a -> ShowS
shows a rest = showsPrec 0 a rest

showChar :: Char -> ShowS
showChar c rest = c : rest

showString :: String -> ShowS
showString text rest = text ++ rest

showParen :: Bool -> ShowS -> ShowS
showParen needed inner rest = if needed then '(' : inner (')' : rest) else inner rest

showListWith :: (a -> ShowS) -> [a] -> ShowS
showListWith showItem items rest = '[' : showCommas showItem items (']' : rest)

showTuple :: [ShowS] -> ShowS
showTuple items rest = '(' : showCommas id items (')' : rest)

showCommas :: (a -> ShowS) -> [a] -> ShowS
showCommas _ [] rest = rest
showCommas showItem (first : others) rest = showItem first (foldr (\a later -> ',' : showItem a later) rest others)

-- | A constructor with one field, whose label is not shown.
showApplication :: Show a => String -> Int -> a -> ShowS
showApplication name context a = showParen (context > 10) (showString name . showChar ' ' . showsPrec 11 a)

-- Numbers

instance Show Int where
  showsPrec context n rest = if context > 6 && n < 0 then '(' : primShowInt n (')' : rest) else primShowInt n rest

instance Show Integer where
  showsPrec context n = showParen (context > 6 && n < 0) (primShowInteger n)

-- EACH of Int8 Int16 Int32 Int64 Word8 Word16 Word32
instance Show EACH where
  showsPrec context n = showsPrec context (primConvert n :: Int)

-- EACH of Word Word64
instance Show EACH where
  showsPrec _ n = primShowInteger (toInteger n)

-- EACH of Float Double
instance Show EACH where
  showsPrec context a = showParen (context > 6 && (a < 0 || isNegativeZero a)) (showGFloat Nothing a)

instance Show a => Show (Ratio a) where
  showsPrec context (n :% d) = showParen (context > 7) (showsPrec 8 n . showString " % " . showsPrec 8 d)

-- Characters

instance Show Char where
  showsPrec _ '\'' rest = "'\\''" ++ rest
  showsPrec _ c rest = '\'' : showLitChar c ('\'' : rest)
  showList text rest = '"' : foldr inString ('"' : rest) text
    where
      inString '"' later = '\\' : '"' : later
      inString c later = showLitChar c later

showLitChar :: Char -> ShowS
showLitChar c rest
  | c == '\\' = '\\' : '\\' : rest
  | between ' ' '~' c = c : rest
  | c == '\DEL' = "\\DEL" ++ rest
  | c > '\DEL' = '\\' : primShowInt (ord c) (apartFrom isDigit)
  | Just letter <- lookup c letterEscapes = '\\' : letter : rest
  | otherwise = '\\' : (controlNames !! ord c) ++ (if c == '\SO' then apartFrom (== 'H') else rest)
  where
    -- The empty escape keeps the next character from being read as part of this one.
    apartFrom continues = case rest of
      next : _ | continues next -> '\\' : '&' : rest
      _ -> rest

-- Containers

instance Show a => Show [a] where
  showsPrec _ = showList

deriving instance Show Bool
deriving instance Show Ordering
deriving instance Show GeneralCategory
deriving instance Show a => Show (Maybe a)
deriving instance (Show a, Show b) => Show (Either a b)
deriving instance Show a => Show (NonEmpty a)

instance Show () where
  showsPrec _ () = showString "()"
instance (Show a, Show b) => Show (a, b) where
  showsPrec _ (a, b) = showTuple [shows a, shows b]
instance (Show a, Show b, Show c) => Show (a, b, c) where
  showsPrec _ (a, b, c) = showTuple [shows a, shows b, shows c]
instance (Show a, Show b, Show c, Show d) => Show (a, b, c, d) where
  showsPrec _ (a, b, c, d) = showTuple [shows a, shows b, shows c, shows d]
instance (Show a, Show b, Show c, Show d, Show e) => Show (a, b, c, d, e) where
  showsPrec _ (a, b, c, d, e) = showTuple [shows a, shows b, shows c, shows d, shows e]
instance (Show a, Show b, Show c, Show d, Show e, Show f) => Show (a, b, c, d, e, f) where
  showsPrec _ (a, b, c, d, e, f) = showTuple [shows a, shows b, shows c, shows d, shows e, shows f]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g) => Show (a, b, c, d, e, f, g) where
  showsPrec _ (a, b, c, d, e, f, g) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g, Show h)
  => Show (a, b, c, d, e, f, g, h) where
  showsPrec _ (a, b, c, d, e, f, g, h) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g, shows h]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g, Show h, Show i)
  => Show (a, b, c, d, e, f, g, h, i) where
  showsPrec _ (a, b, c, d, e, f, g, h, i) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g, shows h, shows i]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g, Show h, Show i, Show j)
  => Show (a, b, c, d, e, f, g, h, i, j) where
  showsPrec _ (a, b, c, d, e, f, g, h, i, j) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g, shows h, shows i, shows j]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g, Show h, Show i, Show j, Show k)
  => Show (a, b, c, d, e, f, g, h, i, j, k) where
  showsPrec _ (a, b, c, d, e, f, g, h, i, j, k) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g, shows h, shows i, shows j, shows k]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g, Show h, Show i, Show j, Show k, Show l)
  => Show (a, b, c, d, e, f, g, h, i, j, k, l) where
  showsPrec _ (a, b, c, d, e, f, g, h, i, j, k, l) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g, shows h, shows i, shows j, shows k, shows l]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g, Show h, Show i, Show j, Show k, Show l, Show m)
  => Show (a, b, c, d, e, f, g, h, i, j, k, l, m) where
  showsPrec _ (a, b, c, d, e, f, g, h, i, j, k, l, m) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g, shows h, shows i, shows j, shows k, shows l, shows m]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g, Show h, Show i, Show j, Show k, Show l, Show m, Show n)
  => Show (a, b, c, d, e, f, g, h, i, j, k, l, m, n) where
  showsPrec _ (a, b, c, d, e, f, g, h, i, j, k, l, m, n) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g, shows h, shows i, shows j, shows k, shows l, shows m, shows n]
instance (Show a, Show b, Show c, Show d, Show e, Show f, Show g, Show h, Show i, Show j, Show k, Show l, Show m, Show n, Show o)
  => Show (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o) where
  showsPrec _ (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o) = showTuple
    [shows a, shows b, shows c, shows d, shows e, shows f, shows g, shows h, shows i, shows j, shows k, shows l, shows m, shows n, shows o]
