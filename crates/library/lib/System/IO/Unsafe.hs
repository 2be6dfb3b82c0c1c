-- | Actions run when their result is needed.
module System.IO.Unsafe (unsafePerformIO, unsafeInterleaveIO) where

import Kikori.Internal.IO
