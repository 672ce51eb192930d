//! A texture's smaller copies, made in integers so that they are the same on every processor.

use std::sync::{LazyLock, OnceLock};

use crate::draw::{ColorSpace, Image, Mipmaps, Size, Texture};

/// An image's levels after the first, for each colour space. They are made on first use.
#[derive(Clone, Default)]
pub(super) struct Chains([OnceLock<Vec<Image>>; 2]);

/// They follow from the pixels, so they never tell two images apart.
impl PartialEq for Chains {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Chains {}

impl Texture {
    /// How many levels it samples: the image alone without mipmaps, and otherwise down to 1x1.
    pub fn level_count(&self) -> usize {
        let size = self.image.size();
        match self.mipmaps {
            Mipmaps::None => 1,
            _ => size.width().max(size.height()).ilog2() as usize + 1,
        }
    }

    /// A level in a scene that works in `space`, or the last if there are not so many. Level 0 is
    /// the image. Each further one has half the sides, rounded down, and each of its texels is the
    /// mean of the area that it covers: of the light there, where texels are decoded from sRGB.
    pub fn level(&self, space: ColorSpace, level: usize) -> &Image {
        let space = self.space(space);
        match level.min(self.level_count() - 1).checked_sub(1) {
            None => &self.image,
            Some(smaller) => &self.image.chains.0[space as usize]
                .get_or_init(|| chain(&self.image, space))[smaller],
        }
    }

    /// Every [level](Self::level), largest first.
    pub fn levels(&self, space: ColorSpace) -> impl ExactSizeIterator<Item = &Image> {
        (0..self.level_count()).map(move |level| self.level(space, level))
    }
}

impl ColorSpace {
    /// The working value of each code of a texel's red, green or blue, from 0 to 65,535.
    pub(crate) fn wide_codes(self) -> &'static [u16; 256] {
        static TABLES: LazyLock<[[u16; 256]; 2]> = LazyLock::new(|| {
            let light = |code: usize| ColorSpace::Linear.color([code as u8; 4]).r;
            [
                core::array::from_fn(|code| code as u16 * 257),
                core::array::from_fn(|code| (light(code) * 65_535.0 + 0.5) as u16),
            ]
        });
        &TABLES[self as usize]
    }

    /// The nearest code to each such value.
    fn narrow_codes(self) -> &'static [u8] {
        static TABLES: [OnceLock<Vec<u8>>; 2] = [const { OnceLock::new() }; 2];
        TABLES[self as usize].get_or_init(|| {
            let code = |wide: u16| self.codes([f32::from(wide) / 65_535.0, 0.0, 0.0, 0.0].into());
            (0..=u16::MAX).map(|wide| code(wide)[0]).collect()
        })
    }
}

/// Sixteen bits pass from level to level, so that rounding does not build up.
fn chain(image: &Image, space: ColorSpace) -> Vec<Image> {
    let (wide, color, alpha) =
        (space.wide_codes(), space.narrow_codes(), ColorSpace::Gamma.narrow_codes());
    let widen = |[r, g, b, a]: [u8; 4]| {
        [wide[r as usize], wide[g as usize], wide[b as usize], u16::from(a) * 257]
    };
    let narrow = |&[r, g, b, a]: &[u16; 4]| {
        [color[r as usize], color[g as usize], color[b as usize], alpha[a as usize]]
    };
    let mut levels = Vec::new();
    let (mut size, mut texels) = halve(image.size(), |at| widen(image.pixels()[at]));
    loop {
        levels.push(Image::of(size, texels.iter().map(narrow).collect()));
        if size.pixels() == 1 {
            return levels;
        }
        (size, texels) = halve(size, |at| texels[at]);
    }
}

/// The level below one of this size, whose texels `texel` gives in reading order.
fn halve(size: Size, texel: impl Fn(usize) -> [u16; 4]) -> (Size, Vec<[u16; 4]>) {
    let (columns, rows) = (footprints(size.width()), footprints(size.height()));
    let (width, total) = (size.width() as usize, size.pixels() as u64);
    let mut texels = Vec::with_capacity(columns.len() * rows.len());
    for rows in &rows {
        for columns in &columns {
            let [mut red, mut green, mut blue, mut alpha] = [total / 2; 4];
            for &(y, down) in rows {
                for &(x, across) in columns {
                    let ([r, g, b, a], weight) = (texel(y * width + x), across * down);
                    red += u64::from(r) * weight;
                    green += u64::from(g) * weight;
                    blue += u64::from(b) * weight;
                    alpha += u64::from(a) * weight;
                }
            }
            let mean = |sum: u64| (sum / total) as u16;
            texels.push([mean(red), mean(green), mean(blue), mean(alpha)]);
        }
    }
    (Size::new(columns.len() as u32, rows.len() as u32).unwrap_or(size), texels)
}

/// For each texel of a halved side, the texels that it covers and by how much. Each texel's
/// weights add up to `side`.
fn footprints(side: u32) -> Vec<Vec<(usize, u64)>> {
    let (side, half) = (u64::from(side), u64::from(side / 2).max(1));
    let footprint = |texel: u64| {
        let (start, end) = (texel * side, (texel + 1) * side);
        let overlap = |from: u64| end.min((from + 1) * half) - start.max(from * half);
        (start / half..end.div_ceil(half)).map(|from| (from as usize, overlap(from))).collect()
    };
    (0..half).map(footprint).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::{Filter, Texels, Wrap};

    fn greys(width: u32, codes: &[u8]) -> Texture {
        let size = Size::new(width, codes.len() as u32 / width).unwrap();
        let image = Image::new(size, codes.iter().map(|&code| [code; 4]).collect()).unwrap();
        let plain = Texture::new("greys", image, Filter::Nearest, Wrap::Clamp);
        Texture { mipmaps: Mipmaps::Linear, ..plain }
    }

    #[test]
    fn colours_are_averaged_as_light_and_all_else_as_codes() {
        let colors = greys(2, &[0, 255, 255, 0]);
        assert_eq!(colors.level(ColorSpace::Linear, 1).pixels(), [[188, 188, 188, 128]]);
        assert_eq!(colors.level(ColorSpace::Gamma, 1).pixels(), [[128; 4]]);
        let data = Texture { texels: Texels::Data, ..colors };
        assert_eq!(data.level(ColorSpace::Linear, 1).pixels(), [[128; 4]]);
    }

    #[test]
    fn an_odd_side_shares_its_middle_texel() {
        let texture = greys(5, &[250, 0, 100, 0, 50]);
        let reds = |level: &Image| level.pixels().iter().map(|texel| texel[0]).collect::<Vec<_>>();
        let levels: Vec<_> = texture.levels(ColorSpace::Gamma).skip(1).map(reds).collect();
        assert_eq!(levels, [vec![120, 40], vec![80]]);
    }

    #[test]
    fn sides_halve_to_one_and_a_plain_colour_stays() {
        for code in 0..=u8::MAX {
            let texture = greys(3, &[code; 33]);
            let levels = || texture.levels(ColorSpace::Linear);
            let sizes: Vec<_> = levels().map(|level| level.size().to_string()).collect();
            assert_eq!(sizes, ["3x11", "1x5", "1x2", "1x1"]);
            assert!(levels().flat_map(Image::pixels).all(|&texel| texel == [code; 4]));
        }
    }
}
