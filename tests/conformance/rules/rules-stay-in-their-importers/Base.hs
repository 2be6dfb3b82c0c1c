module Base where

name :: Int -> String
name n = "kept " ++ show n
{-# NOINLINE name #-}
