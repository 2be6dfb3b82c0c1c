import Control.Monad
import Data.Functor.Identity

newtype StateT s m a = StateT {runStateT :: s -> m (a, s)}
newtype ExceptT e m a = ExceptT {runExceptT :: m (Either e a)}
newtype WriterT w m a = WriterT {runWriterT :: m (a, w)}

class MonadTrans t where
  lift :: Monad m => m a -> t m a

instance Monad m => Functor (StateT s m) where fmap = liftM
instance Monad m => Applicative (StateT s m) where { pure a = StateT (\s -> return (a, s)); (<*>) = ap }
instance Monad m => Monad (StateT s m) where
  m >>= k = StateT $ \s -> runStateT m s >>= \(a, s') -> runStateT (k a) s'
instance MonadTrans (StateT s) where
  lift m = StateT $ \s -> m >>= \a -> return (a, s)

instance Monad m => Functor (ExceptT e m) where fmap = liftM
instance Monad m => Applicative (ExceptT e m) where { pure = ExceptT . return . Right; (<*>) = ap }
instance Monad m => Monad (ExceptT e m) where
  m >>= k = ExceptT $ runExceptT m >>= either (return . Left) (runExceptT . k)
instance MonadTrans (ExceptT e) where
  lift = ExceptT . fmap Right

instance (Monoid w, Monad m) => Functor (WriterT w m) where fmap = liftM
instance (Monoid w, Monad m) => Applicative (WriterT w m) where { pure a = WriterT (return (a, mempty)); (<*>) = ap }
instance (Monoid w, Monad m) => Monad (WriterT w m) where
  m >>= k = WriterT $ do
    (a, w) <- runWriterT m
    (b, w') <- runWriterT (k a)
    return (b, w <> w')

type Machine m = StateT [Int] (ExceptT String (WriterT [String] m))

note :: Monad m => String -> Machine m ()
note line = lift (lift (WriterT (return ((), [line]))))

pop :: Monad m => Machine m Int
pop = StateT $ \stack -> case stack of
  [] -> ExceptT (return (Left "underflow"))
  x : xs -> return (x, xs)

push :: Monad m => Int -> Machine m ()
push x = note ("push " ++ show x) >> StateT (\xs -> return ((), x : xs))

step :: Monad m => String -> Machine m ()
step "+" = liftM2 (+) pop pop >>= push
step "*" = (*) <$> pop <*> pop >>= push
step word = push (read word)

run :: Monad m => String -> m (Either String (Int, [Int]), [String])
run source = runWriterT (runExceptT (runStateT (mapM_ step (words source) >> pop) []))

main :: IO ()
main = do
  print (runIdentity (run "2 3 + 4 *"))
  run "1 +" >>= print
  print (run "7 8" :: Maybe (Either String (Int, [Int]), [String]))
