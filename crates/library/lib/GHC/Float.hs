-- | Conversions of floats, and their bits.
module GHC.Float
  ( Float, Double, Floating (..), float2Double, double2Float, int2Float, int2Double, float2Int, double2Int
  , castFloatToWord32, castWord32ToFloat, castDoubleToWord64, castWord64ToDouble, floatToDigits
  ) where

import Kikori.Internal.Digits (floatToDigits)
import Kikori.Internal.Float (Floating (..))
import Kikori.Internal.Ieee
import Kikori.Internal.Primitive

float2Double :: Float -> Double
float2Double = primConvert

double2Float :: Double -> Float
double2Float = primConvert

int2Float :: Int -> Float
int2Float = primConvert

int2Double :: Int -> Double
int2Double = primConvert

float2Int :: Float -> Int
float2Int = primConvert

double2Int :: Double -> Int
double2Int = primConvert
