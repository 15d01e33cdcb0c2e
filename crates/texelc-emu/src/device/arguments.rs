//! Builds the kernarg segment.

use super::{Result, error};
use crate::float::{Float, Half};
use crate::hsa::{Dispatch, Kernel, Parameter};

/// How far after the dispatch packet the segment lies.
pub const KERNARG_OFFSET: u64 = 1024;
const MAX_KERNARG_BYTES: u64 = 1 << 24;
/// Scalar loads may fetch this much more than they need.
const PADDING: usize = 64;
/// The hidden arguments whose values only the emulator knows.
const OWN_ARGUMENTS: [&str; 3] = ["hidden_private_base", "hidden_shared_base", "hidden_queue_ptr"];

/// What a kernel is given.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Arguments {
    /// One for each parameter. The object's metadata says where they and the hidden ones go.
    List(Vec<Argument>),
    /// The whole kernarg segment. Hidden arguments that it leaves out are 0.
    Raw(Vec<u8>),
}

/// The value of one parameter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Argument {
    /// An address or an integer. For a pointer to LDS, it is the number of bytes to provide.
    Integer(i128),
    /// It is rounded to the parameter's size: a half, a float or a double.
    Float(f64),
    /// As many bytes as the parameter has.
    Bytes(Vec<u8>),
}

impl Argument {
    /// `lds` is the end of the LDS that is in use.
    fn bytes(&self, parameter: &Parameter, lds: &mut u64) -> std::result::Result<Vec<u8>, String> {
        let size = parameter.size as usize;
        let is_float = matches!(&*parameter.type_name, "half" | "float" | "double");
        let bits = match *self {
            Self::Bytes(ref bytes) if bytes.len() == size => return Ok(bytes.clone()),
            Self::Bytes(ref bytes) => return Err(format!("has {} bytes, not {size}", bytes.len())),
            _ if !(1..=16).contains(&size) => return Err(format!("must be given as {size} bytes")),
            Self::Integer(count) if parameter.kind == "dynamic_shared_pointer" => {
                let count = u32::try_from(count).map_err(|_| "is no size of LDS")?;
                let start = lds.next_multiple_of(parameter.pointee_align.into());
                *lds = start + u64::from(count);
                start.into()
            }
            Self::Integer(value) if is_float => {
                return Self::Float(value as f64).bytes(parameter, lds);
            }
            Self::Integer(value) if size < 16 && !(-1..=1).contains(&(value >> (8 * size - 1))) => {
                return Err(format!("is {value}, which does not fit in {size} bytes"));
            }
            Self::Integer(value) => value,
            Self::Float(value) => match size {
                2 if parameter.kind == "by_value" => Half::narrow(value).raw().into(),
                4 if parameter.kind == "by_value" => (value as f32).raw().into(),
                8 if parameter.kind == "by_value" => value.raw().into(),
                _ => return Err("cannot be a float".into()),
            },
        };
        Ok(bits.to_le_bytes()[..size].to_vec())
    }
}

impl Arguments {
    /// The segment. The LDS that pointers ask for is added to the dispatch.
    pub(super) fn lay_out(&self, kernel: &Kernel, dispatch: &mut Dispatch) -> Result<Vec<u8>> {
        let (descriptor, signature) = (&kernel.descriptor, kernel.signature.as_ref());
        let parameters = signature.map_or(&[][..], |it| &it.parameters);
        let explicit: Vec<_> = signature.iter().flat_map(|it| it.explicit()).collect();
        let size =
            parameters.iter().map(Parameter::end).fold(descriptor.kernarg_bytes.into(), u64::max);
        if size > MAX_KERNARG_BYTES {
            return Err(error(format!("its arguments take {size} bytes, which is too many"), ""));
        }
        let mut lds = u64::from(descriptor.lds_bytes) + u64::from(dispatch.dynamic_lds);
        let mut segment = vec![0; size as usize];
        match self {
            Self::Raw(bytes) => {
                let (needed, given) = (explicit.iter().map(|it| it.end()).max(), bytes.len());
                if let Some(needed) = needed.filter(|&needed| needed > given as u64) {
                    return Err(error(
                        format!("its arguments take {needed} bytes, not {given}"),
                        "",
                    ));
                }
                segment.splice(..given.min(segment.len()), bytes.iter().copied());
            }
            Self::List(_) if signature.is_none() && size > 0 => {
                let remedy = "give the raw kernarg segment";
                return Err(error("the object has no metadata about its arguments", remedy));
            }
            Self::List(values) if values.len() != explicit.len() => {
                let (needed, given) = (explicit.len(), values.len());
                return Err(error(format!("it takes {needed} arguments, not {given}"), ""));
            }
            Self::List(values) => {
                for (index, (value, parameter)) in values.iter().zip(explicit).enumerate() {
                    let bytes = value.bytes(parameter, &mut lds);
                    let bytes =
                        bytes.map_err(|flaw| error(format!("argument {index} {flaw}"), ""))?;
                    segment[parameter.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
                }
            }
        }
        let limit = descriptor.target.lds_size();
        if lds > limit.into() {
            return Err(error(format!("it needs {lds} bytes of LDS, but the GPU has {limit}"), ""));
        }
        dispatch.dynamic_lds = lds as u32 - descriptor.lds_bytes;
        for parameter in parameters.iter().filter(|it| it.is_hidden() && it.size <= 8) {
            if matches!(self, Self::List(_)) || OWN_ARGUMENTS.contains(&&*parameter.kind) {
                let field = &mut segment[parameter.offset as usize..parameter.end() as usize];
                field.copy_from_slice(
                    &dispatch.hidden(&parameter.kind).to_le_bytes()[..field.len()],
                );
            }
        }
        segment.resize(segment.len().next_multiple_of(4) + PADDING, 0);
        Ok(segment)
    }
}
