//! The names that people know GPUs by, besides LLVM's.

/// For each GPU: chips, families and machines, and then products. A family is its first large chip.
/// The consoles have chips of their own, and get the nearest GPU.
#[rustfmt::skip]
pub(super) const NAMES: &[(&str, &[&str], &[&str])] = &[
    ("gfx600", &["gcn1", "southernislands"], &["HD 7950", "HD 7970", "HD 7990", "R9 280", "R9 280X"]),
    ("gfx601", &["capeverde"], &["HD 7750", "HD 7770", "HD 7850", "HD 7870", "R9 270", "R9 270X", "R7 370"]),
    ("gfx602", &[], &["R7 240"]),
    ("gfx700", &["liverpool", "ps4", "durango"], &[]),
    ("gfx701", &["gcn2", "seaislands", "grenada"], &["R9 290", "R9 290X", "R9 390", "R9 390X"]),
    ("gfx704", &[], &["HD 7790", "R7 260", "R7 260X", "R7 360"]),
    ("gfx802", &["gcn3", "volcanicislands", "topaz"], &["R9 285", "R9 380", "R9 380X"]),
    ("gfx803", &["gcn4", "polaris", "polaris12", "ellesmere", "baffin", "vegam"],
        &["R9 Fury", "R9 Fury X", "R9 Nano", "RX 460", "RX 470", "RX 480", "RX 550", "RX 560", "RX 570", "RX 580", "RX 590"]),
    ("gfx900", &["gcn5", "vega", "vega10"], &["RX Vega 56", "RX Vega 64", "MI25"]),
    ("gfx902", &["raven", "picasso"], &[]),
    ("gfx904", &["vega12"], &[]),
    ("gfx906", &["vega20"], &["Radeon VII", "MI50", "MI60"]),
    ("gfx908", &["cdna", "cdna1", "arcturus"], &["MI100"]),
    ("gfx909", &["raven2"], &[]),
    ("gfx90a", &["cdna2", "aldebaran"], &["MI210", "MI250", "MI250X"]),
    ("gfx90c", &["renoir", "cezanne"], &[]),
    ("gfx942", &["cdna3"], &["MI300", "MI300A", "MI300X", "MI325X"]),
    ("gfx950", &["cdna4"], &["MI350X", "MI355X"]),
    ("gfx1010", &["rdna", "rdna1", "navi10"], &["RX 5600", "RX 5600 XT", "RX 5700", "RX 5700 XT"]),
    ("gfx1011", &["navi12"], &[]),
    ("gfx1012", &["navi14"], &["RX 5300", "RX 5500", "RX 5500 XT"]),
    ("gfx1013", &["cyanskillfish"], &["BC-250"]),
    ("gfx1030", &["rdna2", "navi21", "siennacichlid"], &["RX 6800", "RX 6800 XT", "RX 6900 XT", "RX 6950 XT", "W6800"]),
    ("gfx1031", &["navi22", "navyflounder"], &["RX 6700", "RX 6700 XT", "RX 6750 XT", "RX 6800M"]),
    ("gfx1032", &["navi23", "dimgreycavefish"], &["RX 6600", "RX 6600 XT", "RX 6650 XT", "W6600"]),
    ("gfx1033", &["vangogh", "steamdeck"], &[]),
    ("gfx1034", &["navi24", "beigegoby"], &["RX 6400", "RX 6500 XT"]),
    ("gfx1035", &["rembrandt", "yellowcarp"], &["Radeon 660M", "Radeon 680M"]),
    ("gfx1036", &["raphael"], &[]),
    ("gfx1100", &["rdna3", "navi31"], &["RX 7900 GRE", "RX 7900 XT", "RX 7900 XTX", "W7800", "W7900"]),
    ("gfx1101", &["navi32"], &["RX 7700 XT", "RX 7800 XT", "W7700"]),
    ("gfx1102", &["navi33"], &["RX 7600", "RX 7600 XT", "W7500", "W7600"]),
    ("gfx1103", &["phoenix", "hawkpoint"], &["Radeon 740M", "Radeon 760M", "Radeon 780M"]),
    ("gfx1150", &["rdna3.5", "strixpoint"], &["Radeon 880M", "Radeon 890M"]),
    ("gfx1151", &["strixhalo"], &["Radeon 8050S", "Radeon 8060S"]),
    ("gfx1152", &["krackan", "krackanpoint"], &["Radeon 840M", "Radeon 860M"]),
    ("gfx1200", &["navi44"], &["RX 9060", "RX 9060 XT"]),
    ("gfx1201", &["rdna4", "navi48"], &["RX 9070", "RX 9070 GRE", "RX 9070 XT", "R9700"]),
];

/// A name in lower case, without its brand, blanks and dashes.
pub(super) fn key(name: &str) -> String {
    let mut key = name.to_lowercase();
    key.retain(|character| character.is_alphanumeric());
    let brands = ["amd", "radeon", "instinct", "pro", "rx"];
    brands.iter().fold(&*key, |rest, brand| rest.strip_prefix(brand).unwrap_or(rest)).to_owned()
}

#[cfg(test)]
mod tests {
    use crate::Gpu;

    #[test]
    fn names_are_found_however_they_are_spelled() {
        let found = |name| Gpu::from_name(name).map(Gpu::name).map_err(|error| error.to_string());
        for name in ["RX 6800", "AMD Radeon RX\u{a0}6800 XT", "rx6900-xt", "Navi 21", "RDNA2"] {
            assert_eq!(found(name), Ok("gfx1030"), "{name}");
        }
        let names = ["vangogh", "Steam Deck", "liverpool", "Instinct MI300X"].map(found);
        assert_eq!(names, ["gfx1033", "gfx1033", "gfx700", "gfx942"].map(Ok));
        assert!(found("RX 6801").unwrap_err().ends_with("did you mean RX 6800?"));
        assert!(found("Radeon").is_err());
    }

    #[test]
    fn no_name_stands_for_two_gpus() {
        for &(gpu, chips, products) in super::NAMES {
            for name in chips.iter().chain(products) {
                assert_eq!(Gpu::from_name(name).map(Gpu::name), Ok(gpu), "{name}");
            }
        }
    }
}
