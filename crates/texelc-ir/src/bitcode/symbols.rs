//! The module's own records: its target, its globals and the headers of its functions.

use super::{Reader, Record, Slot, alignment, damaged, lossy};
use crate::build::CalleeId;
use crate::error::{Result, ensure};
use crate::{
    CallConv, Constant, EntityRef, Error, Global, GlobalId, Linkage, Param, Visibility, limits,
};

pub(super) struct FunctionEntry<'a> {
    name: &'a [u8],
    ty: u64,
    call_conv: u64,
    linkage: Linkage,
    attributes: u64,
    visibility: Visibility,
    callee: Option<CalleeId>,
    pub last_call: Option<super::call::PlainCall>,
}

#[derive(Default)]
pub(super) struct Symbols<'a> {
    pub functions: Vec<FunctionEntry<'a>>,
    /// The functions whose bodies have yet to come, in order.
    bodies: std::collections::VecDeque<usize>,
    /// Each initialized global, with the number of its value.
    initializers: Vec<(GlobalId, u64)>,
    /// Names may overlap in the file, so their sum needs its own limit.
    name_bytes: usize,
    /// The address space of an `alloca` that names none.
    pub alloca_space: u32,
}

impl Symbols<'_> {
    /// With room for those of a shader.
    pub fn new() -> Self {
        Self { functions: Vec::with_capacity(16), ..Self::default() }
    }
}

