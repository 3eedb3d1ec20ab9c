//! Advice to the allocator and the kernel. It has an effect only on Linux.

use napi_derive::napi;

/// Asks for huge pages behind a large array not yet written, as NumPy does: faulting it in 4 KB at a time takes
/// longer than most kernels.
#[napi(catch_unwind)]
pub fn prefer_huge_pages(#[allow(unused_variables)] bytes: &[u8]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let aligned = bytes.get(bytes.as_ptr().align_offset(HUGE_PAGE)..).unwrap_or_default();
        // SAFETY: the range lies within `bytes`, and this advice never changes their content.
        unsafe {
            libc::madvise(aligned.as_ptr() as *mut _, aligned.len() / HUGE_PAGE * HUGE_PAGE, libc::MADV_HUGEPAGE)
        };
    }
}

/// glibc gives pages back to the system once it has twice as much free as the largest block that it has freed. V8
/// frees 32 MB of arrays at a time, so without this each new array would fault its pages in again.
#[napi(catch_unwind)]
pub fn keep_freed_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20)));
}

/// Returns freed memory to the system, which glibc otherwise keeps.
#[napi(catch_unwind)]
pub fn release_free_memory() {
    // SAFETY: it takes no pointers and touches only memory that is already free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
