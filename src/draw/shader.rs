//! Fragment shaders that a Rust caller supplies.

use alloc::{collections::BTreeMap, vec::Vec};
use core::fmt;

use super::{Color, Name};
use crate::Arc;

/// Named values for a shader.
pub type Uniforms = BTreeMap<Name, Vec<f32>>;

/// What a [`FragmentShader`] is given.
#[non_exhaustive]
pub struct Fragment<'a> {
    /// The pixel, from the top left.
    pub pixel: [u32; 2],
    /// The interpolated vertex colour, times the item's colour.
    pub color: Color,
    /// The interpolated texture coordinates.
    pub uv: [f32; 2],
    /// The state's uniforms.
    pub uniforms: &'a Uniforms,
    /// Samples the state's texture at any coordinates. White where there is no texture.
    pub sample: &'a dyn Fn([f32; 2]) -> Color,
}

/// A caller's own fragment shader.
///
/// Rasterizers call it in any order and from any thread, so its result must depend on the
/// fragment alone.
pub trait FragmentShader: Send + Sync {
    /// The name that reasons and errors use.
    fn name(&self) -> &str;

    /// The colour to blend into the target, or `None` to discard the fragment.
    fn shade(&self, fragment: &Fragment<'_>) -> Option<Color>;
}

/// A [`FragmentShader`] with the uniforms that it runs with.
#[derive(Clone)]
#[non_exhaustive]
pub struct CustomShader {
    /// The code.
    pub program: Arc<dyn FragmentShader>,
    /// The values, as they stood when the frame was planned.
    pub uniforms: Arc<Uniforms>,
}

impl PartialEq for CustomShader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.program, &other.program) && self.uniforms == other.uniforms
    }
}

impl fmt::Debug for CustomShader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CustomShader({:?}, {:?})", self.program.name(), self.uniforms)
    }
}
