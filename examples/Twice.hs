module Twice (fourth) where

-- The host supplies this, and it calls back into Haskell.
foreign import ccall twice :: (Int -> Int) -> Int -> Int

fourth :: Int -> Int
fourth x = twice (twice (* x)) 1
