module Main where

-- Rules arrive through imports of imports, and compete by specificity with the module's own.
import Middle

{-# RULES
"kind/String" forall (s :: String). kind s = "String " ++ s
"consume/any" forall n. consume n = "any " ++ show n
  #-}

main :: IO ()
main = do
  putStrLn (consume (produce 1))
  putStrLn (consume (wrapped 2))
  putStrLn (consume 3)
  putStrLn (kind True)
  putStrLn (kind [(), ()])
  putStrLn (kind "text")
  putStrLn (kind 'c')
