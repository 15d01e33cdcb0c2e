//! The flags that adjust a GPU's features and wave size.

use texelc::{Diagnostic, Target};
use texelc_isa::Feature;
use texelc_isa::suggest::closest;

use crate::failure::{Failure, Style};

#[derive(clap::Args)]
pub struct Features {
    /// Lanes in a wave [default: 64 up to GFX9, 32 after]
    #[arg(long, value_name = "32|64")]
    wave_size: Option<u32>,
    /// Features to turn on or off, such as +real-true16,-nsa-encoding
    #[arg(
        long,
        value_name = "LIST",
        allow_hyphen_values = true,
        default_value = "",
        hide_default_value = true
    )]
    features: String,
}

impl Features {
    pub fn apply(&self, target: Target) -> Result<Target, Failure> {
        let target = with_features(target, &self.features, Style::Annotated)?;
        self.wave_size
            .map_or(Ok(target), |size| target.with_wave_size(size))
            .map_err(|error| Failure::new(error.to_string(), ""))
    }
}

/// Applies a feature list, with a warning for each name that is unknown.
pub fn with_features(target: Target, list: &str, style: Style) -> Result<Target, Failure> {
    for name in Target::unknown_features(list) {
        let known = Feature::ALL
            .iter()
            .map(|feature| feature.name())
            .chain(["wavefrontsize32", "wavefrontsize64"]);
        let help =
            closest(name, known).map(|near| format!("did you mean {near}?")).unwrap_or_default();
        Failure::from(
            Diagnostic::warning(format!("the unknown feature {name:?} is ignored")).with_help(help),
        )
        .print(style);
    }
    target.with_features(list).map_err(|error| Failure::new(error.to_string(), ""))
}