fn linkage(number: u64) -> Linkage {
    match number {
        0 | 2 | 7 => Linkage::External,
        3 => Linkage::Internal,
        9 => Linkage::Private,
        _ => Linkage::Weak,
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn module_record(&mut self, code: u64, mut record: Record) -> Result<()> {
        const VERSION: u64 = 1;
        const TRIPLE: u64 = 2;
        const DATA_LAYOUT: u64 = 3;
        const ASM: u64 = 4;
        const GLOBAL: u64 = 7;
        const FUNCTION: u64 = 8;
        const ALIAS: u64 = 14;
        const IFUNC: u64 = 15;
        const SOURCE_FILENAME: u64 = 16;
        match code {
            VERSION if record.next()? < 2 => {
                return Err(Error::of_file("this bitcode is older than LLVM 5")
                    .help("turn it into text with `llvm-dis`"));
            }
            TRIPLE => self.builder.set_triple(record.text())?,
            DATA_LAYOUT => {
                let layout: String = record.text();
                self.builder.set_data_layout(&layout);
                let entries = memchr::memchr_iter(b'A', layout.as_bytes())
                    .filter(|&at| at == 0 || layout.as_bytes()[at - 1] == b'-');
                let mut spaces =
                    entries.filter_map(|at| layout[at + 1..].split('-').next()?.parse().ok());
                self.symbols.alloca_space = spaces.next().unwrap_or(0);
            }
            ASM | IFUNC => {
                return Err(Error::of_file("`module asm` and `ifunc` are not supported"));
            }
            ALIAS => {
                // After the name, the type and the address space.
                let target = self.values.get(record.take(5)?.0[4]).map_err(|_| {
                    Error::of_file("an alias names an expression, or an alias after it")
                        .help("turn the bitcode into text with `llvm-dis`")
                })?;
                self.values.push(target);
            }
            GLOBAL => self.global(record)?,
            FUNCTION => self.function_record(record)?,
            SOURCE_FILENAME => self.builder.module.source_filename = record.text(),
            _ => {}
        }
        Ok(())
    }

    fn name(&mut self, record: &mut Record) -> Result<&'a [u8]> {
        let (start, length) = (record.next()? as usize, record.next()? as usize);
        let name = self
            .strings
            .get(start..)
            .and_then(|rest| rest.get(..length))
            .ok_or_else(|| damaged("a symbol has no name"))?;
        self.symbols.name_bytes += length;
        ensure!(
            self.symbols.name_bytes <= limits::FILE_BYTES,
            0,
            "the names of all symbols hold at most {} MiB",
            limits::FILE_BYTES >> 20
        );
        Ok(name)
    }

    fn global(&mut self, mut record: Record) -> Result<()> {
        let mut name = String::from_utf8_lossy(self.name(&mut record)?).into_owned();
        if name.starts_with("llvm.") {
            self.values.push(Slot::Unusable);
            return Ok(());
        }
        let id = GlobalId::new(self.builder.module.globals.len());
        if name.is_empty() {
            name = id.index().to_string();
        }
        let (ty, bits, initializer) =
            (self.type_at(record.next()?)?, record.next()?, record.next()?);
        let (linkage, align) =
            (linkage(record.next()?), 1 << self.builder.align_log2(alignment(record.next()?), ty)?);
        if record.next()? != 0 {
            return Err(self.builder.own_section());
        }
        let visibility = *super::entry(Visibility::ALL, record.optional())?;
        let (written_space, is_constant) = ((bits >> 2) as u32, bits & 1 != 0);
        let address_space = self.builder.spaces.renumber(written_space);
        self.builder.module.globals.push(Global {
            name,
            offset: 0,
            ty,
            address_space,
            align,
            is_constant,
            linkage,
            visibility,
            initializer: None,
            fixed_address: None,
        });
        self.symbols.initializers.extend(initializer.checked_sub(1).map(|number| (id, number)));
        let pointer = self.builder.pointer_type(written_space);
        self.values.push(Slot::Ready(self.builder.constant(pointer, Constant::Address(id, 0))));
        Ok(())
    }

    fn function_record(&mut self, mut record: Record) -> Result<()> {
        let name = self.name(&mut record)?;
        let &[ty, call_conv, is_declaration, binding, attributes, align, section, visibility, ..] =
            record.0
        else {
            return Err(damaged("a record is too short"));
        };
        if is_declaration == 0 {
            self.builder.function_alignment(alignment(align))?;
            if section != 0 {
                return Err(self.builder.own_section());
            }
        }
        let (index, visibility) =
            (self.symbols.functions.len(), *super::entry(Visibility::ALL, visibility)?);
        self.symbols.functions.push(FunctionEntry {
            name,
            ty,
            call_conv,
            linkage: linkage(binding),
            attributes,
            visibility,
            callee: None,
            last_call: None,
        });
        self.symbols.bodies.extend((is_declaration == 0).then_some(index));
        self.values.push(Slot::Function(index));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn callee(&mut self, function: usize) -> Result<CalleeId> {
        self.symbols.functions[function].callee.map_or_else(|| self.resolve_callee(function), Ok)
    }

    #[inline(never)]
    fn resolve_callee(&mut self, function: usize) -> Result<CalleeId> {
        let entry = &mut self.symbols.functions[function];
        Ok(*entry.callee.insert(self.builder.callee(&lossy(entry.name))?))
    }

    /// Gives the builder the header of the next function that has a body. Returns the number of
    /// its list of attributes.
    pub(super) fn begin_function(&mut self) -> Result<u64> {
        let index = self
            .symbols
            .bodies
            .pop_front()
            .ok_or_else(|| damaged("a body belongs to no function"))?;
        let entry = &self.symbols.functions[index];
        let (return_type, params) = self.function_type(entry.ty)?;
        let types = &self.parameter_types[params];
        let mut params = Vec::with_capacity(types.len());
        for &ty in types {
            params.push(Param::plain(self.type_at(ty)?));
        }
        let function = &mut self.builder.function;
        function.name = if entry.name.is_empty() {
            (self.builder.module.globals.len() + index).to_string()
        } else {
            String::from_utf8_lossy(entry.name).into_owned()
        };
        function.call_conv = CallConv::from_number(entry.call_conv)
            .ok_or_else(|| Error::of_file("this calling convention is not for an AMD GPU"))?;
        (function.linkage, function.visibility, function.return_type, function.params) =
            (entry.linkage, entry.visibility, return_type, params);
        for group in self.attributes.list(entry.attributes, function.params.len() + 2)? {
            let byref = group.byref.map(|ty| self.type_at(ty)).transpose()?;
            let function = &mut self.builder.function;
            match (group.subject as usize)
                .checked_sub(1)
                .map(|index| function.params.get_mut(index))
            {
                None => function.set_result_attributes(&group.param),
                Some(Some(param)) => *param = Param { ty: param.ty, byref, ..group.param },
                Some(None) => {}
            }
        }
        Ok(entry.attributes)
    }

    /// Gives the function that has just ended its string attributes.
    pub(super) fn add_function_attributes(&mut self, list: u64) -> Result<()> {
        let function = self.builder.module.functions.len() - 1;
        let params = self.builder.module.functions[function].params.len();
        let mut groups =
            self.attributes.list(list, params + 2)?.filter(|group| group.subject > params as u64);
        groups.try_for_each(|group| self.builder.add_attributes(function, &group.strings))
    }

    pub(super) fn finish_symbols(&mut self) -> Result<()> {
        if !self.symbols.bodies.is_empty() {
            return Err(damaged("a function has no body"));
        }
        for (id, number) in std::mem::take(&mut self.symbols.initializers) {
            let value = self.value_at(number, 0)?;
            self.builder.expect_type(value, self.builder.module[id].ty, "the initial value")?;
            self.builder.module.globals[id.index()].initializer =
                Some(self.builder.initializer(value)?);
        }
        Ok(())
    }
}
