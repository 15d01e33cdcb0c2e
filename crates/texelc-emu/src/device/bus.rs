//! Memory as one workgroup sees it. Its stores stay with it until they are committed, so that
//! workgroups can run side by side.

use super::memory::{Allocation, Memory};
use crate::texture::{self, Buffers, Storage};
use crate::wave::lanes_of;
use crate::word::ones;
use crate::world::{Atomic, Export, FormatAccess, ImageAccess, ImageLane, Place, Ray, World};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::ops::Range;
use texelc_isa::Target;
use texelc_isa::image::{Dim, ImageOp};

const LINE_BYTES: u64 = 64;

/// From the first address that was touched to the last.
#[derive(Clone, Copy)]
pub struct Hull(u64, u64);

impl Default for Hull {
    fn default() -> Hull {
        Hull(u64::MAX, 0)
    }
}

impl Hull {
    pub fn add(&mut self, other: Hull) {
        *self = Hull(self.0.min(other.0), self.1.max(other.1));
    }

    pub fn meets(self, other: Hull) -> bool {
        self.0 < other.1 && other.0 < self.1
    }
}

/// What a workgroup did with one allocation.
pub struct Footprint {
    pub allocation: u64,
    pub read: Hull,
    pub written: Hull,
}

/// What a workgroup did with memory.
#[derive(Default)]
pub struct Traffic {
    pub footprints: Vec<Footprint>,
    /// By address: a mask of the bytes that were stored, and those bytes.
    lines: FxHashMap<u64, (u64, [u8; LINE_BYTES as usize])>,
}

impl Traffic {
    pub fn commit(&self, memory: &mut Memory) {
        for (&address, (mask, bytes)) in &self.lines {
            let place = memory.rest_mut(address);
            match *mask {
                u64::MAX => place[..bytes.len()].copy_from_slice(bytes),
                mask => lanes_of(mask).for_each(|at| place[at] = bytes[at]),
            }
        }
    }
}

/// The parts of an access within one line each: the line, the offset in it, and the part.
fn parts(address: u64, count: usize) -> impl Iterator<Item = (u64, usize, Range<usize>)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let at = (done < count).then(|| address + done as u64)?;
        let (offset, first) = (at % LINE_BYTES, done);
        done = count.min(done + (LINE_BYTES - offset) as usize);
        Some((at - offset, offset as usize, first..done))
    })
}

struct State<'a> {
    memory: &'a Memory,
    traffic: Traffic,
    /// For each allocation, the index of its footprint.
    indices: FxHashMap<u64, usize>,
    /// The lanes of a wave mostly stay in one allocation.
    latest: Option<(&'a Allocation, usize)>,
    fault: Option<String>,
}

impl<'a> State<'a> {
    /// The allocation that holds a byte, and the index of its footprint.
    #[inline]
    fn find(&mut self, address: u64) -> Option<(&'a Allocation, usize)> {
        let holds =
            |allocation: &Allocation| (allocation.start..allocation.end()).contains(&address);
        if !self.latest.is_some_and(|(allocation, _)| holds(allocation)) {
            let allocation = self.memory.before(address).filter(|it| holds(it))?;
            let footprints = &mut self.traffic.footprints;
            let index = *self.indices.entry(allocation.start).or_insert_with(|| {
                let (read, written) = Default::default();
                footprints.push(Footprint { allocation: allocation.start, read, written });
                footprints.len() - 1
            });
            self.latest = Some((allocation, index));
        }
        self.latest
    }

    #[cold]
    fn refuse(&mut self, verb: &str, address: u64, count: usize) {
        let memory = self.memory;
        self.fault
            .get_or_insert_with(|| format!("it {verb} {}", memory.describe(address, count as u64)));
    }

    /// The first `needed` bytes must exist; any others that do not are 0.
    #[inline]
    fn load(&mut self, address: u64, bytes: &mut [u8], needed: usize) {
        let found = self.find(address).filter(|(it, _)| address + needed as u64 <= it.end());
        let Some((allocation, index)) = found else {
            return self.refuse("loads", address, bytes.len());
        };
        let rest = &allocation.bytes[(address - allocation.start) as usize..];
        let count = bytes.len().min(rest.len());
        bytes[..count].copy_from_slice(&rest[..count]);
        let (footprint, span) =
            (&mut self.traffic.footprints[index], Hull(address, address + count as u64));
        footprint.read.add(span);
        if footprint.written.meets(span) {
            for (line, offset, part) in parts(address, count) {
                let Some((mask, stored)) = self.traffic.lines.get(&line) else { continue };
                for at in lanes_of(mask >> offset & ones(part.len() as u32)) {
                    bytes[part.start + at] = stored[offset + at];
                }
            }
        }
    }

