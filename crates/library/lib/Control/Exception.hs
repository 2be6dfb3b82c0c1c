-- | Evaluation at a chosen moment. An error cannot be caught: it ends the program.
module Control.Exception (evaluate) where

import Kikori.Builtin

evaluate :: a -> IO a
evaluate a = IO (\_ -> a `seq` Done a)
{-# NOINLINE evaluate #-}
