-- The Haskell side of the tests of native procedures, in C and in Scheme.
module Main where

import Data.Int (Int8)
import qualified Data.Vector.Unboxed as V
import System.Exit

-- `nest f n` is `3 * n + f n`, and reads `n` only after the call.
foreign import ccall nest :: (Int -> Int) -> Int -> Int

-- `nest` is entered `n` deep. At the bottom there is 0, an error of Haskell's, or one of the host's.
descend :: Int -> Int -> Int
descend 0 0 = 0
descend 1 0 = error "at the bottom"
descend _ 0 = nest id (-1)
descend bottom n = nest (\k -> descend bottom (k - 1)) n

data Shape = Dot | Box Float [Int8] deriving (Eq)

type Mixture = (String, [Maybe Shape], Integer, Bool, Char, V.Vector Float, ())

-- Gives what its first argument makes of its second.
foreign import ccall through :: (Mixture -> Mixture) -> Mixture -> Mixture

survives :: Float -> Bool
survives x = through id mixture == mixture
  where
    mixture = ("\26408\0wood", shapes, 2 ^ (63 :: Int), True, 'k', V.fromList [x, 2], ())
    shapes = [Nothing, Just Dot, Just (Box x [-128, 127])]

-- The elements, last first.
foreign import ccall backwards :: V.Vector Float -> V.Vector Float

mirror :: V.Vector Float -> V.Vector Float
mirror = backwards

-- Its second argument, if the first fails.
foreign import ccall orElse :: (() -> Int8) -> Int -> Int8

rescued :: Int -> Int8
rescued = orElse (\_ -> error "caught")

-- Runs the action.
foreign import ccall perform :: IO () -> IO ()

main :: IO ()
main = perform (exitWith (ExitFailure 7))
