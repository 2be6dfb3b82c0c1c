-- | Values as text.
module Text.Show (Show (..), ShowS, shows, showChar, showString, showParen, showListWith) where

import Kikori.Internal.Show (showListWith)
