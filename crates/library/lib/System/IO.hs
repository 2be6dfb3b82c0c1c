-- | Files and the standard streams. All text is UTF-8.
module System.IO
  ( IO, FilePath, Handle, IOMode (..), BufferMode (..), stdin, stdout, stderr
  , openFile, withFile, hClose, hFlush, hSetBuffering, TextEncoding, utf8, hSetEncoding
  , hPutChar, hPutStr, hPutStrLn, hPrint, putChar, putStr, putStrLn, print, writeFile, appendFile
  , hIsEOF, hGetChar, hGetLine, hGetContents, hGetContents'
  , isEOF, getChar, getLine, getContents, getContents', readFile, readFile', interact, readIO, readLn
  ) where

import Kikori.Internal.IO

-- | The one encoding, which every handle already has.
data TextEncoding = Utf8

utf8 :: TextEncoding
utf8 = Utf8

hSetEncoding :: Handle -> TextEncoding -> IO ()
hSetEncoding _ Utf8 = pure ()
