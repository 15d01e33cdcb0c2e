//! The global variables that the object holds, as a trial finds them.

use crate::interpret::Program;
use crate::seeded::Statics;
use crate::wave::Loaded;
use texelc_ir::{Linkage, Module};

/// The variables that the host can reach get seeded values, and the others keep their first ones.
pub fn statics(module: &Module, program: &Program, object: &Loaded) -> Statics {
    let is_open = |id| {
        let global: &texelc_ir::Global = &module[id];
        !global.is_constant && !matches!(global.linkage, Linkage::Internal | Linkage::Private)
    };
    let open = program.variables.iter().filter(|variable| is_open(variable.0));
    Statics {
        image: object.image.clone(),
        seeded: open.map(|variable| variable.1.clone()).collect(),
    }
}

/// A variable whose first contents in the object are not those of the IR.
pub fn misinitialized(module: &Module, program: &Program, object: &Loaded) -> Option<String> {
    program.variables.iter().find_map(|(id, place)| {
        let (global, types) = (&module[*id], &module.types);
        let mut pointers = Vec::new();
        let note = |ty, at, target, offset| pointers.push((types.size(ty), at, target, offset));
        let mut wanted = module.constants.image_without_addresses(types, global.initializer?, note);
        let Some(found) = object.image.at(place.start).unwrap_or_default().get(..wanted.len())
        else {
            return Some(format!("the variable {:?} lies outside the object", global.name));
        };
        for (size, at, target, offset) in pointers {
            let field = at as usize..(at + size) as usize;
            let address = object.variable(&module[target].name).filter(|_| size <= 8);
            let address = address.map(|it| it.start.wrapping_add_signed(offset).to_le_bytes());
            // An address that no symbol names cannot be checked.
            let bytes = address.as_ref().map_or(&found[field.clone()], |it| &it[..field.len()]);
            wanted[field].copy_from_slice(bytes);
        }
        let at = wanted.iter().zip(found).position(|(wanted, found)| wanted != found)?;
        let (name, wanted, found) = (&global.name, wanted[at], found[at]);
        Some(format!(
            "byte {at} of the variable {name:?} starts as {found:#04x}, not {wanted:#04x}"
        ))
    })
}
