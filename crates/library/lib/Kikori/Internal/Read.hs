{-# LANGUAGE NoImplicitPrelude #-}

-- | Values from text.
module Kikori.Internal.Read where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Char
import Kikori.Internal.Float ()
import Kikori.Internal.Fusion
import Kikori.Internal.Lex
import Kikori.Internal.List
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Primitive
import Kikori.Internal.Real

class Read a where
  readsPrec :: Int -> ReadS a
  readList :: ReadS [a]
  readList = readListWith reads

reads :: Read a => ReadS a
reads = readsPrec 0

readEither :: Read a => String -> Either String a
readEither text = case [a | (a, rest) <- reads text, null (dropWhile isSpace rest)] of
  [a] -> Right a
  [] -> Left "Prelude.read: no parse"
  _ -> Left "Prelude.read: ambiguous parse"

readMaybe :: Read a => String -> Maybe a
readMaybe text = either (const Nothing) Just (readEither text)

read :: Read a => String -> a
read text = either error id (readEither text)
{-# INLINE read #-}

-- | What follows a bracket or a comma, if that comes next.
past :: Char -> String -> [String]
past mark text = case dropWhile isSpace text of
  c : rest | c == mark -> [rest]
  _ -> []

readParen :: Bool -> ReadS a -> ReadS a
readParen needed inner text = case past '(' text of
  [] -> bare
  inside : _ -> bare ++ [(a, rest) | (a, after) <- readParen False inner inside, rest <- past ')' after]
  where
    bare = if needed then [] else inner text

readListWith :: ReadS a -> ReadS [a]
readListWith item = readParen False (\text -> concatMap opened (past '[' text))
  where
    opened text = [([], rest) | rest <- past ']' text] ++ items [([], text)]
    -- All the partial parses advance together, so that a long list needs no deep recursion.
    items [] = []
    items states =
      [(reverse done, rest) | (done, text) <- longer, rest <- past ']' text]
        ++ items [(done, rest) | (done, text) <- longer, rest <- past ',' text]
      where
        longer = [(a : done, rest) | (done, text) <- states, (a, rest) <- item text]

-- Derived instances are made of these four.

readPure :: a -> ReadS a
readPure a text = [(a, text)]

-- | Runs a parser, then expects a token.
readToken :: String -> ReadS a -> ReadS a
readToken token before text = [(a, rest) | (a, after) <- before text, (found, rest) <- lex after, found == token]

-- | Runs a parser, then reads the argument of its result.
readField :: Read b => Int -> ReadS (b -> a) -> ReadS a
readField context before text = [(f b, rest) | (f, after) <- before text, (b, rest) <- readsPrec context after]

-- | Tries parsers, each with the precedence of what it reads.
readChoice :: Int -> [(Int, ReadS a)] -> ReadS a
readChoice context choices text = concatMap (\(level, parser) -> readParen (context > level) parser text) choices

-- | A constructor with one field, whose label is not written.
readApplication :: Read a => String -> (a -> b) -> Int -> ReadS b
readApplication name make context = readParen (context > 10) (readField 11 (readToken name (readPure make)))

-- Numbers

-- | As in GHC, a negative number needs no brackets in any context.
readNumber :: Num a => ReadS a -> ReadS a
readNumber unsigned text = case dropWhile isSpace text of
  '(' : inside -> [(a, rest) | (a, after) <- readNumber unsigned inside, rest <- past ')' after]
  '-' : after -> [(negate a, rest) | (a, rest) <- unsigned (dropWhile isSpace after)]
  start -> unsigned start

instance Read Integer where
  readsPrec _ = readNumber (\text -> [(n, rest) | (Number _ n Nothing, rest) <- lexNumber text])

-- EACH of Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64
instance Read EACH where
  readsPrec context text = [(fromInteger n, rest) | (n, rest) <- readsPrec context text]

-- EACH of Float Double
instance Read EACH where
  readsPrec _ = readNumber $ \text -> case lexNumber text of
    [] -> readToken "NaN" (readPure (0 / 0)) text ++ readToken "Infinity" (readPure (1 / 0)) text
    (number, rest) : _ -> [(numberAsQuotient integerRatioToFloat number, rest)]

instance (Integral a, Read a) => Read (Ratio a) where
  readsPrec context = readParen (context > 7) (readField 8 (readToken "%" (readField 8 (readPure (%)))))

-- Characters and containers

instance Read Char where
  readsPrec _ = readParen False (lexCharLiteral . dropWhile isSpace)
  readList text = readParen False (lexStringLiteral . dropWhile isSpace) text ++ readListWith reads text

instance Read a => Read [a] where
  readsPrec _ = readList

deriving instance Read Bool
deriving instance Read Ordering
deriving instance Read GeneralCategory
deriving instance Read a => Read (Maybe a)
deriving instance (Read a, Read b) => Read (Either a b)
deriving instance Read a => Read (NonEmpty a)

-- | Reads a tuple, given what reads the components after the first.
readTuple :: Read a => (a -> b) -> (ReadS b -> ReadS c) -> ReadS c
readTuple make others = readParen False (readToken ")" (others (readField 0 (readToken "(" (readPure make)))))

component :: Read b => ReadS (b -> a) -> ReadS a
component before = readField 0 (readToken "," before)

instance Read () where
  readsPrec _ = readParen False (readToken ")" (readToken "(" (readPure ())))

instance (Read a, Read b) => Read (a, b) where
  readsPrec _ = readTuple (,) component

instance (Read a, Read b, Read c) => Read (a, b, c) where
  readsPrec _ = readTuple (,,) (component . component)

instance (Read a, Read b, Read c, Read d) => Read (a, b, c, d) where
  readsPrec _ = readTuple (,,,) (component . component . component)

instance (Read a, Read b, Read c, Read d, Read e) => Read (a, b, c, d, e) where
  readsPrec _ = readTuple (,,,,) (component . component . component . component)

instance (Read a, Read b, Read c, Read d, Read e, Read f) => Read (a, b, c, d, e, f) where
  readsPrec _ = readTuple (,,,,,) (component . component . component . component . component)

instance (Read a, Read b, Read c, Read d, Read e, Read f, Read g) => Read (a, b, c, d, e, f, g) where
  readsPrec _ = readTuple (,,,,,,) (component . component . component . component . component . component)
