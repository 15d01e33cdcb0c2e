//! Allocations. They lie far apart and no address is used twice, so that a stray access shows.

use super::{Result, error};
use std::collections::BTreeMap;
use std::ops::Range;

const ADDRESSES: Range<u64> = 0x1000_0000_0000..0x7000_0000_0000;
/// The alignment of an allocation, and the least room before the next.
const SPACING: u64 = 1 << 20;
const MAX_BYTES: u64 = 4 << 30;

pub(super) struct Allocation {
    pub start: u64,
    pub bytes: Vec<u8>,
    /// The addresses that kernels may write; `None` for the user's own memory, where all are.
    writable: Option<Vec<Range<u64>>>,
}

impl Allocation {
    #[inline]
    pub fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    pub fn is_writable(&self, span: &Range<u64>) -> bool {
        let holds = |range: &Range<u64>| range.start <= span.start && span.end <= range.end;
        self.writable.as_ref().is_none_or(|ranges| ranges.iter().any(holds))
    }
}

#[derive(Default)]
pub struct Memory {
    allocations: BTreeMap<u64, Allocation>,
    /// How much of [`ADDRESSES`] has been handed out.
    spent: u64,
    bytes_in_use: u64,
}

impl Memory {
    /// Where the next allocation will lie.
    pub(super) fn next_address(&self) -> u64 {
        ADDRESSES.start + self.spent
    }

    fn check_room(&self, size: u64) -> Result<()> {
        let fits = size <= MAX_BYTES - self.bytes_in_use
            && ADDRESSES.contains(&(self.next_address() + size))
            && Vec::<u8>::new().try_reserve_exact(size as usize).is_ok();
        fits.then_some(()).ok_or_else(|| {
            let (limit, used) = (MAX_BYTES >> 30, self.bytes_in_use);
            let remedy = format!("the emulator has up to {limit} GiB, and {used} bytes are in use");
            error(format!("there is no room for {size} bytes"), remedy)
        })
    }

    fn insert(&mut self, bytes: Vec<u8>, writable: Option<Vec<Range<u64>>>) -> u64 {
        let (start, size) = (self.next_address(), bytes.len() as u64);
        self.spent += size.next_multiple_of(SPACING) + SPACING;
        self.bytes_in_use += size;
        self.allocations.insert(start, Allocation { start, bytes, writable });
        start
    }

    pub fn allocate(&mut self, size: u64) -> Result<u64> {
        self.check_room(size)?;
        Ok(self.insert(vec![0; size as usize], None))
    }

    /// Adds memory that the user cannot free, at [`Memory::next_address`].
    pub(super) fn map(&mut self, bytes: Vec<u8>, writable: Vec<Range<u64>>) -> Result<u64> {
        self.check_room(bytes.len() as u64)?;
        Ok(self.insert(bytes, Some(writable)))
    }

    pub(super) fn unmap(&mut self, address: u64) {
        self.bytes_in_use -=
            self.allocations.remove(&address).map_or(0, |it| it.bytes.len() as u64);
    }

    pub fn free(&mut self, address: u64) -> Result<()> {
        if self.allocations.get(&address).is_none_or(|it| it.writable.is_some()) {
            let remedy = "free each address that `allocate` gave, once";
            return Err(error(format!("no allocation starts at {address:#x}"), remedy));
        }
        self.unmap(address);
        Ok(())
    }

    /// The last allocation that starts at or before an address.
    pub(super) fn before(&self, address: u64) -> Option<&Allocation> {
        self.allocations.range(..=address).next_back().map(|entry| entry.1)
    }

    /// Says where an access that is out of bounds lies.
    pub(super) fn describe(&self, address: u64, count: u64) -> String {
        let near = self.before(address.saturating_add(SPACING / 2));
        let place = match near.filter(|near| address < near.end() + SPACING / 2) {
            Some(Allocation { start, bytes, .. }) => {
                let (offset, size) = (address.wrapping_sub(*start) as i64, bytes.len());
                format!("at offset {offset} of the allocation of {size} bytes at {start:#x}")
            }
            None => format!("at {address:#x}, where nothing is allocated"),
        };
        format!("{count} bytes {place}")
    }

    /// The allocation that holds all of these bytes, and their place in it.
    fn locate(&self, verb: &str, address: u64, count: u64) -> Result<(u64, Range<usize>)> {
        let holds =
            |it: &&Allocation| address.checked_add(count).is_some_and(|end| end <= it.end());
        let Some(Allocation { start, .. }) = self.before(address).filter(holds) else {
            let cause = format!("cannot {verb} {}", self.describe(address, count));
            return Err(error(cause, "keep within one allocation"));
        };
        Ok((*start, (address - start) as usize..(address - start + count) as usize))
    }

    pub fn read(&self, address: u64, count: u64) -> Result<&[u8]> {
        let (start, span) = self.locate("read", address, count)?;
        Ok(&self.allocations[&start].bytes[span])
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let (start, span) = self.locate("write", address, bytes.len() as u64)?;
        let is_writable =
            |it: &&mut Allocation| it.is_writable(&(address..start + span.end as u64));
        let Some(allocation) = self.allocations.get_mut(&start).filter(is_writable) else {
            return Err(error(format!("the memory at {address:#x} is constant"), ""));
        };
        allocation.bytes[span].copy_from_slice(bytes);
        Ok(())
    }

    /// The bytes from an address to the end of its allocation.
    pub(super) fn rest_mut(&mut self, address: u64) -> &mut [u8] {
        let found = self.allocations.range_mut(..=address).next_back();
        found
            .and_then(|(start, it)| it.bytes.get_mut((address - start) as usize..))
            .unwrap_or(&mut [])
    }
}
