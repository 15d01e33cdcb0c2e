//! The flags that apply to SPIR-V input.

use std::str::FromStr;

use texelc::spirv::{ColorFormat, Options, SpecValue, Stage};

#[derive(clap::Args)]
#[command(next_help_heading = "SPIR-V")]
pub struct SpirvFlags {
    /// The entry point [default: the only one]
    #[arg(long, value_name = "NAME")]
    entry: Option<String>,

    /// The entry point's stage, where several have one name
    #[arg(long, value_name = "vertex|fragment|compute")]
    stage: Option<Stage>,

    /// Set a specialisation constant to true, false, a number, or bits after 0x
    #[arg(long, value_name = "ID=VALUE", value_parser = numbered::<SpecValue>)]
    spec: Vec<(u32, SpecValue)>,

    /// Export a colour as none, r32, rg32, rgba32, float16, unorm16, snorm16, uint16 or sint16 [default: rgba32]
    #[arg(long, value_name = "LOCATION=FORMAT", value_parser = numbered::<ColorFormat>)]
    color_format: Vec<(u32, ColorFormat)>,

    /// The vertex attributes that advance with the instance
    #[arg(long, value_name = "LOCATION,...", value_delimiter = ',')]
    instance_attributes: Vec<u32>,

    /// Keep every index into a buffer from wrapping round into its bounds
    #[arg(long)]
    robust_buffer_access: bool,
}

impl SpirvFlags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.entry_point, options.stage) = (self.entry.clone(), self.stage);
        (options.spec_constants, options.color_formats) =
            (self.spec.clone(), self.color_format.clone());
        options.instance_attributes = self.instance_attributes.clone();
        options.robust_buffer_access = self.robust_buffer_access;
        options
    }
}

fn numbered<T: FromStr<Err = String>>(text: &str) -> Result<(u32, T), String> {
    let parts =
        text.split_once('=').and_then(|(number, value)| Some((number.parse().ok()?, value)));
    let (number, value) = parts.ok_or("write a number, `=` and a value")?;
    Ok((number, value.parse()?))
}
