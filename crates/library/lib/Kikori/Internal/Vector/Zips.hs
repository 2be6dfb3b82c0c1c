-- | Element-wise combinations of vectors, as long as the shortest.
module Kikori.Internal.Vector.Zips where

import Kikori.Internal.Vector.Columns ()
import Kikori.Internal.Vector.Delayed
import Kikori.Internal.Vector.Unbox
import Prelude hiding (zip, zip3, zipWith, zipWith3)

izipWith :: (Unbox a, Unbox b, Unbox r) => (Int -> a -> b -> r) -> Vector a -> Vector b -> Vector r
izipWith op as bs = case (view as, view bs) of
  (Delayed na a, Delayed nb b) ->
    delayed (na `min` nb) (\i -> let !ai = a i; !bi = b i in op i ai bi)
{-# INLINE izipWith #-}

zipWith :: (Unbox a, Unbox b, Unbox r) => (a -> b -> r) -> Vector a -> Vector b -> Vector r
zipWith op = izipWith (\_ -> op)
{-# INLINE zipWith #-}

zip :: (Unbox a, Unbox b) => Vector a -> Vector b -> Vector (a, b)
zip = zipWith (,)
{-# INLINE zip #-}

izipWith3 :: (Unbox a, Unbox b, Unbox c, Unbox r) => (Int -> a -> b -> c -> r) -> Vector a -> Vector b -> Vector c -> Vector r
izipWith3 op as bs cs = case (view as, view bs, view cs) of
  (Delayed na a, Delayed nb b, Delayed nc c) ->
    delayed (na `min` nb `min` nc) (\i -> let !ai = a i; !bi = b i; !ci = c i in op i ai bi ci)
{-# INLINE izipWith3 #-}

zipWith3 :: (Unbox a, Unbox b, Unbox c, Unbox r) => (a -> b -> c -> r) -> Vector a -> Vector b -> Vector c -> Vector r
zipWith3 op = izipWith3 (\_ -> op)
{-# INLINE zipWith3 #-}

zip3 :: (Unbox a, Unbox b, Unbox c) => Vector a -> Vector b -> Vector c -> Vector (a, b, c)
zip3 = zipWith3 (,,)
{-# INLINE zip3 #-}

izipWith4 :: (Unbox a, Unbox b, Unbox c, Unbox d, Unbox r) => (Int -> a -> b -> c -> d -> r) -> Vector a -> Vector b -> Vector c -> Vector d -> Vector r
izipWith4 op as bs cs ds = case (view as, view bs, view cs, view ds) of
  (Delayed na a, Delayed nb b, Delayed nc c, Delayed nd d) ->
    delayed (na `min` nb `min` nc `min` nd) (\i -> let !ai = a i; !bi = b i; !ci = c i; !di = d i in op i ai bi ci di)
{-# INLINE izipWith4 #-}

zipWith4 :: (Unbox a, Unbox b, Unbox c, Unbox d, Unbox r) => (a -> b -> c -> d -> r) -> Vector a -> Vector b -> Vector c -> Vector d -> Vector r
zipWith4 op = izipWith4 (\_ -> op)
{-# INLINE zipWith4 #-}

zip4 :: (Unbox a, Unbox b, Unbox c, Unbox d) => Vector a -> Vector b -> Vector c -> Vector d -> Vector (a, b, c, d)
zip4 = zipWith4 (,,,)
{-# INLINE zip4 #-}

izipWith5 :: (Unbox a, Unbox b, Unbox c, Unbox d, Unbox e, Unbox r) => (Int -> a -> b -> c -> d -> e -> r) -> Vector a -> Vector b -> Vector c -> Vector d -> Vector e -> Vector r
izipWith5 op as bs cs ds es = case (view as, view bs, view cs, view ds, view es) of
  (Delayed na a, Delayed nb b, Delayed nc c, Delayed nd d, Delayed ne e) ->
    delayed (na `min` nb `min` nc `min` nd `min` ne) (\i -> let !ai = a i; !bi = b i; !ci = c i; !di = d i; !ei = e i in op i ai bi ci di ei)
{-# INLINE izipWith5 #-}

zipWith5 :: (Unbox a, Unbox b, Unbox c, Unbox d, Unbox e, Unbox r) => (a -> b -> c -> d -> e -> r) -> Vector a -> Vector b -> Vector c -> Vector d -> Vector e -> Vector r
zipWith5 op = izipWith5 (\_ -> op)
{-# INLINE zipWith5 #-}

zip5 :: (Unbox a, Unbox b, Unbox c, Unbox d, Unbox e) => Vector a -> Vector b -> Vector c -> Vector d -> Vector e -> Vector (a, b, c, d, e)
zip5 = zipWith5 (,,,,)
{-# INLINE zip5 #-}

izipWith6 :: (Unbox a, Unbox b, Unbox c, Unbox d, Unbox e, Unbox f, Unbox r) => (Int -> a -> b -> c -> d -> e -> f -> r) -> Vector a -> Vector b -> Vector c -> Vector d -> Vector e -> Vector f -> Vector r
izipWith6 op as bs cs ds es fs = case (view as, view bs, view cs, view ds, view es, view fs) of
  (Delayed na a, Delayed nb b, Delayed nc c, Delayed nd d, Delayed ne e, Delayed nf f) ->
    delayed (na `min` nb `min` nc `min` nd `min` ne `min` nf) (\i -> let !ai = a i; !bi = b i; !ci = c i; !di = d i; !ei = e i; !fi = f i in op i ai bi ci di ei fi)
{-# INLINE izipWith6 #-}

zipWith6 :: (Unbox a, Unbox b, Unbox c, Unbox d, Unbox e, Unbox f, Unbox r) => (a -> b -> c -> d -> e -> f -> r) -> Vector a -> Vector b -> Vector c -> Vector d -> Vector e -> Vector f -> Vector r
zipWith6 op = izipWith6 (\_ -> op)
{-# INLINE zipWith6 #-}

zip6 :: (Unbox a, Unbox b, Unbox c, Unbox d, Unbox e, Unbox f) => Vector a -> Vector b -> Vector c -> Vector d -> Vector e -> Vector f -> Vector (a, b, c, d, e, f)
zip6 = zipWith6 (,,,,,)
{-# INLINE zip6 #-}
