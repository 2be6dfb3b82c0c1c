-- | Messages on standard error, from pure code.
module Debug.Trace
  ( trace, traceId, traceWith, traceShow, traceShowId, traceShowWith, traceM, traceShowM, traceIO
  ) where

import Kikori.Internal.IO

-- | The message is evaluated first, so that traces within it do not split it.
traceIO :: String -> IO ()
traceIO message = foldr seq (hPutStrLn stderr message) message

trace :: String -> a -> a
trace message a = unsafePerformIO (a <$ traceIO message)
{-# NOINLINE trace #-}

traceId :: String -> String
traceId = traceWith id

traceWith :: (a -> String) -> a -> a
traceWith describe a = trace (describe a) a

traceShow :: Show a => a -> b -> b
traceShow = trace . show

traceShowId :: Show a => a -> a
traceShowId = traceWith show

traceShowWith :: Show b => (a -> b) -> a -> a
traceShowWith describe = traceWith (show . describe)

traceM :: Applicative f => String -> f ()
traceM message = trace message (pure ())

traceShowM :: (Show a, Applicative f) => a -> f ()
traceShowM = traceM . show
