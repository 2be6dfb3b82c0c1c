-- | Values from text.
module Text.Read (Read (..), ReadS, reads, read, readParen, lex, readEither, readMaybe) where

import Kikori.Internal.Read (readEither, readMaybe)
