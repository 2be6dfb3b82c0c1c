module Main (main) where

import Mixer
import qualified Mixer.Level as Level
import Mixer.Track as T hiding (describe)
import qualified Mixer.Track (describe)

main :: IO ()
main = do
  let tracks = [track "drums" (decibels (-6)), (T.track "voice" Level.unity) {muted = True}]
  mapM_ (putStrLn . Mixer.Track.describe) tracks
  putStrLn (describe tracks)
  print (loudness tracks, Level.unity +. decibels 3 +. decibels 2 *. 2)
