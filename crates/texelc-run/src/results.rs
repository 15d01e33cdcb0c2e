//! Everything that a run leaves behind, as named runs of bytes.

use crate::render::Rendering;
use crate::scene::Scene;
use crate::shader::Shader;
use texelc::spirv::Semantic;
use texelc_emu::texture::Storage;

pub const DEPTH: u8 = 8;
pub const POSITION: u8 = 12;
pub const FIRST_PARAMETER: u8 = 32;

/// A name of the user's that is safe in a file's name.
fn escaped(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' => char::from(byte).to_string(),
        _ => format!("%{byte:02x}"),
    };
    name.bytes().map(escape).collect()
}

fn export_name(shader: &Shader, target: u8) -> Option<String> {
    let reflection = shader.reflection.as_ref();
    Some(match (target, reflection) {
        (..DEPTH, None) => format!("color.{target}"),
        (..DEPTH, Some(reflection)) => {
            let color = reflection.color_targets.get(usize::from(target))?;
            format!("color.{}", color.location + color.index)
        }
        (DEPTH, _) => "depth".into(),
        (POSITION..16, _) => format!("position.{}", target - POSITION),
        _ => match reflection?
            .varyings
            .get(usize::from(target.checked_sub(FIRST_PARAMETER)?))?
            .semantic
        {
            Semantic::Location(location) => format!("location.{location}"),
            _ => return None,
        },
    })
}

/// Each export, buffer and texture, with a name for its file.
pub fn results(scene: &Scene, shader: &Shader, rendering: &Rendering) -> Vec<(String, Vec<u8>)> {
    let mut all = Vec::new();
    for (&target, texels) in &rendering.exports {
        let bytes = || texels.as_flattened().iter().flat_map(|word| word.to_le_bytes()).collect();
        all.extend(export_name(shader, target).map(|name| (name, bytes())));
    }
    for (name, resource) in &scene.resources {
        let (kind, ranges) = match (&resource.view, resource.address) {
            (Some(view), _) => ("texture", view.rows(view.image.last_level + 1).collect()),
            (None, Some(address)) => ("buffer", vec![(address, resource.bytes as usize)]),
            (None, None) => continue,
        };
        let mut bytes = Vec::new();
        for (address, length) in ranges {
            let start = bytes.len();
            bytes.resize(start + length, 0);
            scene.memory.read(address, &mut bytes[start..]);
        }
        all.push((format!("{kind}.{}", escaped(name)), bytes));
    }
    all
}
