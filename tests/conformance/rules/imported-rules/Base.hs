module Base (consume, produce, kind) where

consume :: Int -> String
consume n = "kept " ++ show n
{-# NOINLINE consume #-}

produce :: Int -> Int
produce n = n * 100
{-# NOINLINE produce #-}

kind :: a -> String
kind _ = "generic"
{-# NOINLINE kind #-}

-- Not exported, yet the rule brings it along.
hidden :: Int -> String
hidden n = "fired " ++ show n

{-# RULES "consume/produce" forall n. consume (produce n) = hidden n #-}
