module Takes where

import qualified Data.Vector.Unboxed as V

-- The host decides how loud a take should be, given its peak.
foreign import ccall target :: Float -> Float

peak :: V.Vector Float -> Float
peak = V.maximum . V.map abs

level :: V.Vector Float -> (V.Vector Float, Float)
level xs = (V.map (* gain) xs, gain)
  where
    gain = target (peak xs) / peak xs
