//! Instructions.

use crate::{Intrinsic, TypeId};

/// One instruction. [`Function::args`](crate::Function::args) gives its operands.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// The type of its result; [`TypeId::VOID`] if it has none.
    pub ty: TypeId,
    /// Fast-math, wrap and metadata flags.
    pub flags: Flags,
    /// Where it starts in the source text, in bytes; 0 for bitcode.
    pub offset: u32,
    pub(crate) args_start: u32,
    pub(crate) args_end: u32,
}

impl Inst {
    /// Where its operands lie among all.
    #[inline(always)]
    pub(crate) fn args(&self) -> std::ops::Range<usize> {
        self.args_start as usize..self.args_end as usize
    }
}

/// An operation. The operands are listed in brackets; arithmetic works lane by lane on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[]`: the parameter with this instruction's index. It is in no block.
    Param,
    /// `[a, b]`
    Binary(BinaryOp),
    /// `[a]`
    FNeg,
    /// `[a]`
    Cast(CastOp),
    /// `[a]`
    Freeze,
    /// `[a, b]`, integers or pointers.
    ICmp(IntPredicate),
    /// `[a, b]`
    FCmp(FloatPredicate),
    /// `[condition, if_true, if_false]`; the condition is `i1`, or a vector as long as the values.
    Select,
    /// `[vector, index]`; an index out of range gives poison.
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[a, b]`; see [`Function::shuffle_mask`](crate::Function::shuffle_mask).
    Shuffle(u32),
    /// `[aggregate]`: the member with this index.
    ExtractValue(u32),
    /// `[aggregate, member]`: replaces the member with this index.
    InsertValue(u32),
    /// `[pointer, index]`, both scalars: `pointer + index * stride`, with the index first
    /// sign-extended or truncated to the pointer's width. A `getelementptr` is a chain of these,
    /// in which constant offsets have stride 1.
    PtrAdd {
        /// Bytes per unit of the index.
        stride: u32,
    },
    /// `[]`: scratch memory of a fixed size.
    Alloca {
        /// In bytes.
        size: u32,
        /// The alignment is `1 << align_log2` bytes.
        align_log2: u8,
    },
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[pointer, value]`; gives the old value.
    AtomicRmw(AtomicOp, Access),
    /// `[pointer, expected, new]`; gives `{ old, i1 exchanged }`. The ordering is that on failure.
    CmpXchg(Access, Ordering),
    /// `[]`
    Fence(Ordering, Scope),
    /// The arguments that the [`Intrinsic`] documents.
    Call(Intrinsic),
    /// `[arguments...]`: calls the function with this index in
    /// [`Module::functions`](crate::Module::functions).
    CallFunction(u32),
    /// `[inputs...]`: inline assembly with no instruction in it, an index into
    /// [`Module::inline_asm`](crate::Module::inline_asm).
    Asm(u32),
    /// `[values...]`; see [`Function::incoming`](crate::Function::incoming).
    Phi(u32),
    /// `[]`: goes to the block's only [successor](crate::Function::successors).
    Br,
    /// `[condition]`: goes to successor 0 if it is true, otherwise to successor 1.
    CondBr,
    /// `[value, cases...]`: goes to successor `i` if `value` equals the constant operand `i`
    /// (`i` from 1), otherwise to successor 0.
    Switch,
    /// `[]` or `[value]`
    Ret,
    /// `[]`
    Unreachable,
}

impl Op {
    /// Whether this ends a block.
    #[inline]
    pub fn is_terminator(self) -> bool {
        matches!(self, Op::Br | Op::CondBr | Op::Switch | Op::Ret | Op::Unreachable)
    }

    /// Whether this is something that optimized shaders lack: a variable, a call of a function, a
    /// change of address space, or an intrinsic that stands for a loop.
    #[inline(always)]
    pub fn is_rare(self) -> bool {
        matches!(self, Op::Alloca { .. } | Op::CallFunction(_)) || self.may_need_expanding()
    }

    /// Whether it stands for a loop, or may give a flat pointer another kind of memory.
    #[inline(always)]
    pub fn may_need_expanding(self) -> bool {
        self.stands_for_loop() | matches!(self, Op::Cast(CastOp::AddrSpaceCast))
    }

