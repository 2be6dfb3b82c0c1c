-- | Ending the program.
module System.Exit (ExitCode (..), exitWith, exitSuccess, exitFailure, die) where

import Kikori.Builtin
import Kikori.Internal.IO
import Kikori.Internal.Primitive

data ExitCode = ExitSuccess | ExitFailure Int deriving (Eq, Ord, Show, Read)

exitWith :: ExitCode -> IO a
exitWith ExitSuccess = IO (primExit 0)
exitWith (ExitFailure 0) = raise "exitWith: invalid argument (invalid argument)"
exitWith (ExitFailure status) = IO (primExit status)

exitSuccess, exitFailure :: IO a
exitSuccess = exitWith ExitSuccess
exitFailure = exitWith (ExitFailure 1)

die :: String -> IO a
die message = hPutStrLn stderr message >> exitFailure
