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

-- EACH of Bool Char Float Double Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64
instance Unbox EACH where
  size (Vector a) = arrayLength a
  index (Vector a) i = arrayIndex a i
  peek (Vector a) i = primPeek a i
  cut start n (Vector a) = Vector (arraySlice start n a)
  allocate n = IO (\world -> case arrayNew n world of Done a -> Done (Vector a))
  poke (Vector a) i x = IO (arrayWrite a i x)
  copy (Vector a) (Vector b) = IO (arrayCopy a b)
  arithmetic = arithmeticOfEACH

-- EACH of Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64
arithmeticOfEACH :: Arithmetic EACH
arithmeticOfEACH = Whole

-- EACH of Float Double
arithmeticOfEACH :: Arithmetic EACH
arithmeticOfEACH = Floating

-- EACH of Bool Char
arithmeticOfEACH :: Arithmetic EACH
arithmeticOfEACH = Other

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
