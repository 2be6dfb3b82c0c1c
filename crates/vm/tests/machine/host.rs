//! Calls from the host, on its values.

use crate::{both, both_with, int};
use kikori_kernel::Slice;
use kikori_vm::{ErrorKind, Options, SharedArray, Value, Vm};

#[test]
fn a_machine_can_move_to_another_thread() {
    let [mut loaded, _] = both("double :: Int -> Int\ndouble = (* 2)");
    let (double, mut vm): (_, Vm) = (loaded.global("double"), loaded.vm);
    loaded.vm =
        std::thread::spawn(move || vm.call(double, &[int(1)]).map(|_| vm)).join().unwrap().unwrap();
    assert_eq!(loaded.call("double", &[int(21)]), Ok(int(42)));
}

#[test]
fn values_pass_both_ways() {
    let text = "newtype Name = Name String\n\
                turn :: (Integer, Name) -> [Maybe Double] -> IO ([Maybe Double], String, Integer)\n\
                turn (n, Name s) xs = pure (reverse xs, reverse s, n ^ 3)\n\
                sample :: Maybe Double\nsample = Just 1e300";
    for mut loaded in both(text) {
        let sample = loaded.call("sample", &[]).unwrap();
        assert!(matches!(&sample, Value::Constructor(_, fields) if fields[..] == [1e300.into()]));
        let big = num_bigint::BigInt::from(i64::MIN);
        let pair = Value::Tuple(vec![Value::Integer(big.clone()), Value::String("añb".into())]);
        let list = Value::List(vec![sample; 3]);
        let expected = vec![list.clone(), Value::String("bña".into()), Value::Integer(big.pow(3))];
        assert_eq!(loaded.call("turn", &[pair, list]), Ok(Value::Tuple(expected)));
        let error = loaded.call("turn", &[int(1)]).unwrap_err();
        assert!(matches!(error.kind, ErrorKind::Mismatch { .. }));
    }
}

#[test]
fn arrays_are_shared_and_loans_end_with_the_call() {
    let text = "import Data.IORef\nimport System.IO.Unsafe\nimport qualified Data.Vector.Unboxed as V\n\
                rest :: V.Vector Float -> V.Vector Float\nrest = V.drop 1\n\
                kept :: IORef (V.Vector Float)\nkept = unsafePerformIO (newIORef V.empty)\n\
                {-# NOINLINE kept #-}\n\
                swap :: V.Vector Float -> IO [Float]\n\
                swap new = V.toList <$> readIORef kept <* writeIORef kept new\n\
                pairs :: V.Vector (Int, Float) -> V.Vector (Float, Int)\n\
                pairs = V.map (\\(a, b) -> (b, a))";
    let [mut loaded, _] = both(text);
    let shared = SharedArray::new(vec![1f32, 2.0, 3.0]);
    let Ok(Value::Array(rest)) = loaded.call("rest", &[Value::Array(shared.clone())]) else {
        panic!()
    };
    assert_eq!(rest.as_slice().as_ptr(), shared.as_slice().slice(1..3).as_ptr());

    let mut lent = [4f32, 5.0];
    loaded.call("swap", &[Value::Slice(Slice::new(&lent))]).unwrap();
    lent.fill(0.0);
    let old = loaded.call("swap", &[Value::Slice(Slice::new(&lent))]);
    assert_eq!(old, Ok(Value::List(vec![4f32.into(), 5f32.into()])));

    let (floats, ints) = (Value::Array(shared), Value::Array(SharedArray::new([7i64, 8, 9])));
    let swapped = loaded.call("pairs", &[Value::Tuple(vec![ints.clone(), floats.clone()])]);
    assert_eq!(swapped, Ok(Value::Tuple(vec![floats, ints])));
}

#[test]
fn a_scope_reads_as_much_as_it_asks_for() {
    let text = "pair :: Int -> (Int, [Int])\npair n = (undefined, repeat n)";
    for mut loaded in both_with(text, Options { fuel: Some(1000), ..Options::default() }) {
        let pair = loaded.global("pair");
        let endless = loaded.vm.scope(|scope| {
            let function = scope.global(pair)?;
            let result = scope.apply(function, &[int(4)])?;
            let Value::Tuple(parts) = scope.inspect(result)? else { panic!() };
            let [Value::Handle(first), Value::Handle(second)] = parts[..] else { panic!() };
            assert!(matches!(scope.read(first).unwrap_err().kind, ErrorKind::Raised(_)));
            assert!(
                matches!(scope.inspect(second)?, Value::Constructor(_, cell) if cell.len() == 2)
            );
            scope.read(second)
        });
        assert_eq!(endless.unwrap_err().kind, ErrorKind::OutOfFuel);
    }
}
