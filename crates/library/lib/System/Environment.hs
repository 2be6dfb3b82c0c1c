-- | The program's arguments and environment variables.
module System.Environment (getArgs, getProgName, lookupEnv, getEnv) where

import Data.Maybe (listToMaybe)
import Kikori.Builtin
import Kikori.Internal.IO (raise)
import Kikori.Internal.Primitive

getArgs :: IO [String]
getArgs = drop 1 <$> IO primArguments

getProgName :: IO String
getProgName = concat . take 1 <$> IO primArguments

lookupEnv :: String -> IO (Maybe String)
lookupEnv name = listToMaybe <$> IO (primVariable name)

getEnv :: String -> IO String
getEnv name = lookupEnv name >>= maybe (raise (name ++ ": getEnv: does not exist (no environment variable)")) pure
