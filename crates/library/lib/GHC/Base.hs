{-# LANGUAGE NoImplicitPrelude #-}

-- | The list 'foldr' and 'build', for rules that fuse with the library's, and the basics around them.
module GHC.Base
  ( foldr, build, augment, map, (++), id, const, (.), flip, ($), ($!), seq, otherwise, ord
  , Maybe (..), NonEmpty (..), String, Semigroup (..), Monoid (..)
  , Functor (..), Applicative (..), Monad (..), Alternative (..), MonadPlus (..)
  ) where

import Kikori.Internal.Base
import Kikori.Internal.Enum
import Kikori.Internal.Fusion
import Kikori.Internal.Monad
import Kikori.Internal.Monoid
