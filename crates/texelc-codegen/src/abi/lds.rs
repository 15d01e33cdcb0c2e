//! Where a function's variables lie in LDS, the memory that a workgroup shares:
//!
//! ```text
//! | "amdgpu-lds-size", with the variables of fixed address | the others, by first use | dynamic ...
//! ```
//!
//! A dynamic variable is an external one of no size. All start at one address, and the driver adds
//! their bytes at launch.

use super::Settings;
use crate::{Error, Os, Result};
use rustc_hash::FxHashMap;
use texelc_ir::{self as ir, Constant, GlobalId, Linkage, Scalar, address_space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LdsPlace {
    At(u32),
    /// Mesa's loader places an external variable itself, as it does for llc.
    Symbol,
}

#[derive(Clone, Debug, Default)]
pub struct Lds {
    places: FxHashMap<GlobalId, LdsPlace>,
    /// The size to declare, which is where dynamic variables start. Symbols are not counted.
    pub bytes: u32,
    /// Whether the function has a dynamic variable.
    pub is_dynamic: bool,
}

impl Lds {
    pub(super) fn new(
        module: &ir::Module,
        function: &ir::Function,
        settings: &Settings,
        os: Os,
    ) -> Result<Lds> {
        let mut lds = Lds::default();
        let used = lds.find_variables(module, function);
        let size = |id: GlobalId| module.types.size(module[id].ty);
        let is_external = |id: GlobalId| module[id].linkage == Linkage::External;
        let mut end = u64::from(settings.reserved_lds);
        for &id in &used {
            refuse_initial_value(module, &module[id])?;
            if let Some(address) = module[id].fixed_address {
                lds.places.insert(id, LdsPlace::At(address));
                end = end.max(size(id).saturating_add(address.into()));
            }
        }

        let is_ours = |&id: &GlobalId| {
            module[id].fixed_address.is_none() && !(os.places_lds() && is_external(id))
        };
        let (dynamic, sized): (Vec<_>, Vec<_>) =
            used.into_iter().filter(is_ours).partition(|&id| is_external(id) && size(id) == 0);
        let aligned =
            |end: u64, id: GlobalId| end.min(1 << 40).next_multiple_of(module[id].align.into());
        for id in sized {
            let address = aligned(end, id);
            lds.places.insert(id, LdsPlace::At(address as u32));
            end = address.saturating_add(size(id));
        }
        end = dynamic.iter().fold(end, |end, &id| aligned(end, id));
        lds.is_dynamic = !dynamic.is_empty();
        lds.places.extend(dynamic.into_iter().map(|id| (id, LdsPlace::At(end as u32))));

        let (gpu, limit) = (settings.target.gpu(), settings.target.lds_size());
        if end > limit.into() {
            let cause = format!("the shader needs {end} bytes of LDS, and {gpu} has {limit}");
            return Err(Error::limit(cause).with_remedy("make the shared variables smaller"));
        }
        lds.bytes = end as u32;
        Ok(lds)
    }

    /// The variables that the function names, in order. Each starts as a symbol.
    fn find_variables(&mut self, module: &ir::Module, function: &ir::Function) -> Vec<GlobalId> {
        let mut used = Vec::new();
        let is_local = |global: &&ir::Global| global.address_space == address_space::LOCAL;
        // Counting the module's variables must not cost more than the search that it may end.
        let operands = function.all_args();
        let count = (module.globals.len() <= operands.len())
            .then(|| module.globals.iter().filter(is_local).count());
        if count == Some(0) {
            return used;
        }
        let mut note = |used: &mut Vec<GlobalId>, scalar: Scalar| {
            if let Scalar::Address(id, _) = scalar
                && module[id].address_space == address_space::LOCAL
                && self.places.insert(id, LdsPlace::Symbol).is_none()
            {
                used.push(id);
            }
        };
        for id in operands.iter().filter_map(|arg| arg.as_const()) {
            if let Constant::Address(..) | Constant::Aggregate(..) = module.constants[id] {
                module.constants.for_each_scalar(&module.types, id, &mut |_, _, scalar| {
                    note(&mut used, scalar)
                });
                if count == Some(used.len()) {
                    break;
                }
            }
        }
        used
    }

    pub fn place(&self, variable: GlobalId) -> Result<LdsPlace> {
        self.places
            .get(&variable)
            .copied()
            .ok_or_else(|| Error::internal("an LDS variable has no place"))
    }

    /// What `llvm.amdgcn.groupstaticsize` gives.
    pub fn static_size(&self) -> Result<u32> {
        if self.places.values().any(|&place| place == LdsPlace::Symbol) {
            return Err(Error::invalid(
                "the size of LDS is not known while the loader places a variable",
            )
            .with_remedy("give the variables internal linkage, or compile for amdpal"));
        }
        Ok(self.bytes)
    }
}

fn refuse_initial_value(module: &ir::Module, variable: &ir::Global) -> Result<()> {
    match variable.initializer.map(|id| module.constants[id]) {
        None | Some(Constant::Undef | Constant::Poison) => Ok(()),
        Some(_) => Err(Error::unsupported(format!(
            "{:?} has an initial value, and nothing sets LDS up",
            variable.name
        ))
        .or_at(variable.offset)
        .with_remedy("write `poison`, and store the value from the shader")),
    }
}
