-- | Mutable variables inside pure functions.
module Data.STRef (STRef, newSTRef, readSTRef, writeSTRef, modifySTRef, modifySTRef') where

import Kikori.Internal.ST
