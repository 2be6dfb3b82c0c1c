//! Owned and borrowed arrays.

use kikori_kernel::*;

#[test]
fn arrays_are_aligned_and_zeroed() {
    for len in [0, 1, 1000] {
        let array = Array::zeroed(Type::I16, len).unwrap();
        assert_eq!(array.as_slice().as_ptr().addr() % Array::ALIGNMENT, 0);
        assert_eq!(array.typed::<i16>(), Some(&vec![0; len][..]));
    }
}

#[test]
fn an_impossible_array_is_an_error() {
    for len in [usize::MAX, usize::MAX / 32] {
        assert_eq!(Array::zeroed(Type::F64, len), Err(OutOfMemory { ty: Type::F64, len }));
    }
}

#[test]
fn bytes_become_rust_values_only_where_that_is_sound() {
    let flags = Slice::from_bytes(Type::Bool, &[0, 7]).unwrap();
    assert_eq!(flags.typed::<bool>(), None);
    assert_eq!(Array::copy_of(flags).unwrap().typed(), Some(&[false, true][..]));

    let bytes = Array::from(&[1_u8; 5][..]);
    let unaligned = Slice::from_bytes(Type::U32, &bytes.as_slice().bytes()[1..]).unwrap();
    assert_eq!((unaligned.typed::<u32>(), unaligned.get(0)), (None, Some(0x0101_0101_u32.into())));
    assert_eq!(Slice::from_bytes(Type::U32, bytes.as_slice().bytes()), None);
}

#[test]
fn the_parts_of_a_split_are_written_apart() {
    let mut numbers = [1_i32, 2, 3];
    let (mut front, mut back) = SliceMut::new(&mut numbers).split_at(1);
    back.set(1, 9_i32.into());
    front.copy_from(back.as_slice().slice(0..1));
    assert_eq!(numbers, [2, 2, 9]);
}