    fn store(&mut self, address: u64, bytes: &[u8]) {
        let span = address..address.saturating_add(bytes.len() as u64);
        let Some((allocation, index)) = self.find(address).filter(|(it, _)| span.end <= it.end())
        else {
            return self.refuse("stores", address, bytes.len());
        };
        if !allocation.is_writable(&span) {
            return self.refuse("stores to constant memory:", address, bytes.len());
        }
        self.traffic.footprints[index].written.add(Hull(span.start, span.end));
        for (line, offset, part) in parts(address, bytes.len()) {
            let (mask, stored) = self.traffic.lines.entry(line).or_insert((0, [0; _]));
            *mask |= ones(part.len() as u32) << offset;
            stored[offset..][..part.len()].copy_from_slice(&bytes[part]);
        }
    }
}

/// The world of one workgroup.
pub struct Bus<'a> {
    state: RefCell<State<'a>>,
    target: Target,
}

impl<'a> Bus<'a> {
    pub fn new(memory: &'a Memory, target: Target) -> Self {
        let (traffic, indices) = Default::default();
        Bus { state: State { memory, traffic, indices, latest: None, fault: None }.into(), target }
    }

    pub fn into_traffic(self) -> Traffic {
        self.state.into_inner().traffic
    }

    fn buffers(&self) -> Buffers<'_, Self> {
        Buffers(self, self.target.generation())
    }

    /// Stops the workgroup, and gives a value that nothing will use.
    fn fail<T: Default>(&self, reason: impl Into<String>) -> T {
        self.state.borrow_mut().fault.get_or_insert_with(|| reason.into());
        T::default()
    }
}

impl Storage for Bus<'_> {
    fn word(&self, address: u64) -> u32 {
        let mut bytes = [0; 4];
        self.state.borrow_mut().load(address, &mut bytes, 1);
        u32::from_le_bytes(bytes)
    }

    fn write(&self, address: u64, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.state.borrow_mut().store(address, bytes);
        }
    }

    fn atomic(&self, address: u64, atomic: Atomic) -> u64 {
        let (mut old, count) = ([0; 8], if atomic.wide { 8 } else { 4 });
        if !address.is_multiple_of(count as u64) {
            return self.fail(format!("its atomic of {count} bytes at {address:#x} is misaligned"));
        }
        self.state.borrow_mut().load(address, &mut old[..count], count);
        self.write(address, &atomic.apply(u64::from_le_bytes(old)).to_le_bytes()[..count]);
        u64::from_le_bytes(old)
    }
}

impl World for Bus<'_> {
    fn load(&mut self, place: Place, bytes: &mut [u8]) {
        match place {
            Place::Global(address) => {
                // A compiler widens a load as far as its alignment allows, as from 12 bytes to 16.
                let may_be_widened = address.is_multiple_of(bytes.len() as u64);
                let needed = match bytes.len() {
                    ..=4 if may_be_widened => 1,
                    count if may_be_widened => count / 2 + 1,
                    count => count,
                };
                self.state.get_mut().load(address, bytes, needed)
            }
            Place::Buffer(place) => self.buffers().load(place, bytes),
        }
    }

    fn store(&mut self, _: u32, place: Place, bytes: &[u8]) {
        match place {
            Place::Global(address) => self.state.get_mut().store(address, bytes),
            Place::Buffer(place) => self.buffers().store(place, bytes),
        }
    }

    fn atomic(&mut self, _: u32, place: Place, atomic: Atomic) -> u64 {
        match place {
            Place::Global(address) => Storage::atomic(self, address, atomic),
            Place::Buffer(place) => self.buffers().atomic(place, atomic),
        }
    }

    fn load_format(&mut self, access: &FormatAccess) -> [u32; 4] {
        self.buffers().load_format(access).unwrap_or_else(|reason| self.fail(reason))
    }

    fn store_format(&mut self, _: u32, access: &FormatAccess, channels: &[u32]) {
        self.buffers().store_format(access, channels).unwrap_or_else(|reason| self.fail(reason))
    }

    fn image_dim(&mut self, _: ImageOp, resource: &[u32; 8], array: bool) -> Dim {
        texture::image_dim(resource, array)
    }

    fn image(&mut self, access: &ImageAccess, active: u64, lanes: &mut [ImageLane]) {
        texture::run_image(self, self.target, access, (active, lanes), None)
            .unwrap_or_else(|reason| self.fail(reason))
    }

    fn intersect_ray(&mut self, _: [u32; 4], _: &Ray) -> [u32; 4] {
        self.fail("the texture unit lacks ray tracing")
    }

    fn attribute(&mut self, _: u32, _: u32, _: u8, _: u8) -> [u32; 3] {
        self.fail("a kernel has no attributes")
    }

    fn export(&mut self, _: &Export, _: u64, _: &[[u32; 4]]) {
        self.fail("a kernel cannot export")
    }

    fn message(&mut self, _: u32, _: u16, _: u32) {}

    fn take_fault(&mut self) -> Option<String> {
        self.state.get_mut().fault.take()
    }
}
