//! What programs keep alive, and what the collector does for them.

use crate::{Loaded, assert_prints, both, both_with};
use kikori_types::Origin;
use kikori_vm::Options;

/// Each would need over 20 MiB if it kept what it has passed.
#[test]
fn consumers_of_endless_lists_run_in_constant_memory() {
    let programs = [
        ("main = print (length (takeWhile (< n) (iterate (+ 1) 0)))", "1000000"),
        ("naturals = [0 ..] :: [Int]\nmain = putStr \"\" >> print (naturals !! n)", "1000000"),
        ("main = mapM_ (\\i -> when (i == n) (print i)) [1 .. n]", "1000000"),
        ("main = go [1 ..] where go (i : is) = if i < n then go is else print i", "1000000"),
        (
            "main = print (length (pieces [1 .. n]))\n\
             pieces xs = let (a, b) = span (< n) xs in joined a b\n\
             joined a b = a ++ b\n{-# NOINLINE joined #-}",
            "1000000",
        ),
        ("main = print (foldr (\\i rest -> if i < n then rest else i) 0 [1 ..])", "1000000"),
        ("main = print (foldl' (\\s i -> s + (cycle [i, 1] !! 3)) 0 [1 .. n])", "1000000"),
    ];
    for (program, expected) in programs {
        let text = format!("import Control.Monad\nimport Data.List\nn = 1000000 :: Int\n{program}");
        let options = Options { heap_limit: 8 << 20, stack_limit: 1 << 16, ..Options::default() };
        for mut loaded in both_with(&text, options) {
            assert_eq!(loaded.run(), Ok(format!("{expected}\n")), "{program}");
        }
    }
}

#[test]
fn a_top_level_value_that_is_still_needed_is_computed_once() {
    assert_prints(
        "import Data.IORef\nimport System.IO.Unsafe\n\
         counter :: IORef Int\ncounter = unsafePerformIO (newIORef 0)\n{-# NOINLINE counter #-}\n\
         bump :: IO ()\nbump = modifyIORef counter (+ 1)\n{-# NOINLINE bump #-}\n\
         churn :: Int -> IO ()\nchurn n = print (length (reverse [1 .. n]))\n\
         main = bump >> churn 500000 >> bump >> churn 500001 >> readIORef counter >>= print",
        "500000\n500001\n2\n",
    );
}

#[test]
fn a_deep_stack_is_not_scanned_again_and_again() {
    let text = "main = print (foldr (+) 0 (numbers 10000000))\n\
                numbers :: Int -> [Int]\nnumbers n = [1 .. n]\n{-# NOINLINE numbers #-}";
    let mut loaded = Loaded::new(text, Origin::User, true, Options::default());
    assert_eq!(loaded.run().unwrap(), "50000005000000\n");
    let statistics = loaded.vm.statistics();
    assert!(statistics.minor_collections > 100, "{statistics:?}");
    assert!(statistics.scanned_frames < 60_000_000, "{statistics:?}");
}

/// A collection leaves its barrier some frames down. At one of these depths that is on an update,
/// above which the next thunk is entered.
#[test]
fn the_barrier_may_fall_anywhere() {
    assert_prints(
        "nest :: Int -> Int\nnest 0 = length (reverse [1 .. 100000 :: Int])\n\
         nest depth = case nest (depth - 1) of { 0 -> 0; n -> n }\n\
         after :: Int -> a -> a\nafter depth rest = nest depth `seq` rest\n{-# NOINLINE after #-}\n\
         main = print (sum [after depth (nest (depth + 40)) | depth <- [20 .. 40]])",
        "2100000\n",
    );
}

#[test]
fn old_objects_may_point_to_young_ones() {
    assert_prints(
        "import Control.Monad\nimport Data.IORef\n\
         main = do\n\
         \x20 cells <- mapM (newIORef . show) [1 .. 1000 :: Int]\n\
         \x20 forM_ [1 .. 200 :: Int] $ \\_ -> forM_ cells $ \\cell ->\n\
         \x20   readIORef cell >>= \\old -> writeIORef cell $! show (length old * 2 ^ 70 + 1 :: Int)\n\
         \x20 mapM readIORef cells >>= print . length . concat\n\
         \x20 print (length (show (fibs !! 20000)))\n\
         fibs = 0 : 1 : zipWith (+) fibs (tail fibs) :: [Integer]",
        "1000\n4180\n",
    );
}

#[test]
fn dead_vectors_are_freed_though_few_objects_are_made() {
    let text = "import qualified Data.Vector.Unboxed as V\nimport Control.Monad\n\
                make :: Int -> V.Vector Int\nmake n = V.fromListN 100000 [n]\n{-# NOINLINE make #-}\n\
                main = forM_ [1 .. 200] $ \\n -> when (V.head (make n) == 200) (print n)";
    for mut loaded in both(text) {
        assert_eq!(loaded.run().unwrap(), "200\n");
        let statistics = loaded.vm.statistics();
        assert!(statistics.minor_collections >= statistics.array_bytes >> 21, "{statistics:?}");
    }
}

#[test]
fn a_strict_loop_allocates_nothing() {
    let text = "go :: Int -> Double -> Double\n\
                go n x = if n == 0 then x else go (n - 1) (x * 0.5 + fromIntegral n)\n\
                main = print (go 1000000 0 > 0)";
    let mut loaded = Loaded::new(text, Origin::User, true, Options::default());
    assert_eq!(loaded.run().unwrap(), "True\n");
    assert!(loaded.vm.statistics().allocated_bytes < 10_000);
}
