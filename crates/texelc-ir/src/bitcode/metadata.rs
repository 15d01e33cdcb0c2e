//! The numbering of metadata, and the few nodes that matter.

use super::bits::Bits;
use super::stream::{Block, BlockInfo};
use super::{Reader, Record, Slot, damaged, entry};
use crate::Flags;
use crate::build::{Attachment, MAX_TAGS, PAL_METADATA, PRINTF_FORMATS};
use crate::error::Result;
use crate::{Constant, EntityRef, Metadata};
use rustc_hash::FxHashMap;

pub(super) enum Node<'a> {
    Text(&'a [u8]),
    /// The number of a value.
    Value(u64),
    /// The numbers of its operands, each plus one.
    List(Vec<u64>),
    /// A scope or a file of debug information: the number, plus one, of its file or of its name.
    Located(u64),
    Other,
}

#[derive(Default)]
pub(super) struct Nodes<'a> {
    pub nodes: Vec<Node<'a>>,
    pub kinds: FxHashMap<u64, Attachment>,
    /// The name that the next named list takes.
    name: String,
    /// The nodes of each named list.
    named: FxHashMap<String, Vec<u64>>,
    /// The value number of each global with `!absolute_symbol`, and that node.
    placed: Vec<(u64, u64)>,
}

const KIND: u64 = 6;

fn kind(mut record: Record) -> Result<(u64, Attachment)> {
    Ok((record.next()?, Attachment::from_name(&record.text::<String>())))
}

/// Of the many kinds of attachment that a file numbers, those that mean something.
pub(super) fn read_kinds(mut block: Block, info: &mut BlockInfo) -> Result<Vec<(u64, Attachment)>> {
    let (mut kinds, mut operands) = (Vec::new(), Vec::new());
    while let Some((code, record)) = block.next_record(info, &mut operands)? {
        if code == KIND {
            kinds.push(kind(record)?);
        }
    }
    kinds.retain(|kind| kind.1 != Attachment::Flag(Flags::empty()));
    Ok(kinds)
}

impl<'a> Nodes<'a> {
    /// A string that stands alone, or first in a node.
    pub fn text_of(&self, node: usize) -> Option<&'a [u8]> {
        let node = match self.nodes.get(node)? {
            Node::List(members) => self.nodes.get(members.first()?.checked_sub(1)? as usize)?,
            other => other,
        };
        if let Node::Text(text) = *node { Some(text) } else { None }
    }

    pub fn add(&mut self, code: u64, mut record: Record, blob: &'a [u8]) -> Result<()> {
        const VALUE: u64 = 2;
        const LIST: u64 = 3;
        const NAME: u64 = 4;
        const DISTINCT_LIST: u64 = 5;
        const NAMED_LIST: u64 = 10;
        const STRINGS: u64 = 35;
        const GLOBAL_ATTACHMENT: u64 = 36;
        const INDEX_OFFSET: u64 = 38;
        const INDEX: u64 = 39;
        const FILE: u64 = 16;
        const SUBPROGRAM: u64 = 21;
        const LEXICAL_BLOCKS: [u64; 2] = [22, 23];
        let located = |at: usize| record.0.get(at).map_or(Node::Other, |&next| Node::Located(next));
        match code {
            FILE => self.nodes.push(located(1)),
            SUBPROGRAM => self.nodes.push(located(4)),
            _ if LEXICAL_BLOCKS.contains(&code) => self.nodes.push(located(2)),
            VALUE => self.nodes.push(Node::Value(record.take(2)?.0[1])),
            LIST | DISTINCT_LIST => self.nodes.push(Node::List(record.0.to_vec())),
            NAME => self.name = record.text(),
            KIND => self.kinds.extend([kind(record)?]),
            NAMED_LIST => self.named.extend([(std::mem::take(&mut self.name), record.0.to_vec())]),
            STRINGS => {
                let malformed = || damaged("its metadata strings are malformed");
                let (count, start) = (record.next()?, record.next()? as usize);
                let (lengths, mut texts) = blob.split_at_checked(start).ok_or_else(malformed)?;
                let mut lengths = Bits::new(lengths);
                for _ in 0..count {
                    self.nodes.push(Node::Text(
                        texts.split_off(..lengths.variable(6)? as usize).ok_or_else(malformed)?,
                    ));
                }
            }
            GLOBAL_ATTACHMENT => {
                let global = record.next()?;
                let places =
                    |pair: &&[u64]| self.kinds.get(&pair[0]) == Some(&Attachment::AbsoluteSymbol);
                self.placed
                    .extend(record.0.chunks_exact(2).filter(places).map(|pair| (global, pair[1])));
            }
            INDEX_OFFSET | INDEX => {}
            _ => self.nodes.push(Node::Other),
        }
        if self.nodes.len() > crate::limits::INSTRUCTIONS {
            Err(damaged("it has too much metadata"))
        } else {
            Ok(())
        }
    }
}

