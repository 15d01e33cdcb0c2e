//! What can be decided only once the whole file is read: metadata, old calling conventions and old
//! address space numbers.

use super::Builder;
use crate::address_space::{CONSTANT, FLAT, GLOBAL, LOCAL, PRIVATE, REGION};
use crate::error::{Result, ensure};
use crate::{
    CallConv, EntityRef, Error, Flags, InstId, KernelNote, Metadata, Module, Op, Type, TypeId,
};

/// Today's number for each of the first six address spaces as a file numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct AddressSpaces([u32; 6]);

impl AddressSpaces {
    pub const CURRENT: Self = Self([FLAT, GLOBAL, REGION, LOCAL, CONSTANT, PRIVATE]);
    /// Until LLVM 6.
    const PRIVATE_ZERO: Self = Self([PRIVATE, GLOBAL, CONSTANT, LOCAL, FLAT, REGION]);
    /// The `amdgiz` environment of LLVM 5 and 6.
    const CONSTANT_TWO: Self = Self([FLAT, GLOBAL, CONSTANT, LOCAL, REGION, PRIVATE]);

    pub fn renumber(self, written: u32) -> u32 {
        self.0.get(written as usize).copied().unwrap_or(written)
    }
}

/// The names of the lists that hold metadata for the PAL driver, the preferred one first.
pub(crate) const PAL_METADATA: [&str; 2] = ["amdgpu.pal.metadata.msgpack", "amdgpu.pal.metadata"];

pub(crate) const PRINTF_FORMATS: &str = "llvm.printf.fmts";

/// Signs of a file's age.
#[derive(Default)]
pub(super) struct Evidence {
    /// The numbering that the data layout implies.
    layout: Option<AddressSpaces>,
    /// An `alloca` gives a pointer in address space 0.
    pub private_is_zero: bool,
    /// A retired intrinsic is called.
    pub retired: bool,
}

/// An attachment whose node may not have been read yet.
#[derive(Clone, Copy)]
pub(crate) struct Note {
    pub function: usize,
    pub inst: InstId,
    pub kind: Attachment,
    /// Names the node in the reader's own terms.
    pub node: u32,
}

/// What an attachment's name means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attachment {
    Flag(Flags),
    Range,
    FpMath,
    /// `!absolute_symbol`, which only a global has.
    AbsoluteSymbol,
    /// Only a function has these.
    Kernel(KernelNote),
    /// `!mmra`, whose operands are read as its tags' prefixes and suffixes, in turn.
    Tags,
}

/// An `!mmra` with more tags than this is dropped, which only makes its fence stronger.
pub(crate) const MAX_TAGS: usize = 8;

impl Attachment {
    pub fn from_name(name: &str) -> Self {
        match name {
            "invariant.load" => Self::Flag(Flags::INVARIANT),
            "amdgpu.uniform" => Self::Flag(Flags::UNIFORM),
            "amdgpu.noclobber" => Self::Flag(Flags::NOCLOBBER),
            "nontemporal" => Self::Flag(Flags::NONTEMPORAL),
            "amdgpu.no.fine.grained.memory" => Self::Flag(Flags::NO_FINE_GRAINED),
            "amdgpu.no.remote.memory" => Self::Flag(Flags::NO_REMOTE),
            "amdgpu.ignore.denormal.mode" => Self::Flag(Flags::IGNORES_DENORMALS),
            "mmra" => Self::Tags,
            "absolute_symbol" => Self::AbsoluteSymbol,
            "range" => Self::Range,
            "fpmath" => Self::FpMath,
            _ => KernelNote::from_name(name).map_or(Self::Flag(Flags::empty()), Self::Kernel),
        }
    }
}

/// The metadata note takes only UTF-8.
fn as_text(mut operands: Vec<Metadata>) -> Vec<Metadata> {
    for operand in &mut operands {
        if let Metadata::Bytes(bytes) = operand
            && !bytes.is_ascii()
        {
            *operand = Metadata::string(String::from_utf8_lossy(bytes).as_bytes());
        }
    }
    operands
}

