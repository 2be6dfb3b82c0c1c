-- | How vectors are stored: a vector of scalars is an array, and a vector of tuples is a tuple of vectors.
module Kikori.Internal.Vector.Unbox (Vector, Unbox (..), Arithmetic (..), performing) where

import Kikori.Builtin
import Kikori.Internal.Primitive

-- | What a type's arithmetic allows a loop to do.
data Arithmetic a = Integral a => Whole | RealFloat a => Floating | Other

-- | The types that vectors hold. Only 'index' checks its position; the callers of the rest do.
class Unbox a where
  size :: Vector a -> Int
  index, peek :: Vector a -> Int -> a
  index v i = if i < 0 || i >= size v then error ("index out of bounds " ++ show (i, size v)) else peek v i
  cut :: Int -> Int -> Vector a -> Vector a
  allocate :: Int -> IO (Vector a)
  poke :: Vector a -> Int -> a -> IO ()
  -- Overwrites the first vector with the second, which is as long.
  copy :: Vector a -> Vector a -> IO ()
  arithmetic :: Arithmetic a
  arithmetic = Other

-- | Runs an action that fills a vector which nothing else can see yet.
performing :: IO a -> a
performing (IO action) = case action primWorld of Done result -> result
{-# NOINLINE performing #-}

-- A primitive is used at a known type, so each scalar has an instance of its own.

instance Unbox Bool where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy

instance Unbox Char where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy

instance Unbox Int where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Int8 where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Int16 where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Int32 where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Int64 where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Word where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Word8 where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Word16 where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Word32 where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Word64 where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Whole

instance Unbox Float where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Floating

instance Unbox Double where
  size = reading arrayLength; index = reading arrayIndex; peek = reading primPeek; cut = cutting arraySlice
  allocate = allocating arrayNew; poke = poking arrayWrite; copy = copying arrayCopy; arithmetic = Floating

reading :: (Array a -> b) -> Vector a -> b
reading primitive (Vector a) = primitive a
{-# INLINE reading #-}

cutting :: (Int -> Int -> Array a -> Array a) -> Int -> Int -> Vector a -> Vector a
cutting primitive start n (Vector a) = Vector (primitive start n a)
{-# INLINE cutting #-}

allocating :: (Int -> World -> Done (Array a)) -> Int -> IO (Vector a)
allocating primitive n = IO (\world -> case primitive n world of Done a -> Done (Vector a))
{-# INLINE allocating #-}

poking :: (Array a -> Int -> a -> World -> Done ()) -> Vector a -> Int -> a -> IO ()
poking primitive (Vector a) i x = IO (primitive a i x)
{-# INLINE poking #-}

copying :: (Array a -> Array a -> World -> Done ()) -> Vector a -> Vector a -> IO ()
copying primitive (Vector a) (Vector b) = IO (primitive a b)
{-# INLINE copying #-}

-- Only the length matters, so any array serves.
instance Unbox () where
  size v = size (flags v)
  peek _ _ = ()
  cut start n v = primCoerce (cut start n (flags v))
  allocate n = primCoerce (allocate n :: IO (Vector Bool))
  poke _ _ () = pure ()
  copy _ _ = pure ()

flags :: Vector () -> Vector Bool
flags = primCoerce
