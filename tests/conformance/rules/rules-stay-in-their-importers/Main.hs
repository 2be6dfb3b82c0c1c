module Main where

-- A rule does not reach into a module that does not import it, unless that code is inlined here.
import Aware
import Base
import Unaware

main :: IO ()
main = mapM_ putStrLn [name 1, sealed 2, opened 3, own 4, overloaded (5 :: Integer)]
