//! Zeroed memory straight from the system, in huge pages where there are any.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, AtomicU64};

use hence_model::Stop;
use memmap2::MmapRaw;

/// # Safety
/// All zeros must be a value of the type, and it must need no more alignment than a page has.
pub unsafe trait Zeroable {}
// SAFETY: atomic integers have the bits and the alignment of plain ones.
unsafe impl Zeroable for AtomicU32 {}
// SAFETY: likewise.
unsafe impl Zeroable for AtomicU64 {}

/// Takes physical memory only where it is touched.
pub struct Pages<T> {
    map: MmapRaw,
    length: usize,
    element: PhantomData<T>,
}

impl<T: Zeroable> Pages<T> {
    pub fn new(length: usize) -> Result<Self, Stop> {
        let bytes = length.checked_mul(size_of::<T>()).ok_or(Stop::Memory)?;
        let map: MmapRaw = memmap2::MmapMut::map_anon(bytes).map_err(|_| Stop::Memory)?.into();
        // Random access to a large table is mostly TLB misses otherwise. It is only advice.
        #[cfg(target_os = "linux")]
        if bytes >= 2 << 20 {
            _ = map.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { map, length, element: PhantomData })
    }
}

impl<T: Zeroable> Deref for Pages<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the map is page-aligned, holds `length` elements that started as zeros, and is
        // reached in no other way.
        unsafe { std::slice::from_raw_parts(self.map.as_ptr().cast(), self.length) }
    }
}

/// Starts loading a value into the cache.
#[inline]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch has no effect that a program can see, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch(std::ptr::from_ref(value).cast(), _MM_HINT_T0);
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch has no effect that a program can see.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, readonly, preserves_flags));
    }
    _ = value;
}
