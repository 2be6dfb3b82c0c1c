{-# LANGUAGE ScopedTypeVariables #-}

-- | Vectors of tuples and complex numbers: the same constructor, applied to a vector for each field.
-- Lowering relies on that shape.
module Kikori.Internal.Vector.Columns (unzip, unzip3, unzip4, unzip5, unzip6) where

import Data.Complex (Complex (..))
import Kikori.Internal.Primitive (primCoerce)
import Kikori.Internal.Vector.Unbox
import Prelude hiding (unzip, unzip3)

instance (Unbox a, Unbox b) => Unbox (a, b) where
  size v = case unzip v of (as, _) -> size as
  peek v i = case unzip v of
    (as, bs) -> let !a = peek as i; !b = peek bs i in (a, b)
  cut start n v = case unzip v of
    (as, bs) -> let !a = cut start n as; !b = cut start n bs in primCoerce (a, b)
  allocate n = do
    as <- allocate n; bs <- allocate n
    pure (primCoerce ((as, bs) :: (Vector a, Vector b)))
  poke v i (a, b) = case unzip v of
    (as, bs) -> poke as i a >> poke bs i b
  copy v w = case (unzip v, unzip w) of
    ((as, bs), (a, b)) -> copy as a >> copy bs b
  {-# INLINE peek #-}

unzip :: Vector (a, b) -> (Vector a, Vector b)
unzip = primCoerce
{-# INLINE unzip #-}

instance (Unbox a, Unbox b, Unbox c) => Unbox (a, b, c) where
  size v = case unzip3 v of (as, _, _) -> size as
  peek v i = case unzip3 v of
    (as, bs, cs) -> let !a = peek as i; !b = peek bs i; !c = peek cs i in (a, b, c)
  cut start n v = case unzip3 v of
    (as, bs, cs) -> let !a = cut start n as; !b = cut start n bs; !c = cut start n cs in primCoerce (a, b, c)
  allocate n = do
    as <- allocate n; bs <- allocate n; cs <- allocate n
    pure (primCoerce ((as, bs, cs) :: (Vector a, Vector b, Vector c)))
  poke v i (a, b, c) = case unzip3 v of
    (as, bs, cs) -> poke as i a >> poke bs i b >> poke cs i c
  copy v w = case (unzip3 v, unzip3 w) of
    ((as, bs, cs), (a, b, c)) -> copy as a >> copy bs b >> copy cs c
  {-# INLINE peek #-}

unzip3 :: Vector (a, b, c) -> (Vector a, Vector b, Vector c)
unzip3 = primCoerce
{-# INLINE unzip3 #-}

instance (Unbox a, Unbox b, Unbox c, Unbox d) => Unbox (a, b, c, d) where
  size v = case unzip4 v of (as, _, _, _) -> size as
  peek v i = case unzip4 v of
    (as, bs, cs, ds) -> let !a = peek as i; !b = peek bs i; !c = peek cs i; !d = peek ds i in (a, b, c, d)
  cut start n v = case unzip4 v of
    (as, bs, cs, ds) -> let !a = cut start n as; !b = cut start n bs; !c = cut start n cs; !d = cut start n ds in primCoerce (a, b, c, d)
  allocate n = do
    as <- allocate n; bs <- allocate n; cs <- allocate n; ds <- allocate n
    pure (primCoerce ((as, bs, cs, ds) :: (Vector a, Vector b, Vector c, Vector d)))
  poke v i (a, b, c, d) = case unzip4 v of
    (as, bs, cs, ds) -> poke as i a >> poke bs i b >> poke cs i c >> poke ds i d
  copy v w = case (unzip4 v, unzip4 w) of
    ((as, bs, cs, ds), (a, b, c, d)) -> copy as a >> copy bs b >> copy cs c >> copy ds d
  {-# INLINE peek #-}

unzip4 :: Vector (a, b, c, d) -> (Vector a, Vector b, Vector c, Vector d)
unzip4 = primCoerce
{-# INLINE unzip4 #-}

instance (Unbox a, Unbox b, Unbox c, Unbox d, Unbox e) => Unbox (a, b, c, d, e) where
  size v = case unzip5 v of (as, _, _, _, _) -> size as
  peek v i = case unzip5 v of
    (as, bs, cs, ds, es) -> let !a = peek as i; !b = peek bs i; !c = peek cs i; !d = peek ds i; !e = peek es i in (a, b, c, d, e)
  cut start n v = case unzip5 v of
    (as, bs, cs, ds, es) -> let !a = cut start n as; !b = cut start n bs; !c = cut start n cs; !d = cut start n ds; !e = cut start n es in primCoerce (a, b, c, d, e)
  allocate n = do
    as <- allocate n; bs <- allocate n; cs <- allocate n; ds <- allocate n; es <- allocate n
    pure (primCoerce ((as, bs, cs, ds, es) :: (Vector a, Vector b, Vector c, Vector d, Vector e)))
  poke v i (a, b, c, d, e) = case unzip5 v of
    (as, bs, cs, ds, es) -> poke as i a >> poke bs i b >> poke cs i c >> poke ds i d >> poke es i e
  copy v w = case (unzip5 v, unzip5 w) of
    ((as, bs, cs, ds, es), (a, b, c, d, e)) -> copy as a >> copy bs b >> copy cs c >> copy ds d >> copy es e
  {-# INLINE peek #-}

unzip5 :: Vector (a, b, c, d, e) -> (Vector a, Vector b, Vector c, Vector d, Vector e)
unzip5 = primCoerce
{-# INLINE unzip5 #-}

instance (Unbox a, Unbox b, Unbox c, Unbox d, Unbox e, Unbox f) => Unbox (a, b, c, d, e, f) where
  size v = case unzip6 v of (as, _, _, _, _, _) -> size as
  peek v i = case unzip6 v of
    (as, bs, cs, ds, es, fs) -> let !a = peek as i; !b = peek bs i; !c = peek cs i; !d = peek ds i; !e = peek es i; !f = peek fs i in (a, b, c, d, e, f)
  cut start n v = case unzip6 v of
    (as, bs, cs, ds, es, fs) -> let !a = cut start n as; !b = cut start n bs; !c = cut start n cs; !d = cut start n ds; !e = cut start n es; !f = cut start n fs in primCoerce (a, b, c, d, e, f)
  allocate n = do
    as <- allocate n; bs <- allocate n; cs <- allocate n; ds <- allocate n; es <- allocate n; fs <- allocate n
    pure (primCoerce ((as, bs, cs, ds, es, fs) :: (Vector a, Vector b, Vector c, Vector d, Vector e, Vector f)))
  poke v i (a, b, c, d, e, f) = case unzip6 v of
    (as, bs, cs, ds, es, fs) -> poke as i a >> poke bs i b >> poke cs i c >> poke ds i d >> poke es i e >> poke fs i f
  copy v w = case (unzip6 v, unzip6 w) of
    ((as, bs, cs, ds, es, fs), (a, b, c, d, e, f)) -> copy as a >> copy bs b >> copy cs c >> copy ds d >> copy es e >> copy fs f
  {-# INLINE peek #-}

unzip6 :: Vector (a, b, c, d, e, f) -> (Vector a, Vector b, Vector c, Vector d, Vector e, Vector f)
unzip6 = primCoerce
{-# INLINE unzip6 #-}

instance Unbox a => Unbox (Complex a) where
  size v = case parts v of (as :+ _) -> size as
  peek v i = case parts v of
    (as :+ bs) -> let !a = peek as i; !b = peek bs i in (a :+ b)
  cut start n v = case parts v of
    (as :+ bs) -> let !a = cut start n as; !b = cut start n bs in primCoerce (a :+ b)
  allocate n = do
    as <- allocate n; bs <- allocate n
    pure (primCoerce ((as :+ bs) :: Complex (Vector a)))
  poke v i (a :+ b) = case parts v of
    (as :+ bs) -> poke as i a >> poke bs i b
  copy v w = case (parts v, parts w) of
    ((as :+ bs), (a :+ b)) -> copy as a >> copy bs b
  {-# INLINE peek #-}

parts :: Vector (Complex a) -> Complex (Vector a)
parts = primCoerce
{-# INLINE parts #-}
