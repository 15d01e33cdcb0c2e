//! Internal to texelc, with no stable interface: the scenes of `texelc run`.
//!
//! [`Scene::read`] lays a scene's textures and buffers out in memory and builds their descriptors,
//! [`Shader::load`] gets its machine code, and [`render`] runs that over the picture. The texture
//! unit sees nothing of the scene but memory and the descriptors' bits.

#![warn(clippy::print_stdout, clippy::print_stderr)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

mod describe;
mod memory;
mod picture;
mod render;
mod results;
mod scene;
mod shader;
mod unit;
mod vulkan;

use texelc_emu::texture;

pub use picture::Picture;
pub use render::{Rendering, render};
pub use results::results;
pub use scene::{ReadFile, Scene};
pub use shader::Shader;
