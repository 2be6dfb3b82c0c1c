module Main where

-- A constructor with strict fields matches as any other does.
data Range = Range !Int !Int | Labelled String !Int

describe :: Range -> String
describe _ = "kept"
{-# NOINLINE describe #-}

bump :: Int -> Int
bump n = n + 100
{-# NOINLINE bump #-}

{-# RULES
"range" forall a b. describe (Range a b) = "range " ++ show (a, b)
"labelled" forall s n. describe (Labelled s (bump n)) = s ++ " bumped " ++ show n
  #-}

computed, labelled, plain :: Int -> String
computed n = describe (Range n (bump n))
{-# NOINLINE computed #-}
labelled n = describe (Labelled "it" (bump n))
{-# NOINLINE labelled #-}
plain n = describe (Labelled "it" n)
{-# NOINLINE plain #-}

main :: IO ()
main = mapM_ putStrLn [describe (Range 1 2), computed 3, labelled 4, plain 5]
