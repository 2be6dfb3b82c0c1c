{-# LANGUAGE RankNTypes #-}
import Data.Char (toUpper)
import Data.Function ((&))
import Data.Functor.Const
import Data.Functor.Identity
import Data.Monoid

type Lens s a = forall f. Functor f => (a -> f a) -> s -> f s
type Traversal s a = forall f. Applicative f => (a -> f a) -> s -> f s

data Track = Track {_name :: String, _levels :: (Double, Double)} deriving Show

name :: Lens Track String
name f t = (\n -> t {_name = n}) <$> f (_name t)

levels :: Lens Track (Double, Double)
levels f t = (\l -> t {_levels = l}) <$> f (_levels t)

left :: Lens (a, b) a
left f (a, b) = (\a' -> (a', b)) <$> f a

both :: Traversal (a, a) a
both f (a, b) = (,) <$> f a <*> f b

view :: Lens s a -> s -> a
view l = getConst . l Const

over :: Traversal s a -> (a -> a) -> s -> s
over l f = runIdentity . l (Identity . f)

total :: Num a => Traversal s a -> s -> a
total l = getSum . getConst . l (Const . Sum)

newtype Church = Church (forall a. (a -> a) -> a -> a)

times :: Church -> Church -> Church
times (Church m) (Church n) = Church (m . n)

onBoth :: (forall x. [x] -> [x]) -> ([a], [b]) -> ([a], [b])
onBoth f (as, bs) = (f as, f bs)

main :: IO ()
main = do
  let mix = [Track "bass" (0.5, 0.25), Track "lead" (1, 2)]
  print (map (view (levels . left)) mix, total (traverse . levels . both) mix)
  print (mix & over (traverse . name . traverse) toUpper & over (traverse . levels . both) negate)
  case Church (\f -> f . f) `times` Church (\f -> f . f . f) of Church n -> print (n (+ 1) 0, n ('x' :) "")
  print (onBoth reverse ("abc", [True, False]))
