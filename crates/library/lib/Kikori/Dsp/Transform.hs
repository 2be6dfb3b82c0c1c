-- | Transforms of space, with OpenGL's conventions: right-handed axes, points as columns, and a
-- camera that looks along negative z. Angles are in radians.
module Kikori.Dsp.Transform
  ( Point, Row (..), Matrix (..), translation, scaling, rotation, rotationX, rotationY, rotationZ
  , lookAt, perspective, transformPoint, transformDirection, transformPoints, transformNormals
  ) where

import Kikori.Dsp.Colour (Planes, mapPlanes)

type Point = (Float, Float, Float)

data Row = Row Float Float Float Float deriving (Eq, Show)

-- | @a <> b@ does @b@ first, and 'mempty' does nothing.
data Matrix = Matrix Row Row Row Row deriving (Eq, Show)

instance Semigroup Matrix where
  Matrix a b c d <> other = Matrix (times a) (times b) (times c) (times d)
    where
      Matrix p q r s = transposed other
      times row = Row (dot row p) (dot row q) (dot row r) (dot row s)

instance Monoid Matrix where
  mempty = scaling (1, 1, 1)

dot :: Row -> Row -> Float
dot (Row a b c d) (Row x y z w) = a * x + b * y + c * z + d * w

transposed :: Matrix -> Matrix
transposed (Matrix (Row a b c d) (Row e f g h) (Row i j k l) (Row m n o p)) =
  Matrix (Row a e i m) (Row b f j n) (Row c g k o) (Row d h l p)

-- | The transform with these rows, which keeps the origin in place.
linear :: Point -> Point -> Point -> Matrix
linear (a, b, c) (d, e, f) (g, h, i) = Matrix (Row a b c 0) (Row d e f 0) (Row g h i 0) (Row 0 0 0 1)

translation, scaling :: Point -> Matrix
translation (x, y, z) = Matrix (Row 1 0 0 x) (Row 0 1 0 y) (Row 0 0 1 z) (Row 0 0 0 1)
scaling (x, y, z) = linear (x, 0, 0) (0, y, 0) (0, 0, z)

-- | Anticlockwise, as seen from the tip of an axis of any length but zero.
rotation :: Point -> Float -> Matrix
rotation axis angle =
  linear
    (t * x * x + c, t * x * y - s * z, t * x * z + s * y)
    (t * x * y + s * z, t * y * y + c, t * y * z - s * x)
    (t * x * z - s * y, t * y * z + s * x, t * z * z + c)
  where
    (x, y, z) = normalise axis
    (s, c) = (sin angle, cos angle)
    t = 1 - c

rotationX, rotationY, rotationZ :: Float -> Matrix
rotationX = rotation (1, 0, 0)
rotationY = rotation (0, 1, 0)
rotationZ = rotation (0, 0, 1)

-- | The view of a camera: its place, the point that it faces, and the direction of up.
lookAt :: Point -> Point -> Point -> Matrix
lookAt (x, y, z) (x', y', z') up = linear right (cross back right) back <> translation (-x, -y, -z)
  where
    back = normalise (x - x', y - y', z - z')
    side@(a, b, c) = cross up back
    right
      | a == 0 && b == 0 && c == 0 = error "a camera must face another point than its own, and not along its direction of up"
      | otherwise = normalise side

-- | Takes the vertical angle of view, the ratio of width to height, and the nearest and furthest
-- distances. What is in view lands between -1 and 1 on every axis.
perspective :: Float -> Float -> Float -> Float -> Matrix
perspective angle aspect near far =
  Matrix
    (Row (zoom / aspect) 0 0 0)
    (Row 0 zoom 0 0)
    (Row 0 0 ((near + far) / (near - far)) (2 * near * far / (near - far)))
    (Row 0 0 (-1) 0)
  where
    zoom = 1 / tan (angle / 2)

-- | A point is divided by its fourth coordinate. A direction is neither moved nor divided.
transformPoint, transformDirection :: Matrix -> Point -> Point
transformPoint (Matrix a b c d) (x, y, z) = (dot a column / w, dot b column / w, dot c column / w)
  where
    column = Row x y z 1
    w = dot d column
transformDirection (Matrix a b c _) (x, y, z) = (dot a column, dot b column, dot c column)
  where
    column = Row x y z 0

transformPoints :: Matrix -> Planes -> Planes
transformPoints matrix points = mapPlanes (transformPoint matrix) points
{-# INLINE transformPoints #-}

-- | Keeps normals of length 1 and square to their surface, also under an uneven scaling.
transformNormals :: Matrix -> Planes -> Planes
transformNormals matrix normals = mapPlanes (normalise . transformDirection (forNormals matrix)) normals
{-# INLINE transformNormals #-}

-- | A positive multiple of the transposed inverse.
forNormals :: Matrix -> Matrix
forNormals (Matrix first@(Row a b c _) (Row d e f _) (Row g h i _) _) = scaling (side, side, side) <> cofactors
  where
    (u, v, w) = ((a, b, c), (d, e, f), (g, h, i))
    cofactors@(Matrix top _ _ _) = linear (cross v w) (cross w u) (cross u v)
    side = if dot first top < 0 then -1 else 1

cross :: Point -> Point -> Point
cross (a, b, c) (x, y, z) = (b * z - c * y, c * x - a * z, a * y - b * x)

-- | A vector of no length stays so.
normalise :: Point -> Point
normalise (x, y, z) = (x * factor, y * factor, z * factor)
  where
    size = sqrt (x * x + y * y + z * z)
    factor = if size == 0 then 0 else 1 / size
