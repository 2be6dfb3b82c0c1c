{-# LANGUAGE NoImplicitPrelude #-}

-- | Bounds and enumerations.
module Kikori.Internal.Enum where

import Kikori.Builtin
import Kikori.Internal.Base
import Kikori.Internal.Fusion
import Kikori.Internal.Num
import Kikori.Internal.Order
import Kikori.Internal.Primitive

class Bounded a where
  minBound, maxBound :: a

instance Bounded Char where { minBound = '\0'; maxBound = '\x10FFFF' }
instance Bounded Int where { minBound = -0x8000000000000000; maxBound = 0x7FFFFFFFFFFFFFFF }
instance Bounded Int8 where { minBound = -0x80; maxBound = 0x7F }
instance Bounded Int16 where { minBound = -0x8000; maxBound = 0x7FFF }
instance Bounded Int32 where { minBound = -0x80000000; maxBound = 0x7FFFFFFF }
instance Bounded Int64 where { minBound = -0x8000000000000000; maxBound = 0x7FFFFFFFFFFFFFFF }

-- EACH of Word Word8 Word16 Word32 Word64
instance Bounded EACH where { minBound = 0; maxBound = primNot 0 }

deriving instance Bounded Bool
deriving instance Bounded Ordering
deriving instance Bounded ()
deriving instance (Bounded a, Bounded b) => Bounded (a, b)
deriving instance (Bounded a, Bounded b, Bounded c) => Bounded (a, b, c)
deriving instance (Bounded a, Bounded b, Bounded c, Bounded d) => Bounded (a, b, c, d)
deriving instance (Bounded a, Bounded b, Bounded c, Bounded d, Bounded e) => Bounded (a, b, c, d, e)
deriving instance (Bounded a, Bounded b, Bounded c, Bounded d, Bounded e, Bounded f) => Bounded (a, b, c, d, e, f)
deriving instance (Bounded a, Bounded b, Bounded c, Bounded d, Bounded e, Bounded f, Bounded g) => Bounded (a, b, c, d, e, f, g)

class Enum a where
  succ, pred :: a -> a
  toEnum :: Int -> a
  fromEnum :: a -> Int
  enumFrom :: a -> [a]
  enumFromThen, enumFromTo :: a -> a -> [a]
  enumFromThenTo :: a -> a -> a -> [a]
  succ a = toEnum (fromEnum a + 1)
  pred a = toEnum (fromEnum a - 1)
  enumFrom a = map toEnum (enumFrom (fromEnum a))
  enumFromThen a b = map toEnum (enumFromThen (fromEnum a) (fromEnum b))
  enumFromTo a b = map toEnum (countTo (fromEnum a) (fromEnum b))
  enumFromThenTo a b c = map toEnum (strideTo (fromEnum a) (fromEnum b) (fromEnum c))

-- | Counts in ones. It never steps past the end, which may be the type's bound.
countTo :: (Ord a, Num a) => a -> a -> [a]
countTo from to = build $ \cons nil ->
  let go !i = cons i (if i == to then nil else go (i + 1))
   in if from > to then nil else go from
{-# INLINE countTo #-}

-- | Counts in any step, likewise. The step itself may wrap.
strideTo :: (Ord a, Num a) => a -> a -> a -> [a]
strideTo from next to = build $ \cons nil ->
  let !step = next - from
      !rising = next >= from
      past limit i = if rising then i > limit else i < limit
      !alone = past to next
      !penultimate = to - step
      go !i = cons i (if alone || past penultimate i then nil else go (i + step))
   in if past to from then nil else go from
{-# INLINE strideTo #-}

-- | Counts in any step, as far as the type allows.
strideToBound :: (Ord a, Bounded a, Enum a) => a -> a -> [a]
strideToBound from next = enumFromThenTo from next (if next >= from then maxBound else minBound)
{-# INLINE strideToBound #-}

-- EACH of Int Int8 Int16 Int32 Int64 Word Word8 Word16 Word32 Word64
instance Enum EACH where
  succ a
    | a == maxBound = error "Prelude.Enum.succ{EACH}: tried to take `succ' of maxBound"
    | otherwise = a + 1
  pred a
    | a == minBound = error "Prelude.Enum.pred{EACH}: tried to take `pred' of minBound"
    | otherwise = a - 1
  toEnum i
    | primConvert a == i && ((minBound :: EACH) < 0 || i >= 0) = a
    | otherwise = error ("Enum.toEnum{EACH}: tag (" ++ primShowInt i ") is outside of bounds")
    where
      a = primConvert i :: EACH
  fromEnum a
    | (primConvert (maxBound :: EACH) :: Int) >= 0 || i >= 0 = i
    | otherwise = error "Enum.fromEnum{EACH}: value is outside of Int's bounds"
    where
      i = primConvert a :: Int
  enumFrom a = countTo a maxBound
  enumFromThen a b = strideToBound a b
  enumFromTo a b = countTo a b
  enumFromThenTo a b c = strideTo a b c
  {-# INLINE toEnum #-}
  {-# INLINE enumFrom #-}
  {-# INLINE enumFromTo #-}
  {-# INLINE enumFromThenTo #-}

instance Enum Integer where
  succ a = a + 1
  pred a = a - 1
  toEnum = integerFromScalar
  fromEnum = integerToScalar
  enumFrom a = strideOn a 1
  enumFromThen a b = strideOn a (b - a)
  enumFromTo a b = countTo a b
  enumFromThenTo a b c = strideTo a b c
  {-# INLINE enumFrom #-}
  {-# INLINE enumFromTo #-}
  {-# INLINE enumFromThenTo #-}

strideOn :: Integer -> Integer -> [Integer]
strideOn from step = build (\cons _ -> let go !i = cons i (go (i + step)) in go from)
{-# INLINE strideOn #-}

ord :: Char -> Int
ord = primConvert

chr :: Int -> Char
chr code
  | (primConvert code :: Word) <= 0x10FFFF = primConvert code
  | otherwise = error ("Prelude.chr: bad argument: " ++ primShowInt code "")
{-# INLINE chr #-}

instance Enum Char where
  toEnum = chr
  fromEnum = ord
  enumFrom a = enumFromTo a maxBound
  enumFromThen = strideToBound
  enumFromTo a b = map primConvert (countTo (ord a) (ord b))
  {-# INLINE enumFromTo #-}

instance Enum Bool where
  toEnum 0 = False
  toEnum 1 = True
  toEnum _ = error "Prelude.Enum.Bool.toEnum: bad argument"
  fromEnum a = if a then 1 else 0
  enumFrom a = enumFromTo a maxBound
  enumFromThen = strideToBound

deriving instance Enum Ordering
deriving instance Enum ()
