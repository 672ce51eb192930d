//! What an image file's pixels mean.

use std::sync::Arc;

use crate::draw::{Color, ColorSpace, Image, Texture};
use crate::scene::sprite::SpriteTexture;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ink {
    /// Colour with straight alpha, as PNG defines it.
    Straight,
    /// Colour that a packer has multiplied by alpha.
    Premultiplied,
    /// Straight, but clear wherever it has this colour.
    Keyed([u8; 3]),
    /// White, covering as much as this channel says.
    Channel(usize),
    /// In this channel, the lower half of the values covers with black, and the upper half turns
    /// that to white. It is how BMFont stores a glyph and its outline together.
    Outlined(usize),
}

impl Ink {
    /// `texture`, which holds the file's pixels, premultiplied for a scene that works in `space`.
    pub fn premultiply(self, mut texture: Texture, space: ColorSpace) -> SpriteTexture {
        let mut map = |f: &dyn Fn([u8; 4]) -> [u8; 4]| {
            let image = &texture.image;
            let mapped = Image::from_fn(image.size(), |x, y| image.get(x, y).map_or([0; 4], f));
            texture.image = Arc::new(mapped);
        };
        match self {
            Self::Straight => {}
            Self::Keyed(key) => map(&|pixel| if pixel[..3] == key { [0; 4] } else { pixel }),
            Self::Channel(channel) => map(&|pixel| [u8::MAX, u8::MAX, u8::MAX, pixel[channel]]),
            Self::Outlined(channel) => map(&|pixel| {
                let doubled = |half: u8| (u32::from(half) * 255 / 127).min(255) as u8;
                let white = doubled(pixel[channel].saturating_sub(128));
                [white, white, white, doubled(pixel[channel])]
            }),
            Self::Premultiplied => {
                if space == ColorSpace::Linear {
                    map(&in_linear_light);
                }
                return SpriteTexture::premultiplied(texture);
            }
        }
        SpriteTexture::new(texture, space)
    }
}

/// A packer multiplies the stored codes, where a linear scene needs the product of the light.
/// What exceeds alpha is light that the texel adds.
fn in_linear_light(texel @ [r, g, b, a]: [u8; 4]) -> [u8; 4] {
    if a == u8::MAX || texel == [0; 4] {
        return texel;
    }
    let (space, alpha) = (ColorSpace::Linear, u32::from(a.max(1)));
    let covered = [r, g, b].map(|c| c.min(a));
    let [sr, sg, sb] = covered.map(|c| ((u32::from(c) * 255 + alpha / 2) / alpha) as u8);
    let mut light = space.color([sr, sg, sb, a]).premultiplied().to_array();
    if covered != [r, g, b] {
        let [all, covered] = [texel, [covered[0], covered[1], covered[2], a]]
            .map(|codes| space.color(codes).to_array());
        (0..3).for_each(|channel| light[channel] += all[channel] - covered[channel]);
    }
    space.codes(Color::from(light))
}