impl Builder {
    pub fn set_triple(&mut self, triple: String) -> Result<()> {
        let architecture = triple.split('-').next().unwrap_or_default();
        if !matches!(architecture, "amdgcn" | "" | "unknown") {
            let message =
                format!("this is LLVM IR for {architecture:?}, not for an AMD GCN or RDNA GPU");
            return Err(self
                .error(message)
                .help("have the front end target `amdgcn`, as in `amdgcn-mesa-mesa3d`"));
        }
        self.module.triple = triple;
        Ok(())
    }

    pub fn set_data_layout(&mut self, layout: &str) {
        let mut has = [false; 3];
        for start in memchr::memchr_iter(b'p', layout.as_bytes()) {
            let (before, entry) = layout.as_bytes().split_at(start);
            for (has, wanted) in has.iter_mut().zip([&b"p:32:"[..], b"p2:64:", b"p2:32:"]) {
                *has |= entry.starts_with(wanted) && matches!(before, [] | [.., b'-']);
            }
        }
        self.evidence.layout = match has {
            [true, true, _] => Some(AddressSpaces::PRIVATE_ZERO),
            [false, true, _] => Some(AddressSpaces::CONSTANT_TWO),
            [.., is_current] => is_current.then_some(AddressSpaces::CURRENT),
        };
    }

    pub fn attach(&mut self, inst: InstId, attachment: Attachment, node: u32) {
        match attachment {
            Attachment::Flag(flags) => self.function.insts[inst.index()].flags |= flags,
            Attachment::AbsoluteSymbol | Attachment::Kernel(_) => {}
            Attachment::Tags if !matches!(self.function[inst].op, Op::Fence(..)) => {}
            kind => {
                self.notes.push(Note { function: self.module.functions.len(), inst, kind, node })
            }
        }
    }

    /// An attachment of the function that is being read.
    pub fn attach_to_function(&mut self, attachment: Attachment, node: u32) {
        if let Attachment::Kernel(kind) = attachment {
            self.kernel_notes.push((self.module.functions.len(), kind, node));
        }
    }

    pub fn add_kernel_note(
        &mut self,
        function: usize,
        kind: KernelNote,
        operands: Vec<Metadata>,
    ) -> Result<()> {
        self.charge_operands(&operands)?;
        self.module.functions[function].kernel_notes.push((kind, as_text(operands)));
        Ok(())
    }

    pub fn add_printf_formats(&mut self, operands: Vec<Metadata>) -> Result<()> {
        self.charge_operands(&operands)?;
        self.module.printf_formats.extend(as_text(operands));
        Ok(())
    }

    pub fn charge_operands(&mut self, operands: &[Metadata]) -> Result<()> {
        let text =
            |operand: &Metadata| if let Metadata::Bytes(bytes) = operand { bytes.len() } else { 0 };
        self.charge(size_of_val(operands) + operands.iter().map(text).sum::<usize>())
    }

    /// Takes the operands of an entry of `!llvm.module.flags`.
    pub fn module_flag(&mut self, operands: &[Metadata]) {
        if let [_, Metadata::Bytes(name), Metadata::Int(version)] = operands
            && name.ends_with(b"_code_object_version")
        {
            self.module.code_object_version = Some(*version);
        }
    }

    /// Applies a note, given its node's operands. A promise that has no simple form is dropped.
    pub fn apply_note(&mut self, note: Note, operands: &[Metadata]) {
        let function = &mut self.module.functions[note.function];
        let inst = &mut function.insts[note.inst.index()];
        match *operands {
            [Metadata::Int(low), Metadata::Int(high)]
                if note.kind == Attachment::Range && self.module.types.is_int(inst.ty) =>
            {
                inst.flags |= Flags::RANGE;
                function.ranges.push((note.inst, low, high));
            }
            [Metadata::Int(bits)] if note.kind == Attachment::FpMath => {
                let ulps = f32::from_bits(bits as u32);
                inst.flags.set(Flags::ULP_1, ulps >= 1.0);
                inst.flags.set(Flags::ULP_2_5, ulps >= 2.5);
            }
            _ if note.kind == Attachment::Tags => {
                let is = |operand: &Metadata, text: &str| matches!(operand, Metadata::Bytes(bytes) if **bytes == *text.as_bytes());
                let tags = operands.chunks_exact(2);
                let mut spaces = tags.filter(|tag| is(&tag[0], "amdgpu-synchronize-as")).peekable();
                let is_local = spaces.peek().is_some() && spaces.all(|tag| is(&tag[1], "local"));
                inst.flags.set(Flags::ORDERS_ONLY_LDS, is_local);
            }
            _ => {}
        }
    }

