-- | Mutable variables.
module Data.IORef
  ( IORef, newIORef, readIORef, writeIORef, modifyIORef, modifyIORef'
  , atomicModifyIORef, atomicModifyIORef', atomicWriteIORef
  ) where

import Kikori.Builtin
import Kikori.Internal.Primitive

newIORef :: a -> IO (IORef a)
newIORef a = IO (primNewRef a)
{-# INLINE newIORef #-}

readIORef :: IORef a -> IO a
readIORef ref = IO (primReadRef ref)
{-# INLINE readIORef #-}

writeIORef, atomicWriteIORef :: IORef a -> a -> IO ()
writeIORef ref a = IO (primWriteRef ref a)
atomicWriteIORef = writeIORef
{-# INLINE writeIORef #-}

modifyIORef, modifyIORef' :: IORef a -> (a -> a) -> IO ()
modifyIORef ref f = readIORef ref >>= \a -> writeIORef ref (f a)
modifyIORef' ref f = readIORef ref >>= \a -> writeIORef ref $! f a
{-# INLINE modifyIORef #-}
{-# INLINE modifyIORef' #-}

-- | A program has one thread, so every change is atomic.
atomicModifyIORef, atomicModifyIORef' :: IORef a -> (a -> (a, b)) -> IO b
atomicModifyIORef ref f = do
  (new, result) <- f <$> readIORef ref
  result <$ writeIORef ref new
atomicModifyIORef' ref f = do
  (!new, !result) <- f <$> readIORef ref
  result <$ writeIORef ref new
