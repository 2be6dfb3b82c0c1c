-- | Mutation inside pure functions.
module Control.Monad.ST (ST, runST) where

import Kikori.Internal.ST
