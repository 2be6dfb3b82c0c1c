{-# LANGUAGE NoImplicitPrelude #-}

-- | Functors and monads.
module Kikori.Internal.Monad where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Fusion
import Kikori.Internal.Monoid

infixl 4 <$, <$>, <*>, *>, <*
infixl 3 <|>
infixl 1 >>=, >>
infixr 1 =<<

class Functor f where
  fmap :: (a -> b) -> f a -> f b
  (<$) :: a -> f b -> f a
  a <$ fb = fmap (const a) fb

class Functor f => Applicative f where
  pure :: a -> f a
  (<*>) :: f (a -> b) -> f a -> f b
  liftA2 :: (a -> b -> c) -> f a -> f b -> f c
  (*>) :: f a -> f b -> f b
  (<*) :: f a -> f b -> f a
  ff <*> fa = liftA2 id ff fa
  liftA2 f fa fb = fmap f fa <*> fb
  fa *> fb = (id <$ fa) <*> fb
  fa <* fb = liftA2 const fa fb

class Applicative m => Monad m where
  (>>=) :: m a -> (a -> m b) -> m b
  (>>) :: m a -> m b -> m b
  return :: a -> m a
  ma >> mb = ma >>= \_ -> mb
  return = pure
  {-# INLINE (>>) #-}

class Monad m => MonadFail m where
  fail :: String -> m a

class Applicative f => Alternative f where
  empty :: f a
  (<|>) :: f a -> f a -> f a
  some, many :: f a -> f [a]
  some item = several
    where
      several = liftA2 (:) item (several <|> pure [])
  many item = anyNumber
    where
      anyNumber = liftA2 (:) item anyNumber <|> pure []

class (Alternative m, Monad m) => MonadPlus m where
  mzero :: m a
  mplus :: m a -> m a -> m a
  mzero = empty
  mplus = (<|>)

(<$>) :: Functor f => (a -> b) -> f a -> f b
(<$>) = fmap
{-# INLINE (<$>) #-}

(=<<) :: Monad m => (a -> m b) -> m a -> m b
f =<< ma = ma >>= f
{-# INLINE (=<<) #-}

-- Lists

instance Functor [] where
  fmap f xs = map f xs
  {-# INLINE fmap #-}

instance Applicative [] where
  pure x = [x]
  fs <*> xs = [f x | f <- fs, x <- xs]
  liftA2 f xs ys = [f x y | x <- xs, y <- ys]
  xs *> ys = [y | _ <- xs, y <- ys]

instance Monad [] where
  xs >>= f = concatMap f xs
  {-# INLINE (>>=) #-}

instance MonadFail [] where
  fail _ = []

instance Alternative [] where
  empty = []
  (<|>) = (++)

instance MonadPlus []

instance Functor NonEmpty where
  fmap f ~(x :| xs) = f x :| map f xs

instance Applicative NonEmpty where
  pure x = x :| []
  fs <*> xs = fs >>= \f -> fmap f xs

instance Monad NonEmpty where
  ~(x :| xs) >>= f = y :| (ys ++ concatMap (\a -> case f a of b :| bs -> b : bs) xs)
    where
      y :| ys = f x

-- Maybe and Either

instance Functor Maybe where
  fmap f m = maybe Nothing (\a -> Just (f a)) m

instance Applicative Maybe where
  pure = Just
  mf <*> ma = maybe Nothing (\f -> fmap f ma) mf
  liftA2 f ma mb = maybe Nothing (\a -> fmap (f a) mb) ma
  ma *> mb = maybe Nothing (const mb) ma

instance Monad Maybe where
  m >>= f = maybe Nothing f m

instance MonadFail Maybe where
  fail _ = Nothing

instance Alternative Maybe where
  empty = Nothing
  Nothing <|> second = second
  first <|> _ = first

instance MonadPlus Maybe

instance Functor (Either e) where
  fmap f m = either Left (\a -> Right (f a)) m

instance Applicative (Either e) where
  pure = Right
  mf <*> ma = either Left (\f -> fmap f ma) mf
  liftA2 f ma mb = either Left (\a -> fmap (f a) mb) ma
  ma *> mb = either Left (const mb) ma

instance Monad (Either e) where
  m >>= f = either Left f m

-- Functions and tuples

instance Functor ((->) r) where
  fmap = (.)

instance Applicative ((->) r) where
  pure = const
  f <*> g = \r -> f r (g r)

instance Monad ((->) r) where
  f >>= k = \r -> k (f r) r

instance Functor ((,) w) where
  fmap f (w, a) = (w, f a)

instance Monoid w => Applicative ((,) w) where
  pure a = (mempty, a)
  (v, f) <*> (w, a) = (v <> w, f a)

instance Monoid w => Monad ((,) w) where
  (v, a) >>= f = case f a of (w, b) -> (v <> w, b)

instance Functor ((,,) v w) where
  fmap f (v, w, a) = (v, w, f a)

-- Actions

runIO :: IO a -> World -> Done a
runIO (IO action) = action
{-# INLINE runIO #-}

instance Functor IO where
  fmap f ma = ma >>= \a -> pure (f a)
  {-# INLINE fmap #-}

instance Applicative IO where
  pure a = IO (\_ -> Done a)
  mf <*> ma = mf >>= \f -> fmap f ma
  liftA2 f ma mb = ma >>= \a -> fmap (f a) mb
  ma *> mb = ma >>= \_ -> mb
  {-# INLINE pure #-}
  {-# INLINE (<*>) #-}
  {-# INLINE liftA2 #-}
  {-# INLINE (*>) #-}

instance Monad IO where
  ma >>= f = IO (\world -> case runIO ma world of Done a -> runIO (f a) world)
  ma >> mb = IO (\world -> case runIO ma world of Done _ -> runIO mb world)
  {-# INLINE (>>=) #-}
  {-# INLINE (>>) #-}

instance MonadFail IO where
  fail message = IO (\_ -> error ("user error (" ++ message ++ ")"))

instance Semigroup a => Semigroup (IO a) where
  (<>) = liftA2 (<>)

instance Monoid a => Monoid (IO a) where
  mempty = pure mempty
