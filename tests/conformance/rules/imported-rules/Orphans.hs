module Orphans () where

import Base

{-# RULES
"kind/Bool" forall (b :: Bool). kind b = "Bool " ++ show b
"kind/list" forall (xs :: [a]). kind xs = "list of " ++ show (length xs)
  #-}