    /// The numbering of address spaces that the file turns out to use.
    pub fn address_spaces(&self) -> AddressSpaces {
        let Evidence { layout, private_is_zero, retired } = self.evidence;
        let has_shader_type =
            self.module.functions.iter().any(|function| function.attribute("ShaderType").is_some());
        let constant_is_two =
            (retired || has_shader_type) && self.module.types.contains(Type::Ptr(2));
        match layout {
            Some(spaces) => spaces,
            _ if constant_is_two && private_is_zero => AddressSpaces::PRIVATE_ZERO,
            _ if constant_is_two => AddressSpaces::CONSTANT_TWO,
            _ => AddressSpaces::CURRENT,
        }
    }

    /// The refusal of a symbol that names its section.
    pub fn own_section(&self) -> Box<Error> {
        self.error("a symbol cannot choose its section")
            .help("remove `section`: code goes to .text, and data to .rodata or .data")
    }

    /// Checks a function's `align`.
    pub fn function_alignment(&self, align: u64) -> Result<()> {
        ensure!(align <= 256, self.offset, "a function is aligned to 256 bytes, and no more");
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Module, super::Legacy)> {
        self.link_calls()?;
        self.resolve_variable_aliases()?;
        let mut names = rustc_hash::FxHashSet::default();
        let functions =
            self.module.functions.iter().map(|function| (&function.name, function.offset));
        for (name, offset) in
            self.module.globals.iter().map(|global| (&global.name, global.offset)).chain(functions)
        {
            if !names.insert(name) {
                return Err(Error::at(
                    offset,
                    format!("`@{}` is defined twice", name.escape_debug()),
                ));
            }
        }
        for function in
            self.module.functions.iter_mut().filter(|function| function.call_conv == CallConv::C)
        {
            // Until LLVM 4, a function that named no stage was a kernel.
            let is_old = self.evidence.retired && function.return_type == TypeId::VOID;
            function.call_conv = match function.attribute("ShaderType") {
                Some("0") => CallConv::Ps,
                Some("1") => CallConv::Vs,
                Some("2") => CallConv::Gs,
                Some("3") => CallConv::Kernel,
                Some(other) => {
                    return Err(Error::at(
                        function.offset,
                        format!("\"ShaderType\" must be 0 to 3, not {other:?}"),
                    ));
                }
                None if is_old => CallConv::Kernel,
                None => CallConv::C,
            };
            function.attributes.remove("ShaderType");
        }
        self.module.functions.iter_mut().for_each(upgrade_unsafe_atomics);
        if self.evidence.private_is_zero {
            super::allocas::make_private(&mut self.module)?;
        }
        let legacy = self.legacy();
        Ok((self.module, legacy))
    }
}

/// The old attribute promises for every float atomic what metadata now does for one.
fn upgrade_unsafe_atomics(function: &mut crate::Function) {
    use crate::AtomicOp::{FAdd, FMax, FMin, FSub};
    if function.attribute("amdgpu-unsafe-fp-atomics") != Some("true") {
        return;
    }
    for inst in &mut function.insts {
        if let Op::AtomicRmw(FAdd | FSub | FMax | FMin, _) = inst.op {
            inst.flags |= Flags::NO_FINE_GRAINED | Flags::NO_REMOTE | Flags::IGNORES_DENORMALS;
        }
    }
}
