-- | The processor time that the program has used, in picoseconds.
module System.CPUTime (getCPUTime, cpuTimePrecision) where

import Kikori.Builtin
import Kikori.Internal.Primitive

getCPUTime :: IO Integer
getCPUTime = (\nanoseconds -> toInteger nanoseconds * cpuTimePrecision) <$> IO primCpuTime

cpuTimePrecision :: Integer
cpuTimePrecision = 1000
