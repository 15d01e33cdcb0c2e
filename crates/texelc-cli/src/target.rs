//! The flags that adjust a GPU's features and wave size.

use texelc::Target;

use crate::failure::{Failure, Style};

#[derive(clap::Args)]
pub struct Features {
    /// Lanes in a wave [default: 64 up to GFX9, 32 after]
    #[arg(long, value_name = "32|64", value_parser = wave_size)]
    wave_size: Option<u32>,
    /// Features to turn on or off, such as +real-true16,-nsa-encoding
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    features: Vec<String>,
}

fn wave_size(text: &str) -> Result<u32, &'static str> {
    text.parse().ok().filter(|size| [32, 64].contains(size)).ok_or("a wave has 32 or 64 lanes")
}

impl Features {
    /// Both flags as one feature list.
    pub fn list(&self) -> String {
        let wave =
            self.wave_size.map(|size| format!(",-wavefrontsize{},+wavefrontsize{size}", 96 - size));
        (self.features.join(",") + &wave.unwrap_or_default()).trim_start_matches(',').into()
    }

    pub fn apply(&self, target: Target) -> Result<Target, Failure> {
        with_features(target, &self.list(), Style::Annotated)
    }
}

/// Applies a feature list, with a warning for each name that is unknown.
pub fn with_features(target: Target, list: &str, style: Style) -> Result<Target, Failure> {
    for warning in texelc::feature_warnings(list) {
        Failure::from(warning).print(style);
    }
    target.with_features(list).map_err(|error| Failure::new(error.to_string(), ""))
}
