//! Copies of textures and vertex colours that are already multiplied by their alpha.
//!
//! No pair of blend factors gives the multiply mode's d s a, so its source has to bring s a. Each
//! copy is made once, not once a frame.

use super::memo::Memo;
use crate::Arc;
use crate::draw::{Color, ColorSpace, Geometry, Image, Texture};
use crate::scene::Span;

#[derive(Debug, Default)]
pub(super) struct PremultipliedTextures(Memo<Texture, bool, Arc<Texture>>);

impl PremultipliedTextures {
    pub fn sweep(&mut self) {
        self.0.sweep();
    }

    pub fn of(&mut self, texture: &Arc<Texture>, space: ColorSpace) -> Arc<Texture> {
        let copy = || {
            let image = Image::from_fn(texture.image.size(), |x, y| {
                match texture.image.get(x, y).unwrap_or_default() {
                    opaque @ [.., u8::MAX] => opaque,
                    texel => space.codes(space.color(texel).premultiplied()),
                }
            });
            Arc::new(Texture { image: Arc::new(image), ..Texture::clone(texture) })
        };
        self.0.get(texture, space == ColorSpace::Linear, copy).clone()
    }
}

#[derive(Debug, Default)]
pub(super) struct PremultipliedSpans(Memo<Geometry, (), Arc<Geometry>>);

impl PremultipliedSpans {
    pub fn sweep(&mut self) {
        self.0.sweep();
    }

    #[cold]
    pub fn of(&mut self, span: &Span) -> Span {
        let copy = || {
            let mut geometry = Geometry::clone(&span.geometry);
            for color in &mut geometry.vertices.colors {
                let scaled = Color::from(*color).premultiplied().to_array();
                *color = scaled.map(|channel| channel.clamp(f32::MIN, f32::MAX));
            }
            Arc::new(geometry)
        };
        Span { geometry: self.0.get(&span.geometry, (), copy).clone(), ..span.clone() }
    }
}
