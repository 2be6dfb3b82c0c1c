-- | Arrays of scalars and tuples: the pure interface of the vector package's module of this name.
-- The functions called unsafe check their arguments like the rest.
module Data.Vector.Unboxed
  ( Vector
  , Unbox
  , reverse
  , module Kikori.Internal.Vector.Columns
  , module Kikori.Internal.Vector.Folds
  , module Kikori.Internal.Vector.Irregular
  , module Kikori.Internal.Vector.Lists
  , module Kikori.Internal.Vector.Monadic
  , module Kikori.Internal.Vector.Producers
  , module Kikori.Internal.Vector.Scans
  , module Kikori.Internal.Vector.Slices
  , module Kikori.Internal.Vector.Zips
  ) where

import Kikori.Internal.Vector.Columns
import Kikori.Internal.Vector.Delayed (reverse)
import Kikori.Internal.Vector.Folds hiding (bestIndex, choose, foldUntil, fromRight, nonEmpty)
import Kikori.Internal.Vector.Irregular hiding (construct, unknownLength)
import Kikori.Internal.Vector.Lists hiding (append)
import Kikori.Internal.Vector.Monadic
import Kikori.Internal.Vector.Producers
import Kikori.Internal.Vector.Scans hiding (backwards, both)
import Kikori.Internal.Vector.Slices
import Kikori.Internal.Vector.Unbox (Unbox, Vector)
import Kikori.Internal.Vector.Zips
import Prelude (Eq (..), Monoid (..), Ord (..), Read (..), Semigroup (..), Show (..), shows)

instance (Unbox a, Eq a) => Eq (Vector a) where
  (==) = eqBy (==)
  {-# INLINE (==) #-}

instance (Unbox a, Ord a) => Ord (Vector a) where
  compare = cmpBy compare

instance (Unbox a, Show a) => Show (Vector a) where
  showsPrec _ v = shows (toList v)

instance (Unbox a, Read a) => Read (Vector a) where
  readsPrec precedence text = [(fromList list, rest) | (list, rest) <- readsPrec precedence text]

instance Unbox a => Semigroup (Vector a) where
  (<>) = (++)
  {-# INLINE (<>) #-}

instance Unbox a => Monoid (Vector a) where
  mempty = empty
  mconcat = concat
