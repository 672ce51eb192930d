//! The levels that a texture may have: refrast's own, or those that a driver makes.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError},
};

use rayon::prelude::*;

use super::{
    allowance::GENERATED_LEVEL,
    interval::{Interval, Rgba},
    level::Level,
    srgb::{CURVE, Curve},
};
use crate::{
    check::oracle::guess::{Chain, Reduction, textures},
    draw::{ColorSpace, DrawList, Image, Size, Texture},
};

/// By an image's address, and whether it is decoded.
type Shelf = BTreeMap<(usize, bool), Arc<Known>>;

/// What has been worked out about images, which lists that share them need not repeat.
#[derive(Default)]
pub(crate) struct Memory(Mutex<Shelf>);

/// What is worked out once for each image of a frame, when it is first needed.
pub(super) struct Textures<'a> {
    list: &'a DrawList,
    known: Shelf,
    prepared: Mutex<Vec<Chain>>,
}

struct Known {
    /// Holding it keeps its address from being used again.
    image: Arc<Image>,
    /// A box around every sample.
    extremes: OnceLock<Rgba>,
    /// For each reduction, the least and the greatest that each level after the first may be.
    generated: [OnceLock<Vec<[Image; 2]>>; Reduction::ALL.len()],
}

impl<'a> Textures<'a> {
    pub fn new(list: &'a DrawList, memory: &Memory) -> Self {
        let mut all = Self { list, known: BTreeMap::new(), prepared: Mutex::default() };
        let mut remembered = memory.0.lock().unwrap_or_else(PoisonError::into_inner);
        for texture in textures(list) {
            let known = remembered.entry(all.key(texture)).or_insert_with(|| {
                let (extremes, generated) = Default::default();
                Arc::new(Known { image: texture.image.clone(), extremes, generated })
            });
            all.known.insert(all.key(texture), known.clone());
        }
        all
    }

    fn key(&self, texture: &Texture) -> (usize, bool) {
        (Arc::as_ptr(&texture.image).addr(), self.curve(texture).is_some())
    }

    /// The curve that a texture's red, green and blue are decoded by, if any.
    pub fn curve(&self, texture: &Texture) -> Option<&'static Curve> {
        (texture.space(self.list.color_space()) == ColorSpace::Linear).then(|| &*CURVE)
    }

    /// `level` is one that the texture has.
    pub fn level<'b>(&'b self, texture: &'b Texture, chain: Chain, level: usize) -> Level<'b> {
        let curve = self.curve(texture);
        let [least, greatest] = match (chain, level.checked_sub(1)) {
            (Chain::Generated(reduction), Some(smaller)) => {
                let known = &self.known[&self.key(texture)];
                let made = &known.generated[reduction as usize];
                // Other threads wait for this, so it must not wait for them.
                made.get_or_init(|| generate(&known.image, reduction, curve))[smaller].each_ref()
            }
            _ => [texture.level(self.list.color_space(), level); 2],
        };
        let doubt = if chain == Chain::Close && level > 0 { GENERATED_LEVEL } else { 0.0 };
        Level { least, greatest, doubt, texture, curve }
    }

    /// Makes every level that `chain` will need, on all threads.
    pub fn prepare(&self, chain: Chain) {
        if chain == Chain::Omitted || self.prepared.lock().is_ok_and(|all| all.contains(&chain)) {
            return;
        }
        let mut seen = BTreeMap::new();
        let mipmapped = textures(self.list).filter(|texture| texture.level_count() > 1);
        seen.extend(mipmapped.map(|texture| (self.key(texture), texture)));
        seen.par_iter().for_each(|(_, texture)| _ = self.level(texture, chain, 1));
        self.prepared.lock().unwrap_or_else(PoisonError::into_inner).push(chain);
    }

    /// A box around every sample, wherever and at whatever level it is taken.
    pub fn anything(&self, texture: &Texture) -> Rgba {
        *self.known[&self.key(texture)].extremes.get_or_init(|| {
            let (mut min, mut max) = ([u8::MAX; 4], [0; 4]);
            for texel in texture.image.pixels() {
                for c in 0..4 {
                    (min[c], max[c]) = (min[c].min(texel[c]), max[c].max(texel[c]));
                }
            }
            let level = self.level(texture, Chain::Exported, 0);
            let (min, max) = (level.value(min), level.value(max));
            level.decoded(std::array::from_fn(|c| Interval { lo: min[c], hi: max[c] }))
        })
    }
}

/// Each level is made from the stored codes of the one before, so doubt grows from level to level.
fn generate(image: &Image, reduction: Reduction, curve: Option<&Curve>) -> Vec<[Image; 2]> {
    let curve = curve.filter(|_| reduction != Reduction::BilinearOfCodes);
    let mut levels: Vec<[Image; 2]> = Vec::new();
    while let Some(level) = {
        let [least, greatest] = levels.last().map_or([image; 2], <[Image; 2]>::each_ref);
        halved(least, reduction, curve, -1.0).zip(halved(greatest, reduction, curve, 1.0))
    } {
        levels.push(level.into());
    }
    levels
}

