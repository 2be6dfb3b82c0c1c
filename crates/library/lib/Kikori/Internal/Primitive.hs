{-# LANGUAGE NoImplicitPrelude #-}

-- | The operations that cannot be written in Haskell.
--
-- Here @a@ and @b@ stand for scalar types, which must be concrete at every use; @x@ and @y@ stand
-- for any type.
module Kikori.Internal.Primitive where

import Kikori.Builtin

-- Scalars

foreign import prim "Unary.Neg" primNeg :: a -> a
foreign import prim "Unary.Abs" primAbs :: a -> a
foreign import prim "Unary.Not" primNot :: a -> a
foreign import prim "Unary.Sqrt" primSqrt :: a -> a
foreign import prim "Unary.Floor" primFloor :: a -> a
foreign import prim "Unary.Ceil" primCeil :: a -> a
foreign import prim "Unary.Trunc" primTrunc :: a -> a
foreign import prim "Unary.Round" primRound :: a -> a
foreign import prim "Unary.PopCount" primPopCount :: a -> a
foreign import prim "Unary.LeadingZeros" primLeadingZeros :: a -> a

foreign import prim "Binary.Add" primAdd :: a -> a -> a
foreign import prim "Binary.Sub" primSub :: a -> a -> a
foreign import prim "Binary.Mul" primMul :: a -> a -> a
foreign import prim "Binary.Div" primDiv :: a -> a -> a
foreign import prim "Binary.Rem" primRem :: a -> a -> a
foreign import prim "Binary.DivFloor" primDivFloor :: a -> a -> a
foreign import prim "Binary.Mod" primMod :: a -> a -> a
foreign import prim "Binary.Min" primMin :: a -> a -> a
foreign import prim "Binary.Max" primMax :: a -> a -> a
foreign import prim "Binary.And" primAnd :: a -> a -> a
foreign import prim "Binary.Or" primOr :: a -> a -> a
foreign import prim "Binary.Xor" primXor :: a -> a -> a
foreign import prim "Binary.Shl" primShl :: a -> a -> a
foreign import prim "Binary.Shr" primShr :: a -> a -> a

foreign import prim "Fma" primFma :: a -> a -> a -> a

foreign import prim "Compare.Eq" primEq :: a -> a -> Bool
foreign import prim "Compare.Ne" primNe :: a -> a -> Bool
foreign import prim "Compare.Lt" primLt :: a -> a -> Bool
foreign import prim "Compare.Le" primLe :: a -> a -> Bool

foreign import prim "Math.Sin" primSin :: a -> a
foreign import prim "Math.Cos" primCos :: a -> a
foreign import prim "Math.Tan" primTan :: a -> a
foreign import prim "Math.Asin" primAsin :: a -> a
foreign import prim "Math.Acos" primAcos :: a -> a
foreign import prim "Math.Atan" primAtan :: a -> a
foreign import prim "Math.Sinh" primSinh :: a -> a
foreign import prim "Math.Cosh" primCosh :: a -> a
foreign import prim "Math.Tanh" primTanh :: a -> a
foreign import prim "Math.Asinh" primAsinh :: a -> a
foreign import prim "Math.Acosh" primAcosh :: a -> a
foreign import prim "Math.Atanh" primAtanh :: a -> a
foreign import prim "Math.Exp" primExp :: a -> a
foreign import prim "Math.Expm1" primExpm1 :: a -> a
foreign import prim "Math.Log" primLog :: a -> a
foreign import prim "Math.Log1p" primLog1p :: a -> a
foreign import prim "Math2.Pow" primPow :: a -> a -> a

foreign import prim "Convert" primConvert :: forall a b. a -> b
foreign import prim "Bitcast" primBitcast :: forall a b. a -> b

-- Integer

foreign import prim "Integer.Binary.Add" integerAdd :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Sub" integerSub :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Mul" integerMul :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Div" integerDiv :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Rem" integerRem :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.DivFloor" integerDivFloor :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Mod" integerMod :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.And" integerAnd :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Or" integerOr :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Xor" integerXor :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Shl" integerShl :: Integer -> Integer -> Integer
foreign import prim "Integer.Binary.Shr" integerShr :: Integer -> Integer -> Integer
foreign import prim "Integer.Compare.Eq" integerEq :: Integer -> Integer -> Bool
foreign import prim "Integer.Compare.Ne" integerNe :: Integer -> Integer -> Bool
foreign import prim "Integer.Compare.Lt" integerLt :: Integer -> Integer -> Bool
foreign import prim "Integer.Compare.Le" integerLe :: Integer -> Integer -> Bool
foreign import prim "Integer.Gcd" integerGcd :: Integer -> Integer -> Integer
foreign import prim "Integer.BitLength" integerBitLength :: Integer -> Int
foreign import prim "Integer.FromScalar" integerFromScalar :: a -> Integer
foreign import prim "Integer.FromScalar" integerFromFloat :: a -> Integer
foreign import prim "Integer.ToScalar" integerToScalar :: Integer -> a
foreign import prim "Integer.RatioToFloat" integerRatioToFloat :: Integer -> Integer -> a

-- Text

foreign import prim "Text.ShowInt" primShowInt :: Int -> [Char] -> [Char]
foreign import prim "Text.ShowInteger" primShowInteger :: Integer -> [Char] -> [Char]
foreign import prim "Text.FloatDigits" primFloatDigits :: a -> [Char]
foreign import prim "Text.Category" primCategory :: Char -> Int
foreign import prim "Text.ToUpper" primToUpper :: Char -> Char
foreign import prim "Text.ToLower" primToLower :: Char -> Char

-- Arrays

foreign import prim "Array.Length" arrayLength :: Array a -> Int
foreign import prim "Array.Index" arrayIndex :: Array a -> Int -> a
foreign import prim "Array.Peek" primPeek :: Array a -> Int -> a
foreign import prim "Array.Slice" arraySlice :: Int -> Int -> Array a -> Array a
foreign import prim "Array.New" arrayNew :: Int -> World -> Done (Array a)
foreign import prim "Array.Write" arrayWrite :: Array a -> Int -> a -> World -> Done ()
foreign import prim "Array.Copy" arrayCopy :: Array a -> Array a -> World -> Done ()
foreign import prim "Array.TooLong" arrayTooLong :: Int -> x

-- Effects

foreign import prim "Effect.World" primWorld :: World
foreign import prim "Effect.NewRef" primNewRef :: x -> World -> Done (IORef x)
foreign import prim "Effect.ReadRef" primReadRef :: IORef x -> World -> Done x
foreign import prim "Effect.WriteRef" primWriteRef :: IORef x -> x -> World -> Done ()
foreign import prim "Effect.SameRef" primSameRef :: IORef x -> IORef x -> Bool
foreign import prim "Effect.Open" primOpen :: [Char] -> Int -> World -> Done Int
foreign import prim "Effect.Close" primClose :: Int -> World -> Done ()
foreign import prim "Effect.Write" primWrite :: Int -> [Char] -> World -> Done ()
foreign import prim "Effect.Flush" primFlush :: Int -> World -> Done ()
foreign import prim "Effect.SetBuffering" primSetBuffering :: Int -> Int -> World -> Done ()
foreign import prim "Effect.Read" primRead :: Int -> Int -> World -> Done [Char]
foreign import prim "Effect.AtEnd" primAtEnd :: Int -> World -> Done Bool
foreign import prim "Effect.Arguments" primArguments :: World -> Done [[Char]]
foreign import prim "Effect.Variable" primVariable :: [Char] -> World -> Done [[Char]]
foreign import prim "Effect.CpuTime" primCpuTime :: World -> Done Int
foreign import prim "Effect.Exit" primExit :: Int -> World -> Done x

-- Any value

foreign import prim "Tag" primTag :: x -> Int
foreign import prim "Coerce" primCoerce :: forall x y. x -> y
foreign import prim "Raise" primRaise :: [Char] -> x
foreign import prim "Speculate" primSpeculate :: x -> Bool
