-- | Asking lowering what it knows. It knows 'given' by name.
module Kikori.Internal.Given (given) where

-- | One result in two forms. A kernel takes the first where @measure@ plainly gives the same number
-- for every argument and every element, and passes it that number; but not if the sample of the work
-- beside the number has a loop of its own, which the first form would repeat. The VM takes the second.
given :: (Int -> (Int, sample)) -> (Int -> r) -> (() -> r) -> r
given _measure _usage anyway = anyway ()
{-# NOINLINE given #-}