    /// Whether this copies or fills memory, or reduces over a wave.
    #[inline(always)]
    #[rustfmt::skip]
    pub fn stands_for_loop(self) -> bool {
        use Intrinsic::*;
        matches!(self, Op::Call(MemCpy | MemMove | MemSet | WaveReduceAdd | WaveReduceSub
            | WaveReduceAnd | WaveReduceOr | WaveReduceXor | WaveReduceUMin | WaveReduceUMax
            | WaveReduceSMin | WaveReduceSMax | WaveReduceFAdd | WaveReduceFSub | WaveReduceFMin
            | WaveReduceFMax))
    }
}

/// Defines an enum whose variants are keywords of LLVM's syntax.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// The keyword in LLVM's syntax.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The variant that a keyword names.
            #[inline]
            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
pub(crate) use keywords;

keywords! {
    /// Arithmetic on two operands of one type.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem",
        SRem = "srem", Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or",
        Xor = "xor", FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
    }
}

impl BinaryOp {
    /// Whether the operands are floats.
    #[inline]
    pub fn is_float(self) -> bool {
        self >= Self::FAdd
    }
}

keywords! {
    /// A conversion. A bitcast may be to the same type, as between typed pointers.
    CastOp {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpToUi = "fptoui", FpToSi = "fptosi",
        UiToFp = "uitofp", SiToFp = "sitofp", FpTrunc = "fptrunc", FpExt = "fpext",
        PtrToInt = "ptrtoint", IntToPtr = "inttoptr", Bitcast = "bitcast",
        AddrSpaceCast = "addrspacecast",
    }
}

keywords! {
    /// An integer comparison. LLVM's number for it is 32 plus its position.
    IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Sgt = "sgt",
        Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

keywords! {
    /// A float comparison. Its position is LLVM's number for it, a mask of the outcomes for which it
    /// holds: 1 equal, 2 greater, 4 less, 8 unordered.
    FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole",
        One = "one", Ord = "ord", Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult",
        Ule = "ule", Une = "une", True = "true",
    }
}

