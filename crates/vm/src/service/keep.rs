//! The elements of an array that a mask marks.

use kikori_kernel::{Slice, SliceMut, Type};

/// Writes them to the start of `kept`, which is of their type and has room for one more.
pub fn keep(mask: &[u8], elements: Slice, kept: SliceMut) -> Option<()> {
    fn sized<const SIZE: usize>(mask: &[u8], elements: Slice, kept: SliceMut) -> Option<()> {
        let elements = elements.bytes().as_chunks::<SIZE>().0.iter().copied();
        compact(mask, elements, kept.into_bytes()?.as_chunks_mut().0);
        Some(())
    }
    match elements.ty().bytes() {
        _ if elements.ty() == Type::Bool => {
            kept.typed().map(|kept| compact(mask, elements.bytes().iter().map(|&it| it != 0), kept))
        }
        1 => sized::<1>(mask, elements, kept),
        2 => sized::<2>(mask, elements, kept),
        4 => sized::<4>(mask, elements, kept),
        _ => sized::<8>(mask, elements, kept),
    }
}

/// Every element is written, and the next overwrites it unless it is marked: no branch to mispredict.
fn compact<T>(mask: &[u8], elements: impl Iterator<Item = T>, kept: &mut [T]) {
    let mut count = 0;
    for (element, &marked) in elements.zip(mask) {
        kept[count] = element;
        count += usize::from(marked != 0);
    }
}
