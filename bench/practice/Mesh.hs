-- Skinning and other work on meshes.
module Mesh (skin, morph, faceNormals, cull) where

import Data.Int
import qualified Data.Vector.Unboxed as V
import Data.Word

type Points = V.Vector (Float, Float, Float)

-- Four bones and weights in a row for each vertex, and a palette of matrices of three by four.
skin :: V.Vector Float -> V.Vector Word8 -> V.Vector Float -> Points -> Points
skin palette bones weights = V.imap $ \v (x, y, z) ->
  let blended entry = sum [weights V.! k * palette V.! (12 * fromIntegral (bones V.! k) + entry) | k <- [4 * v .. 4 * v + 3]]
      row r = blended (4 * r) * x + blended (4 * r + 1) * y + blended (4 * r + 2) * z + blended (4 * r + 3)
   in (row 0, row 1, row 2)

-- Blend shapes: the offsets of each shape follow those of the one before.
morph :: V.Vector Float -> V.Vector Float -> V.Vector Float -> V.Vector Float
morph weights offsets rest = V.imap (\i x -> V.ifoldl' (\total k w -> total + w * offsets V.! (k * V.length rest + i)) x weights) rest

faceNormals :: Points -> V.Vector Int32 -> Points
faceNormals points corners = V.generate (V.length corners `div` 3) normal
  where
    normal face = unit (cross (corner 1 `minus` corner 0) (corner 2 `minus` corner 0))
      where corner k = points V.! fromIntegral (corners V.! (3 * face + k))
    minus (a, b, c) (x, y, z) = (a - x, b - y, c - z)
    cross (a, b, c) (x, y, z) = (b * z - c * y, c * x - a * z, a * y - b * x)
    unit (x, y, z) = let s = 1 / sqrt (x * x + y * y + z * z + 1e-12) in (s * x, s * y, s * z)

-- The spheres that are inside every plane of a frustum.
cull :: V.Vector (Float, Float, Float) -> V.Vector (Float, Float, Float, Float) -> V.Vector (Float, Float, Float, Float)
cull planes = V.filter (\(x, y, z, radius) -> V.all (\(a, b, c) -> a * x + b * y + c * z + 0.5 > -radius) planes)
