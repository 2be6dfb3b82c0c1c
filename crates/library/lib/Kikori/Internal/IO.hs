{-# LANGUAGE NoImplicitPrelude #-}

-- | Files and the standard streams.
module Kikori.Internal.IO where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Enum
import Kikori.Internal.Fusion
import Kikori.Internal.List
import Kikori.Internal.Monad
import Kikori.Internal.Order
import Kikori.Internal.Primitive
import Kikori.Internal.Read
import Kikori.Internal.Show

type FilePath = String

-- | The machine's number for a stream, and its name for messages.
data Handle = Handle !Int String

instance Eq Handle where
  Handle a _ == Handle b _ = a == b

instance Show Handle where
  show (Handle number name) = if number <= 2 then name else "{handle: " ++ name ++ "}"

data IOMode = ReadMode | WriteMode | AppendMode | ReadWriteMode deriving (Eq, Ord, Enum, Show, Read)

data BufferMode = NoBuffering | LineBuffering | BlockBuffering (Maybe Int) deriving (Eq, Ord, Show, Read)

newtype IOError = UserError String deriving Eq

instance Show IOError where
  show (UserError message) = "user error (" ++ message ++ ")"

userError :: String -> IOError
userError = UserError

ioError :: IOError -> IO a
ioError (UserError message) = fail message

-- | Fails when it is run, not when it is evaluated.
raise :: String -> IO a
raise message = IO (\_ -> error message)
{-# INLINE raise #-}

unsafePerformIO :: IO a -> a
unsafePerformIO action = case runIO action primWorld of Done a -> a
{-# NOINLINE unsafePerformIO #-}

unsafeInterleaveIO :: IO a -> IO a
unsafeInterleaveIO action = IO (\world -> Done (case runIO action world of Done a -> a))
{-# NOINLINE unsafeInterleaveIO #-}

stdin, stdout, stderr :: Handle
stdin = Handle 0 "<stdin>"
stdout = Handle 1 "<stdout>"
stderr = Handle 2 "<stderr>"

openFile :: FilePath -> IOMode -> IO Handle
openFile path mode = (\number -> Handle number path) <$> IO (primOpen path (fromEnum mode))

withFile :: FilePath -> IOMode -> (Handle -> IO a) -> IO a
withFile path mode use = openFile path mode >>= \handle -> use handle <* hClose handle

hClose, hFlush :: Handle -> IO ()
hClose (Handle number _) = IO (primClose number)
hFlush (Handle number _) = IO (primFlush number)

hSetBuffering :: Handle -> BufferMode -> IO ()
hSetBuffering (Handle number _) mode = IO (primSetBuffering number (dataTag mode))

-- Output

hPutStr, hPutStrLn :: Handle -> String -> IO ()
hPutStr (Handle number _) text = IO (primWrite number text)
hPutStrLn handle text = hPutStr handle text >> hPutChar handle '\n'

hPutChar :: Handle -> Char -> IO ()
hPutChar handle c = hPutStr handle [c]

hPrint :: Show a => Handle -> a -> IO ()
hPrint handle a = hPutStrLn handle (show a)

putStr, putStrLn :: String -> IO ()
putStr text = hPutStr stdout text
putStrLn text = hPutStrLn stdout text
{-# NOINLINE putStrLn #-}

putChar :: Char -> IO ()
putChar c = hPutChar stdout c

print :: Show a => a -> IO ()
print a = putStrLn (show a)

writeFile, appendFile :: FilePath -> String -> IO ()
writeFile path text = withFile path WriteMode (`hPutStr` text)
appendFile path text = withFile path AppendMode (`hPutStr` text)

-- Input

hIsEOF :: Handle -> IO Bool
hIsEOF (Handle number _) = IO (primAtEnd number)

-- | At most so many characters of a line. It is an error for the caller if there are none.
readSome :: String -> Int -> Handle -> IO String
readSome caller limit (Handle number name) = do
  text <- IO (primRead number limit)
  if null text then raise (name ++ ": " ++ caller ++ ": end of file") else pure text

hGetChar :: Handle -> IO Char
hGetChar handle = head <$> readSome "hGetChar" 1 handle

hGetLine, hGetContents, hGetContents' :: Handle -> IO String
hGetLine handle = takeWhile (/= '\n') <$> readSome "hGetLine" maxBound handle
hGetContents handle@(Handle number _) = unsafeInterleaveIO $ do
  text <- IO (primRead number 4096)
  if null text then [] <$ hClose handle else (text ++) <$> hGetContents handle
hGetContents' handle = hGetContents handle >>= \text -> length text `seq` pure text

isEOF :: IO Bool
isEOF = hIsEOF stdin

getChar :: IO Char
getChar = hGetChar stdin

getLine, getContents, getContents' :: IO String
getLine = hGetLine stdin
getContents = hGetContents stdin
getContents' = hGetContents' stdin

readFile, readFile' :: FilePath -> IO String
readFile path = openFile path ReadMode >>= hGetContents
readFile' path = openFile path ReadMode >>= hGetContents'

interact :: (String -> String) -> IO ()
interact respond = getContents >>= \text -> putStr (respond text)

readIO :: Read a => String -> IO a
readIO text = maybe (fail "Prelude.readIO: no parse") pure (readMaybe text)

readLn :: Read a => IO a
readLn = getLine >>= readIO