impl Nodes<'_> {
    /// The name of the file that a scope lies in. `scope` is its number plus one.
    pub fn file_of(&self, scope: u64) -> Option<&[u8]> {
        let node = |number: u64| self.nodes.get(usize::try_from(number).ok()?.checked_sub(1)?);
        let next =
            |number| if let Node::Located(next) = node(number)? { Some(*next) } else { None };
        if let Node::Text(name) = node(next(next(scope)?)?)? { Some(name) } else { None }
    }

    /// The strings of one tag, or of a list of tags. Nothing if the node is anything else.
    pub fn tags_of(&self, node: u32) -> Option<Vec<Metadata>> {
        let member = |number: u64| self.nodes.get(usize::try_from(number).ok()?.checked_sub(1)?);
        let tag = |node: &Node| {
            let Node::List(members) = node else { return None };
            let [prefix, suffix] = members[..] else { return None };
            let (Node::Text(prefix), Node::Text(suffix)) = (member(prefix)?, member(suffix)?)
            else {
                return None;
            };
            Some([prefix, suffix].map(|text| Metadata::string(text)))
        };
        let node = self.nodes.get(node as usize)?;
        match (tag(node), node) {
            (Some(only), _) => Some(only.into()),
            (None, Node::List(members)) if members.len() <= MAX_TAGS => {
                let tags = members.iter().map(|&number| tag(member(number)?));
                Some(tags.collect::<Option<Vec<_>>>()?.concat())
            }
            _ => None,
        }
    }
}

impl Reader<'_, '_> {
    /// Up to `limit` operands of a node, or nothing if it has more.
    pub(super) fn operands_of_node(&mut self, node: u64, limit: usize) -> Result<Vec<Metadata>> {
        let members = match entry(&self.metadata.nodes, node)? {
            Node::List(members) if members.len() <= limit => members.clone(),
            _ => Vec::new(),
        };
        let mut operands = Vec::new();
        for member in members.into_iter().filter_map(|member| member.checked_sub(1)) {
            match *entry(&self.metadata.nodes, member)? {
                Node::Text(text) if limit > 2 => {
                    operands.push(Metadata::string(text));
                    self.builder.charge_operands(&operands[operands.len() - 1..])?;
                }
                Node::Value(number) => {
                    let value = self
                        .value_at(number, 0)
                        .and_then(|value| self.builder.expect_constant(value))?
                        .into();
                    operands.extend(self.builder.module.bits_of(value).map(Metadata::Int));
                }
                _ => {}
            }
        }
        Ok(operands)
    }

    pub(super) fn place_globals(&mut self) -> Result<()> {
        for (number, node) in std::mem::take(&mut self.metadata.placed) {
            let range = self.operands_of_node(node, 2)?;
            if let Slot::Ready(address) = self.values.get(number)?
                && let Some(id) = address.value.as_const()
                && let Constant::Address(global, _) = self.builder.module.constants[id]
            {
                self.builder.module.globals[global.index()].confine_to(&range);
            }
        }
        Ok(())
    }

    pub(super) fn named_lists(&mut self) -> Result<()> {
        for node in self.metadata.named.remove("llvm.module.flags").unwrap_or_default() {
            // The flags that hold other values are of no use here.
            if let Ok(operands) = self.operands_of_node(node, 3) {
                self.builder.module_flag(&operands);
            }
        }
        for node in self.metadata.named.remove(PRINTF_FORMATS).unwrap_or_default() {
            let operands = self.operands_of_node(node, 3)?;
            self.builder.add_printf_formats(operands)?;
        }
        if let Some(&node) =
            PAL_METADATA.iter().find_map(|&name| self.metadata.named.get(name)?.first())
        {
            self.builder.module.pal_metadata = self.operands_of_node(node, usize::MAX)?;
        }
        Ok(())
    }
}
