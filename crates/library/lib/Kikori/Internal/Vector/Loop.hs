-- | The loops that lowering knows by name, and replaces with kernels. Their definitions here are
-- what they mean, and what the VM runs when a loop cannot be lowered. No length is negative.
module Kikori.Internal.Vector.Loop (Step (..), generateLoop, scanLoop, foldLoop, lazyFoldLoop, packLoop, updateLoop, searchLoop, sumLoop, productLoop, limited, longest, sequentially) where

import Kikori.Internal.Primitive (arrayTooLong)
import Kikori.Internal.Vector.Lists (append)
import Kikori.Internal.Vector.Unbox

-- | The next state, and an element.
data Step s a = Step s a

generateLoop :: Unbox a => Int -> (Int -> a) -> Vector a
generateLoop n element = performing (filled n element)
{-# NOINLINE generateLoop #-}

filled :: Unbox a => Int -> (Int -> a) -> IO (Vector a)
filled n element = allocate (limited n) >>= \v -> fill v 0
  where fill v !i = if i < n then (poke v i $! element i) >> fill v (i + 1) else pure v
{-# INLINE filled #-}

-- | The values that a function gives below a length.
packLoop :: Unbox a => Int -> (Int -> Maybe a) -> Vector a
packLoop n element = limited n `seq` performing (allocate 4 >>= \buffer -> fill buffer 0 0)
  where
    fill buffer !kept !i
      | i == n = pure $! cut 0 kept buffer
      | otherwise = case element i of
          Nothing -> fill buffer kept (i + 1)
          Just x -> append buffer kept x >>= \next -> fill next (kept + 1) (i + 1)
{-# NOINLINE packLoop #-}

-- | A generated vector, after some rounds. Each sees it as it is by then, and gives a position
-- inside it and the element to put there.
updateLoop :: Unbox a => Int -> (Int -> a) -> Int -> (Vector a -> Int -> Step Int a) -> Vector a
updateLoop n initial rounds step = limited rounds `seq` performing (filled n initial >>= \v -> go v 0)
  where go v !k = if k < rounds then case step v k of Step i x -> (poke v i $! x) >> go v (k + 1) else pure v
{-# NOINLINE updateLoop #-}

scanLoop :: Unbox a => Int -> s -> (s -> Int -> Step s a) -> Vector a
scanLoop n initial step = performing (allocate (limited n) >>= \v -> fill v initial 0)
  where
    fill v state !i
      | i < n = case step state i of Step next x -> poke v i x >> fill v next (i + 1)
      | otherwise = pure v
{-# NOINLINE scanLoop #-}

-- | A strict left fold. Once a state is @settled@, no step changes it, so the VM may stop there.
foldLoop :: (s -> Bool) -> Int -> s -> (s -> Int -> s) -> s
foldLoop settled n initial step = limited n `seq` go initial 0
  where go !state !i = if i < n && not (settled state) then go (step state i) (i + 1) else state
{-# NOINLINE foldLoop #-}

-- | A left fold that makes only the steps whose results are needed.
lazyFoldLoop :: Int -> s -> (s -> Int -> s) -> s
lazyFoldLoop n initial step = go (limited n - 1)
  where go !i = if i < 0 then initial else step (go (i - 1)) i
{-# NOINLINE lazyFoldLoop #-}

-- | One search in two forms: as a single fold, which can merge with other loops in a kernel, and in
-- pieces, between which the VM can stop.
searchLoop :: (() -> s) -> (() -> s) -> s
searchLoop _ inPieces = inPieces ()
{-# NOINLINE searchLoop #-}

sumLoop, productLoop :: RealFloat a => Int -> (Int -> a) -> a
sumLoop = tree (+) 0
{-# NOINLINE sumLoop #-}
productLoop = tree (*) 1
{-# NOINLINE productLoop #-}

-- | The order in which kernels combine floats: see @kikori_kernel::reduce@.
tree :: RealFloat a => (a -> a -> a) -> a -> Int -> (Int -> a) -> a
tree combine identity n element = if limited n == 0 then identity else blocks 0 (cover block)
  where
    lanes = if floatDigits identity == 24 then 64 else 32
    block = 16 * lanes
    cover width = if width >= n then width else cover (2 * width)
    blocks start width
      | width == block = halves start (min n (start + block)) 1
      | start + half >= n = blocks start half
      | otherwise = combine (blocks start half) (blocks (start + half) half)
      where half = width `quot` 2
    -- Every lane that is a multiple of gap away from that of the first element.
    halves first end gap
      | first + gap >= end || gap == lanes = lane identity first end
      | otherwise = combine (halves first end (2 * gap)) (halves (first + gap) end (2 * gap))
    lane !total !i end = if i < end then lane (combine total (element i)) (i + lanes) end else total

-- | A length, unless no loop could ever get through it.
limited :: Int -> Int
limited n = if n > longest then arrayTooLong longest else n

longest :: Int
longest = 17592186044416

-- | Marks a loop that no kernel can run, with the reason that @kikori explain@ gives.
sequentially :: String -> a -> a
sequentially _ result = result
{-# NOINLINE sequentially #-}
