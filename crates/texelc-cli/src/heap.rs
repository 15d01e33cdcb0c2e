//! Maps the heap for a large input in one call, which is cheaper than a fault for each page;
//! docs/performance.md has the measurement.

/// Smaller inputs touch too few pages to gain.
const LEAST_INPUT_BYTES: usize = 128 << 10;
/// Just under the largest block that glibc will take from its heap.
const MOST_HEAP_BYTES: usize = 30 << 20;

/// A compilation needs about two and a half times its input.
pub fn expect_compilation(input_bytes: usize) {
    prepare(input_bytes, input_bytes / 2 * 5);
}

/// A listing holds the code, and about seven times as much text.
pub fn expect_listing(input_bytes: usize) {
    prepare(input_bytes, input_bytes * 8);
}

/// Only the first large input has an effect.
fn prepare(input_bytes: usize, heap_bytes: usize) {
    static PREPARED: std::sync::Once = std::sync::Once::new();
    if input_bytes >= LEAST_INPUT_BYTES {
        PREPARED.call_once(|| map_heap(heap_bytes.min(MOST_HEAP_BYTES)));
    }
}

/// Grows glibc's heap, and keeps later allocations there.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn map_heap(bytes: usize) {
    const PAGE: usize = 4096;
    // SAFETY: `mallopt` only tunes the allocator. The advice covers part of a block that is ours,
    // changes no contents, and the block is freed once. A failure of any call is harmless.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
        let block = std::hint::black_box(libc::malloc(bytes + 2 * PAGE));
        if !block.is_null() {
            let start = block.wrapping_byte_add(block.addr().next_multiple_of(PAGE) - block.addr());
            libc::madvise(start, bytes, libc::MADV_POPULATE_WRITE);
            libc::free(block);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn map_heap(_: usize) {}