keywords! {
    /// What an atomic does to memory, for `atomicrmw` and for buffers.
    AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        SMax = "max", SMin = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub",
        FMax = "fmax", FMin = "fmin", IncWrap = "uinc_wrap", DecWrap = "udec_wrap",
        SubCond = "usub_cond", SubSat = "usub_sat", FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

keywords! {
    /// How an access is ordered with others.
    Ordering {
        NotAtomic = "notatomic", Unordered = "unordered", Monotonic = "monotonic",
        Acquire = "acquire", Release = "release", AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

keywords! {
    /// Whom an atomic synchronizes with, narrowest first. See also [`Flags::ONE_ADDRESS_SPACE`].
    Scope {
        SingleThread = "singlethread", Wavefront = "wavefront", Workgroup = "workgroup",
        Agent = "agent", System = "",
    }
}

/// How memory is accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The address is a multiple of `1 << align_log2`.
    pub align_log2: u8,
    /// [`Ordering::NotAtomic`] for a plain load or store.
    pub ordering: Ordering,
    /// [`Scope::System`] unless the instruction names another.
    pub scope: Scope,
}

impl Access {
    /// An access that is not atomic, at a multiple of `align` bytes.
    pub fn plain(align: u32) -> Self {
        let align_log2 = align.max(1).trailing_zeros() as u8;
        Self { align_log2, ordering: Ordering::NotAtomic, scope: Scope::System }
    }

    /// The alignment in bytes.
    pub fn align(self) -> u32 {
        1 << self.align_log2
    }
}

bitflags::bitflags! {
    /// The keywords and metadata on an instruction that change its meaning or its best code.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// `nnan`
        const NNAN = 1 << 0;
        /// `ninf`
        const NINF = 1 << 1;
        /// `nsz`
        const NSZ = 1 << 2;
        /// `arcp`
        const ARCP = 1 << 3;
        /// `contract`
        const CONTRACT = 1 << 4;
        /// `afn`
        const AFN = 1 << 5;
        /// `reassoc`
        const REASSOC = 1 << 6;
        /// `fast`: all of the above.
        const FAST = 0x7f;
        /// `nuw`
        const NUW = 1 << 7;
        /// `nsw`, or `nusw` on a pointer.
        const NSW = 1 << 8;
        /// `exact`
        const EXACT = 1 << 9;
        /// `disjoint`
        const DISJOINT = 1 << 10;
        /// `nneg`
        const NNEG = 1 << 11;
        /// `samesign`
        const SAMESIGN = 1 << 12;
        /// `inbounds`
        const INBOUNDS = 1 << 13;
        /// `volatile`
        const VOLATILE = 1 << 14;
        /// The scope ends in `one-as`: only the accessed address space is ordered.
        const ONE_ADDRESS_SPACE = 1 << 15;
        /// `!invariant.load`
        const INVARIANT = 1 << 16;
        /// `!amdgpu.uniform`
        const UNIFORM = 1 << 17;
        /// `!nontemporal`
        const NONTEMPORAL = 1 << 18;
        /// `!amdgpu.noclobber`
        const NOCLOBBER = 1 << 19;
        /// `!fpmath` allows an error of 1 ulp.
        const ULP_1 = 1 << 20;
        /// `!fpmath` allows an error of 2.5 ulp; `ULP_1` is then set too.
        const ULP_2_5 = 1 << 21;
        /// `!range`; see [`Function::range`](crate::Function::range).
        const RANGE = 1 << 22;
        /// A retired image call keeps its dmask, even for channels that nothing reads.
        const KEEPS_CHANNELS = 1 << 23;
        /// `!amdgpu.no.fine.grained.memory`: an atomic's memory is not shared finely with the host.
        const NO_FINE_GRAINED = 1 << 24;
        /// `!amdgpu.no.remote.memory`: an atomic's memory is the GPU's own.
        const NO_REMOTE = 1 << 25;
        /// `!amdgpu.ignore.denormal.mode`: a float atomic may flush denormals.
        const IGNORES_DENORMALS = 1 << 26;
        /// A fence's `!mmra` says that it orders only LDS.
        const ORDERS_ONLY_LDS = 1 << 27;
        /// Every pointer of a `memcpy`, `memmove` or `memset` has `align 2` or more.
        const ALIGN_2 = 1 << 28;
        /// Likewise `align 4`; `ALIGN_2` is then set too.
        const ALIGN_4 = 1 << 29;
    }
}

impl Flags {
    /// The flags of a `memcpy`, `memmove` or `memset` whose pointers have this alignment.
    pub fn of_transfer_align(align: u32) -> Self {
        match align {
            4.. => Self::ALIGN_2 | Self::ALIGN_4,
            2.. => Self::ALIGN_2,
            _ => Self::empty(),
        }
    }

    /// The alignment that all pointers of a `memcpy`, `memmove` or `memset` have, up to 4.
    pub fn transfer_align(self) -> u32 {
        1 << (self & (Self::ALIGN_2 | Self::ALIGN_4)).bits().count_ones()
    }

    /// The flags that are written as a keyword, in the order in which LLVM prints them.
    pub(crate) const KEYWORDS: [(&str, Flags); 16] = [
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("inbounds", Self::INBOUNDS),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("volatile", Self::VOLATILE),
    ];

    /// The flags that may follow `opcode` as keywords.
    pub(crate) fn allowed_after(opcode: &str) -> Self {
        match opcode {
            "getelementptr" => Self::INBOUNDS | Self::NUW,
            "add" | "sub" | "mul" | "shl" | "trunc" => Self::NUW | Self::NSW,
            "udiv" | "sdiv" | "lshr" | "ashr" => Self::EXACT,
            "or" => Self::DISJOINT,
            "zext" | "uitofp" => Self::NNEG,
            "icmp" => Self::SAMESIGN,
            "load" | "atomicrmw" | "cmpxchg" => Self::VOLATILE,
            "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "fcmp" | "fptrunc" | "fpext"
            | "select" | "phi" | "call" => Self::FAST,
            _ => Self::empty(),
        }
    }

    /// The flags that `word` stands for, if it may follow `opcode`.
    pub(crate) fn from_keyword(word: &str, opcode: &str) -> Option<Self> {
        if (opcode, word) == ("getelementptr", "nusw") {
            return Some(Self::NSW);
        }
        let allowed = Self::allowed_after(opcode);
        Self::KEYWORDS
            .iter()
            .find(|&&(known, flags)| allowed.contains(flags) && known == word)
            .map(|&(_, flags)| flags)
    }
}
