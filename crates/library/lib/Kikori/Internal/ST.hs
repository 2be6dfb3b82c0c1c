-- | Mutation that cannot be seen from outside.
module Kikori.Internal.ST where

import Data.IORef
import Kikori.Internal.IO (unsafePerformIO)

newtype ST s a = ST (IO a)

newtype STRef s a = STRef (IORef a) deriving Eq

asIO :: ST s a -> IO a
asIO (ST action) = action
{-# INLINE asIO #-}

runST :: (forall s. ST s a) -> a
runST action = unsafePerformIO (asIO action)

instance Functor (ST s) where
  fmap f ma = ST (fmap f (asIO ma))

instance Applicative (ST s) where
  pure a = ST (pure a)
  mf <*> ma = ST (asIO mf <*> asIO ma)
  ma *> mb = ST (asIO ma *> asIO mb)
  {-# INLINE (*>) #-}

instance Monad (ST s) where
  ma >>= f = ST (asIO ma >>= \a -> asIO (f a))
  {-# INLINE (>>=) #-}

newSTRef :: a -> ST s (STRef s a)
newSTRef a = ST (STRef <$> newIORef a)

readSTRef :: STRef s a -> ST s a
readSTRef (STRef ref) = ST (readIORef ref)

writeSTRef :: STRef s a -> a -> ST s ()
writeSTRef (STRef ref) a = ST (writeIORef ref a)

modifySTRef, modifySTRef' :: STRef s a -> (a -> a) -> ST s ()
modifySTRef (STRef ref) f = ST (modifyIORef ref f)
modifySTRef' (STRef ref) f = ST (modifyIORef' ref f)
{-# INLINE modifySTRef' #-}
