//! Sampling: the level of detail, the chain, and the filters.

use std::sync::Arc;

use refrast::{
    draw::{Color, ColorSpace, Filter, Image, Mipmaps, Size, Texture, Wrap},
    glam::{Vec2, Vec4},
};

use super::{Chain, Fault, Gpu, habits::Scale};

impl Gpu<'_> {
    /// `uvs` are for the pixel and for its neighbours across and down in a 2x2 block.
    pub(super) fn sample(&self, texture: &Texture, uvs: [Vec2; 3]) -> Vec4 {
        let [at, beside, below] = uvs.map(|uv| uv * sides(&texture.image));
        let (across, down) = ((beside - at).abs(), (below - at).abs());
        let scale = match self.habits.scale {
            Scale::LongerVector => across.length().max(down.length()),
            Scale::LargestComponent => across.max(down).max_element(),
            Scale::Sum => across.element_sum().max(down.element_sum()),
        };
        if scale <= 1.0 || scale.is_nan() {
            return self.filtered(texture, 0, texture.mag_filter, uvs[0]);
        }
        let shift = match self.fault {
            Some(Fault::LevelTooCoarse) => 1.0,
            Some(Fault::LevelTooFine) => -1.0,
            Some(Fault::NoMipmaps) => -99.0,
            _ => 0.0,
        };
        let detail = (libm::log2f(scale) + shift).clamp(0.0, (texture.level_count() - 1) as f32);
        let level = |level: f32| self.filtered(texture, level as usize, texture.min_filter, uvs[0]);
        match texture.mipmaps {
            Mipmaps::Linear if !self.has(Fault::LevelsNotMixed) => {
                let (finer, coarser) = (level(detail.floor()), level(detail.ceil()));
                finer + (coarser - finer) * detail.fract()
            }
            _ => level(detail.round()),
        }
    }

    fn filtered(&self, texture: &Texture, level: usize, filter: Filter, uv: Vec2) -> Vec4 {
        let space = match self.has(Fault::TextureNotDecoded) {
            true => ColorSpace::Gamma,
            false => texture.space(self.list.color_space()),
        };
        let generated = (self.habits.chain == Chain::Generated && level > 0)
            .then(|| self.generated(&texture.image, space, level));
        let image = generated.as_deref().unwrap_or(texture.level(self.list.color_space(), level));
        let mut at = uv * sides(image);
        if self.has(Fault::HalfTexelOffset) {
            at += 0.5;
        }
        if self.habits.filters_in_fixed_point {
            let steps = f32::from(1_u16 << self.habits.subtexel_bits);
            at = (at * steps).floor() / steps;
        }
        let is_rounded = self.habits.filters_in_fixed_point && space == ColorSpace::Gamma;
        let wraps = [texture.wrap_u, texture.wrap_v];
        match filter {
            Filter::Nearest => fetch(image, space, wraps, at.floor()),
            _ => bilinear(image, space, wraps, at, is_rounded),
        }
    }

    /// A level as a driver makes it, by drawing the one before at half its size.
    fn generated(&self, image: &Arc<Image>, space: ColorSpace, level: usize) -> Arc<Image> {
        let key = (Arc::as_ptr(image), space == ColorSpace::Linear, level);
        if let Some(known) = self.levels.borrow().get(&key) {
            return known.clone();
        }
        let larger =
            if level == 1 { image.clone() } else { self.generated(image, space, level - 1) };
        let [width, height] = sides(&larger).to_array().map(|side| (side as u32 / 2).max(1));
        let made = Arc::new(Image::from_fn(Size::new(width, height).unwrap(), |x, y| {
            let uv = (Vec2::new(x as f32, y as f32) + 0.5) / Vec2::new(width as f32, height as f32);
            let mean = bilinear(&larger, space, [Wrap::Clamp; 2], uv * sides(&larger), false);
            space.codes(Color::from(mean.to_array()))
        }));
        self.levels.borrow_mut().insert(key, made.clone());
        made
    }
}

fn sides(image: &Image) -> Vec2 {
    Vec2::new(image.size().width() as f32, image.size().height() as f32)
}

fn bilinear(
    image: &Image,
    space: ColorSpace,
    wraps: [Wrap; 2],
    at: Vec2,
    is_rounded: bool,
) -> Vec4 {
    let (first, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
    let lerp = |a: Vec4, b: Vec4, share: f32| {
        let mixed = a + (b - a) * share;
        if is_rounded { (mixed * 255.0).round() / 255.0 } else { mixed }
    };
    let texel = |at: Vec2| fetch(image, space, wraps, at);
    let row = |left: Vec2| lerp(texel(left), texel(left + Vec2::X), share.x);
    lerp(row(first), row(first + Vec2::Y), share.y)
}

fn fetch(image: &Image, space: ColorSpace, [across, down]: [Wrap; 2], at: Vec2) -> Vec4 {
    let (x, y) =
        (wrapped(at.x, image.size().width(), across), wrapped(at.y, image.size().height(), down));
    super::target::decoded(image.get(x, y).unwrap(), space)
}

fn wrapped(index: f32, side: u32, wrap: Wrap) -> u32 {
    let (index, side) = (i64::from(index as i32), i64::from(side));
    let inside = match wrap {
        Wrap::Clamp => index.clamp(0, side - 1),
        Wrap::Mirror if index.div_euclid(side) % 2 != 0 => side - 1 - index.rem_euclid(side),
        _ => index.rem_euclid(side),
    };
    inside as u32
}