/// The next level, rounded as far down or up as `way` says. `None` after the last.
fn halved(image: &Image, reduction: Reduction, curve: Option<&Curve>, way: f64) -> Option<Image> {
    let (width, height) = (image.size().width(), image.size().height());
    let size = Size::new((width / 2).max(1), (height / 2).max(1)).ok()?;
    (size != image.size()).then_some(())?;
    if width % 2 == 0 && height % 2 == 0 {
        return Some(boxed(image, size, curve, way));
    }
    let [columns, rows] = [(width, size.width()), (height, size.height())]
        .map(|(from, to)| (0..to).map(|at| taps(reduction, from, to, at)).collect::<Vec<_>>());
    let values: [f64; 256] = std::array::from_fn(|code| match curve {
        Some(curve) => curve.decode(code as u8),
        None => code as f64 / 255.0,
    });
    Some(Image::from_fn(size, |x, y| {
        let (mut sum, mut min, mut max) = ([0.0; 4], [u8::MAX; 4], [0; 4]);
        for &(row, down) in &rows[y as usize] {
            for &(column, across) in &columns[x as usize] {
                let texel = image.pixels()[(row * width + column) as usize];
                for c in 0..4 {
                    let value = if c < 3 {
                        values[usize::from(texel[c])]
                    } else {
                        f64::from(texel[c]) / 255.0
                    };
                    sum[c] += value * across * down;
                    (min[c], max[c]) = (min[c].min(texel[c]), max[c].max(texel[c]));
                }
            }
        }
        std::array::from_fn(|c| {
            let code = 255.0 * curve.filter(|_| c < 3).map_or(sum[c], |curve| curve.encode(sum[c]));
            furthest(code, way).clamp(min[c], max[c])
        })
    }))
}

/// The same for even sides, where every reduction is the mean of four texels.
fn boxed(image: &Image, size: Size, curve: Option<&Curve>, way: f64) -> Image {
    /// Light is summed in so many steps, each a tenth of the darkest code.
    const STEPS: f64 = 32_768.0;
    static CODES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let code = |sum: u32| 255.0 * CURVE.encode(f64::from(sum) / (4.0 * STEPS));
        [-1.0, 1.0].map(|way| (0..=4 * STEPS as u32).map(|sum| furthest(code(sum), way)).collect())
    });
    let light: [u32; 256] =
        std::array::from_fn(|code| (CURVE.decode(code as u8) * STEPS + 0.5) as u32);
    let plain: Vec<_> = (0..=4 * 255).map(|sum| furthest(f64::from(sum) / 4.0, way)).collect();
    let encoded = curve.map(|_| &CODES[usize::from(way > 0.0)]);
    let (texels, width) = (image.pixels(), image.size().width() as usize);
    Image::from_fn(size, |x, y| {
        let first = 2 * (y as usize * width + x as usize);
        let four = [0, 1, width, width + 1].map(|offset| texels[first + offset]);
        let mut mean = [0; 4];
        for (channel, mean) in mean.iter_mut().enumerate() {
            let [a, b, c, d] = four.map(|texel| usize::from(texel[channel]));
            let code = match encoded {
                Some(codes) if channel < 3 => {
                    codes[(light[a] + light[b] + light[c] + light[d]) as usize]
                }
                _ => plain[a + b + c + d],
            };
            *mean = code.max(a.min(b).min(c).min(d) as u8).min(a.max(b).max(c).max(d) as u8);
        }
        mean
    })
}

/// The furthest whole code below or above `code` that a driver may store for it.
fn furthest(code: f64, way: f64) -> u8 {
    // A cast rounds down.
    match way > 0.0 {
        true => (code + GENERATED_LEVEL) as u8,
        false => u8::MAX - (255.0 - code + GENERATED_LEVEL) as u8,
    }
}

/// The texels along one side that texel `at` of the next level is made from, with their weights.
fn taps(reduction: Reduction, from: u32, to: u32, at: u32) -> Vec<(u32, f64)> {
    let scale = f64::from(from) / f64::from(to);
    let half = if reduction == Reduction::Area { 0.5 * scale } else { 0.5 };
    // A bilinear sample is the mean over a stretch one texel long.
    let stretch = Interval::around((f64::from(at) + 0.5) * scale, half);
    let overlap = |texel: u32| (stretch - Interval::point(texel.into())).unit().width();
    (stretch.lo as u32..from.min(stretch.hi as u32 + 1))
        .map(|texel| (texel, overlap(texel) / stretch.width()))
        .filter(|&(_, weight)| weight > 0.0)
        .collect()
}
