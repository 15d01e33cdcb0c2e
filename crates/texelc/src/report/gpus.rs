//! The list of GPUs.

use serde_json::json;
use texelc_isa::{Feature, Gpu, Target};

const IMAGE_FEATURES: [(Feature, &str); 6] = [
    (Feature::D16, "d16"),
    (Feature::A16, "a16"),
    (Feature::G16, "g16"),
    (Feature::Nsa, "nsa"),
    (Feature::ImageTfe, "tfe"),
    (Feature::Gfx10AEncoding, "rays"),
];

/// The default comes first.
fn wave_sizes(gpu: Gpu) -> Vec<u32> {
    [32, 64].into_iter().filter(|&size| Target::new(gpu).with_wave_size(size).is_ok()).collect()
}

/// What `texelc gpus` prints.
pub fn gpus_table() -> String {
    let line = |[name, generation, waves, images, aliases]: [&str; 5]| {
        format!("{name:17}{generation:12}{waves:7}{images:30}{aliases}").trim_end().to_owned()
            + "\n"
    };
    let row = |gpu: Gpu| {
        let waves: Vec<String> = wave_sizes(gpu).iter().map(u32::to_string).collect();
        let features =
            IMAGE_FEATURES.iter().filter(|feature| gpu.has(feature.0)).map(|feature| feature.1);
        let images = match gpu.has(Feature::Images) {
            true => features.collect::<Vec<_>>().join(" "),
            false => "no image instructions".into(),
        };
        let generation = format!("GFX{}", gpu.generation().number());
        let names: Vec<_> = gpu.aliases().iter().copied().chain(gpu.popular_names()).collect();
        line([gpu.name(), &generation, &waves.join(" "), &images, &names.join(", ")])
    };
    line(["gpu", "generation", "waves", "image options", "other names"])
        + &Gpu::all().map(row).collect::<String>()
}

/// What `texelc gpus --json` prints.
pub fn gpus_json() -> String {
    let entry = |gpu: Gpu| {
        let features = Feature::ALL.iter().filter(|&&feature| gpu.has(feature));
        json!({
            "name": gpu.name(),
            "aliases": gpu.aliases(),
        "popular_names": gpu.popular_names().collect::<Vec<_>>(),
            "generation": gpu.generation().number(),
            "generic": gpu.is_generic(),
            "wave_sizes": wave_sizes(gpu),
            "features": features.map(|feature| feature.name()).collect::<Vec<_>>(),
        })
    };
    format!("{:#}\n", json!({ "version": 1, "gpus": Gpu::all().map(entry).collect::<Vec<_>>() }))
}
