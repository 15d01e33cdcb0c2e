//! Asks for huge pages before a large input is read. Faulting in small pages one by one takes about
//! a tenth of the time of a large compilation; docs/performance.md has the measurement.

/// Below this, clearing one huge page costs more than the faults that it saves.
const LEAST_INPUT_BYTES: u64 = 128 << 10;

/// Only the first call has an effect.
pub fn expect_input(bytes: u64) {
    static PREPARED: std::sync::Once = std::sync::Once::new();
    if bytes >= LEAST_INPUT_BYTES {
        PREPARED.call_once(reserve_huge_pages);
    }
}

/// Grows glibc's heap without touching it, and keeps later allocations there.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn reserve_huge_pages() {
    const HUGE_PAGE: usize = 2 << 20;
    /// Just under the largest block that glibc will take from its heap.
    const RESERVE: usize = 30 << 20;
    // SAFETY: `mallopt` only tunes the allocator. The advice covers part of a block that is ours,
    // changes no contents, and the block is freed once. A failure of any call is harmless.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, (RESERVE + HUGE_PAGE) as i32);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 * RESERVE as i32);
        let block = std::hint::black_box(libc::malloc(RESERVE));
        if !block.is_null() {
            let start =
                block.wrapping_byte_add(block.addr().next_multiple_of(HUGE_PAGE) - block.addr());
            libc::madvise(start, RESERVE - HUGE_PAGE, libc::MADV_HUGEPAGE);
            libc::free(block);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn reserve_huge_pages() {}
