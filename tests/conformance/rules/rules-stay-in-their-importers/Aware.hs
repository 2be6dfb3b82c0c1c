module Aware where

import Base

{-# RULES "name" forall n. name n = "fired " ++ show n #-}

own :: Int -> String
own n = name n ++ "?"
{-# NOINLINE own #-}
