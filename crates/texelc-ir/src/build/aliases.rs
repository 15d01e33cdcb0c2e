//! Aliases: further names for a function or a variable. They end at the reader.

use super::Builder;
use crate::error::Result;
use crate::{EntityRef, Error, GlobalId, limits};
use rustc_hash::FxHashMap;

pub(crate) struct Alias {
    pub target: String,
    /// Bytes from the start of a variable.
    pub bytes: i64,
    /// Where it is defined in the source.
    pub offset: u32,
}

impl Builder {
    /// The name that `name` stands for in the end, and the bytes to add to its address.
    pub(super) fn behind_aliases<'a>(&'a self, mut name: &'a str) -> Result<(&'a str, i64)> {
        let (mut bytes, mut offset) = (0i64, 0);
        for _ in 0..limits::NESTING {
            let Some(alias) = self.aliases.get(name) else { return Ok((name, bytes)) };
            (name, bytes, offset) = (&alias.target, bytes.wrapping_add(alias.bytes), alias.offset);
        }
        Err(Error::at(
            offset,
            format!("this alias leads to itself, or through {} others", limits::NESTING),
        )
        .help("name the function or the variable itself"))
    }

    /// Makes the addresses of aliases those of their variables. The aliases' stand-ins stay, unused.
    pub(super) fn resolve_variable_aliases(&mut self) -> Result<()> {
        if self.aliases.is_empty() {
            return Ok(());
        }
        let globals = self.module.globals.iter().zip((0..).map(GlobalId::new));
        let ids: FxHashMap<&str, GlobalId> =
            globals.clone().map(|(global, id)| (global.name.as_str(), id)).collect();
        let mut places = Vec::new();
        for (global, _) in globals {
            let (name, bytes) = self.behind_aliases(&global.name)?;
            let fits = |&&id: &&GlobalId| self.module[id].address_space == global.address_space;
            let id = ids.get(name).filter(fits).ok_or_else(|| {
                Error::at(
                    global.offset,
                    format!("`@{}` is no alias of a variable", global.name.escape_debug()),
                )
                .help("the address of a function cannot be taken")
            })?;
            places.push((*id, bytes));
        }
        self.module.constants.move_addresses(&places);
        Ok(())
    }
}
