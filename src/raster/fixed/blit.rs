//! Upright sprites of one colour, which are copied row by row with no edges and no weights.

use super::blend::Mixer;
use super::fragment::{Pass, Shaded};
use super::lanes::{LANES, nearest_pixels, select};
use super::number::{Each, ONE};
use super::queue::Queue;
use super::rgb565::{Rgba, from_codes};
use super::scan::{FillRule, PIXEL, Point, Rect, SUBPIXEL_BITS, Scan, Stretch};
use super::stage::Stage;
use super::target::Target;
use super::texture::{Bitmap, Storage};
use crate::draw::{ColorSpace, Filter, Shading, Stencil, TextureMode};

/// Fraction bits of a position among the texels.
const BITS: u32 = 32;
/// Half of a GPU's sub-texel step: a sample this close to a texel's border counts as on it.
const HALF_STEP: i64 = 1 << (BITS - 9);

/// The texels along one side of the rectangle.
#[derive(Clone, Copy, Default)]
struct Ruler {
    /// The position at the rectangle's first sample.
    first: i64,
    step: i64,
}

impl Ruler {
    /// From the edges on the screen, in order, and the coordinates there. `None` where the side
    /// would wrap, or be filtered between texels.
    fn new(edges: [i32; 2], uvs: [i32; 2], bits: i32, count: u32, nearest: bool) -> Option<Self> {
        if uvs.iter().any(|uv| !(0..=1 << bits).contains(uv)) {
            return None;
        }
        let [from, to] = uvs.each(|uv| (i64::from(uv) * i64::from(count)) << (BITS as i32 - bits));
        let length = i64::from(edges[1] - edges[0]);
        let one_to_one = ((to - from).abs() - (length << (BITS - SUBPIXEL_BITS))).abs() < HALF_STEP;
        let step = match one_to_one {
            true => (to - from).signum() << BITS,
            false => ((to - from) << SUBPIXEL_BITS) / length,
        };
        let first = from + ((step * i64::from(-edges[0] & (PIXEL - 1))) >> SUBPIXEL_BITS);
        let centred = one_to_one && (first as u32).abs_diff(1 << (BITS - 1)) < HALF_STEP as u32;
        let first = first + if step < 0 { -HALF_STEP } else { HALF_STEP };
        (nearest || centred).then_some(Self { first, step })
    }

    /// Jet enlarges a whole number of times from the edge, by a step that has only 8 bits.
    fn as_jet(self) -> Self {
        if !(1..3 << (BITS - 2)).contains(&self.step) {
            return self;
        }
        let times = ((1 << BITS) + self.step / 2) / self.step.max(1);
        let edge = self.first - self.step / 2;
        let whole = (times * self.step - (1 << BITS)).abs() < 1 << (BITS - 12);
        match (2..=256).contains(&times) && whole && i64::from(edge as u32) < 2 * HALF_STEP {
            true => Self { first: edge >> BITS << BITS, step: (256 / times) << (BITS - 8) },
            false => self,
        }
    }

    #[inline(always)]
    fn at(self, samples: i32) -> i64 {
        self.first + self.step * i64::from(samples)
    }
}

pub(super) struct Blit {
    rect: Rect,
    rulers: [Ruler; 2],
    color: Rgba,
}

impl Blit {
    /// Whether a state's rectangles can be drawn so.
    pub(super) fn suits(Pass { state, material, .. }: Pass<'_>) -> bool {
        material.shading == Shading::Unlit
            && !material.fogged
            && !material.uses_depth
            && state.stencil == Stencil::default()
    }

    /// From a quadrilateral's corners in turn, if it is such a rectangle.
    pub(super) fn new(
        points: [Point; 4],
        (uvs, bits): ([[i32; 2]; 4], i32),
        color: Rgba,
        bitmap: Option<&Bitmap<'_>>,
        stage: &Stage,
    ) -> Option<Self> {
        let ([a, b, c, d], [p, q, r, s]) = (points, uvs);
        let upright = (a.y, b.x, c.y, d.x) == (b.y, c.x, d.y, a.x) && a.x != c.x && a.y != c.y;
        let unturned = (p[1], q[0], r[1], s[0]) == (q[1], r[0], s[1], p[0]);
        if !upright || !(unturned || bitmap.is_none()) {
            return None;
        }
        let rulers = match bitmap.zip(stage.extras.sprite_textures) {
            Some((bitmap, it)) => (it.rulers)([a, c], ([p, r], bits), bitmap, stage.is_jet())?,
            None => Default::default(),
        };
        Some(Self { rect: Rect::around([a, b, c], FillRule::TopLeft), rulers, color })
    }

    pub(super) fn store(&self, queue: &mut Queue) -> u32 {
        let Rect { left, top, right, bottom } = self.rect;
        let start = queue.store(&[left, top, right, bottom]);
        queue.store(&self.color);
        for Ruler { first, step } in self.rulers {
            queue.store(&[first as i32, (first >> 32) as i32, step as i32, (step >> 32) as i32]);
        }
        start
    }

    pub(super) fn load(queue: &Queue, start: usize) -> Self {
        let [left, top, right, bottom] = queue.chunk(start);
        let wide = |low: i32, high: i32| i64::from(high) << 32 | i64::from(low as u32);
        let rulers = [8, 12].each(|at| {
            let [a, b, c, d] = queue.chunk(start + at);
            Ruler { first: wide(a, b), step: wide(c, d) }
        });
        Self { rect: Rect { left, top, right, bottom }, color: queue.chunk(start + 4), rulers }
    }

    /// Draws the whole rectangle, or with `half` one of its triangles and that one's id.
    pub(super) fn draw(
        &self,
        pass: Pass<'_>,
        bitmap: Option<Bitmap<'_>>,
        half: Option<(&Scan, u32)>,
        target: &mut Target<'_>,
    ) {
        if let Some((bitmap, texturing)) = bitmap.zip(pass.stage.extras.sprite_textures) {
            return (texturing.draw)(self, pass, bitmap, half, target);
        }
        let (shaded, id) = (shade(pass, self.color, None), half.map_or(0, |(_, id)| id));
        let mut draw =
            |stretch, target: &mut Target<'_>| draw_plain(pass, shaded, stretch, id, target);
        self.for_each_stretch(half, 0, target, &mut draw);
    }

    /// Those of one triangle, or else the rectangle's from the row `first` on.
    fn for_each_stretch(
        &self,
        half: Option<(&Scan, u32)>,
        first: i32,
        target: &mut Target<'_>,
        draw: &mut dyn FnMut(Stretch, &mut Target<'_>),
    ) {
        if let Some((scan, _)) = half {
            return scan.for_each_stretch(|stretch| draw(stretch, target));
        }
        let Rect { left: start, top, right: end, bottom } = self.samples(target);
        for row in (top.max(first)..bottom).filter(|_| start < end) {
            draw(Stretch { row, uncut_start: start, start, end }, target);
        }
    }

    fn samples(&self, target: &Target<'_>) -> Rect {
        target.window.samples(self.rect.within(target.window.rect))
    }
}

/// The work on a rectangle that has a texture.
#[derive(Clone, Copy)]
pub(super) struct Texturing {
    rulers: Rulers,
    draw: DrawTextured,
}

type Rulers = fn([Point; 2], ([[i32; 2]; 2], i32), &Bitmap<'_>, bool) -> Option<[Ruler; 2]>;
type DrawTextured = fn(&Blit, Pass<'_>, Bitmap<'_>, Option<(&Scan, u32)>, &mut Target<'_>);

pub(super) const TEXTURING: Texturing = Texturing { rulers, draw: draw_textured };

/// From two opposite corners.
fn rulers(
    [a, c]: [Point; 2],
    ([p, r], bits): ([[i32; 2]; 2], i32),
    bitmap: &Bitmap<'_>,
    jet: bool,
) -> Option<[Ruler; 2]> {
    let nearest = [bitmap.min_filter, bitmap.mag_filter] == [Filter::Nearest; 2];
    let ruler = |axis: usize, [from, to]: [i32; 2], count: u32| {
        let (edges, uvs) = match from < to {
            true => ([from, to], [p[axis], r[axis]]),
            false => ([to, from], [r[axis], p[axis]]),
        };
        Ruler::new(edges, uvs, bits, count, nearest).map(|it| if jet { it.as_jet() } else { it })
    };
    Some([ruler(0, [a.x, c.x], bitmap.size.width())?, ruler(1, [a.y, c.y], bitmap.size.height())?])
}

fn draw_textured(
    blit: &Blit,
    pass: Pass<'_>,
    bitmap: Bitmap<'_>,
    half: Option<(&Scan, u32)>,
    target: &mut Target<'_>,
) {
    let copies = blit.color == [ONE; 4]
        && (bitmap.space, pass.stage.tone.space()) == (ColorSpace::Gamma, ColorSpace::Gamma)
        && pass.state.texture_mode == TextureMode::Modulate
        && matches!(shade(pass, blit.color, Some([ONE; 4])), Shaded::Opaque(_));
    let skips_holes = copies && pass.material.mixer != Mixer::Replace && !pass.state.force_opaque;
    let (rows, samples) = (Rows { blit, pass, bitmap, copies, skips_holes }, blit.samples(target));
    let (first, id) = match half {
        Some((_, id)) => (0, id),
        None if samples.is_empty() => return,
        None => (rows.copy(samples, target), 0),
    };
    blit.for_each_stretch(half, first, target, &mut |stretch, target| {
        rows.draw(stretch, id, target)
    });
}

fn shade(pass: Pass<'_>, color: Rgba, texel: Option<Rgba>) -> Shaded {
    pass.textured(color, texel).map_or(Shaded::Discarded, |color| pass.finish(color))
}

struct Rows<'a> {
    blit: &'a Blit,
    pass: Pass<'a>,
    bitmap: Bitmap<'a>,
    /// Whether an opaque texel lands as it is.
    copies: bool,
    /// Whether transparent black also leaves the pixel alone.
    skips_holes: bool,
}

/// The texel at a position along a side.
#[inline(always)]
fn index(position: i64, count: u32) -> usize {
    ((position >> BITS) as i32).clamp(0, count as i32 - 1) as usize
}

impl Rows<'_> {
    /// Copies a sprite that is drawn at its own width, until a row needs blending, and gives that
    /// row. Drawing it again does no harm.
    fn copy(&self, samples: Rect, target: &mut Target<'_>) -> i32 {
        let (Blit { rect, rulers: [across, down], .. }, window) = (self.blit, target.window);
        let bitmap = &self.bitmap;
        let (width, count) = (bitmap.size.width(), (samples.right - samples.left) as usize);
        let left = across.at(window.pixel(samples.left, 0)[0] - rect.left) >> BITS;
        let inside = left >= 0 && left + count as i64 <= width.into();
        if !self.copies || across.step << window.x_shift != 1 << BITS || !inside {
            return samples.top;
        }
        let area = count * (samples.bottom - samples.top) as usize;
        let storage = target.stamp.storage(bitmap.storage, area);
        let needs_blending = |&row: &i32| {
            let line = index(down.at(window.pixel(0, row)[1] - rect.top), bitmap.size.height());
            let first = line * width as usize + left as usize;
            let pixels = &mut target.color[row as usize * window.stride + samples.left as usize..];
            !copy_opaque(&storage, first, &mut pixels[..count], self.skips_holes)
        };
        (samples.top..samples.bottom).find(needs_blending).unwrap_or(samples.bottom)
    }

    #[inline(never)]
    fn draw(&self, stretch: Stretch, id: u32, target: &mut Target<'_>) {
        let (Blit { rect, rulers: [across, down], color }, window) = (self.blit, target.window);
        let (places, [x, y]) =
            (stretch.places(window.stride), window.pixel(stretch.start, stretch.row));
        target.fragments += places.len() as u64;
        let (bitmap, width) = (&self.bitmap, self.bitmap.size.width());
        let row = index(down.at(y - rect.top), bitmap.size.height()) * width as usize;
        let (mut u, step) = (across.at(x - rect.left), across.step << window.x_shift);
        for (at, place) in (x..).step_by(1 << window.x_shift).zip(places) {
            let texel = row + index(u, width);
            u += step;
            let shaded = match bitmap.storage.codes(texel) {
                [r, g, b, u8::MAX] if self.copies => Shaded::Opaque(from_codes([r, g, b])),
                [0, 0, 0, 0] if self.skips_holes => continue,
                _ => shade(self.pass, *color, Some(bitmap.color(texel))),
            };
            if let Some(mixed) = self.pass.blend(&shaded, target.color[place], [at, y]) {
                target.color[place] = mixed.pixel;
                if mixed.shows {
                    target.mark(place, id);
                }
            }
        }
    }
}

fn draw_plain(pass: Pass<'_>, shaded: Shaded, stretch: Stretch, id: u32, target: &mut Target<'_>) {
    let window = target.window;
    let (places, [x, y]) =
        (stretch.places(window.stride), window.pixel(stretch.start, stretch.row));
    target.fragments += places.len() as u64;
    let stippled = matches!(pass.material.mixer, Mixer::ScreenDoor { .. });
    // What lies behind is mostly like its neighbour, and then so is the blend.
    let (mut behind, mut mixed) = (None, None);
    for (at, place) in (x..).step_by(1 << window.x_shift).zip(places) {
        let stored = target.color[place];
        if stippled || behind != Some(stored) {
            (behind, mixed) = (Some(stored), pass.blend(&shaded, stored, [at, y]));
        }
        if let Some(mixed) = mixed {
            target.color[place] = mixed.pixel;
            if mixed.shows {
                target.mark(place, id);
            }
        }
    }
}

/// Copies the opaque ones among consecutive texels, in loops that a compiler can widen, and says
/// whether the rest are holes that may be skipped.
#[inline(always)]
fn copy_opaque(storage: &Storage<'_>, first: usize, pixels: &mut [u16], skips_holes: bool) -> bool {
    let places = first..first + pixels.len();
    let mut copied = true;
    let mut copy = |pixel: &mut u16, texel: [u8; 4]| match texel {
        [r, g, b, u8::MAX] => *pixel = from_codes([r, g, b]),
        _ => copied &= skips_holes && texel == [0; 4],
    };
    match *storage {
        Storage::Rgba8(texels) if LANES == 1 => {
            pixels.iter_mut().zip(&texels[places]).for_each(|(pixel, &texel)| copy(pixel, texel));
        }
        Storage::Rgba8(texels) => {
            let (groups, rest) = texels[places].as_chunks();
            let (stored, stored_rest) = pixels.as_chunks_mut();
            let clear = copy_groups(groups, stored, skips_holes);
            stored_rest.iter_mut().zip(rest).for_each(|(pixel, &texel)| copy(pixel, texel));
            copied &= clear;
        }
        Storage::Indexed { indices, palette } => {
            for (pixel, &index) in pixels.iter_mut().zip(&indices[places]) {
                copy(pixel, palette[usize::from(index)]);
            }
        }
        Storage::Rgb565 { pixels: texels, key: None } => {
            for (pixel, &texel) in pixels.iter_mut().zip(&texels[places]) {
                *pixel = u16::from_le_bytes(texel);
            }
        }
        Storage::Rgb565 { pixels: texels, key: Some(key) } => {
            for (pixel, &texel) in pixels.iter_mut().zip(&texels[places]) {
                let texel = u16::from_le_bytes(texel);
                *pixel = if texel == key { *pixel } else { texel };
            }
            return skips_holes;
        }
    }
    copied
}

#[inline(always)]
fn copy_groups(
    groups: &[[[u8; 4]; LANES]],
    stored: &mut [[u16; LANES]],
    skips_holes: bool,
) -> bool {
    const ALPHAS: u64 = 0xff00_0000_ff00_0000;
    let mut copied = true;
    for (stored, texels) in stored.iter_mut().zip(groups) {
        let pairs =
            texels.as_flattened().as_chunks().0.iter().map(|&pair| u64::from_le_bytes(pair));
        if !pairs.fold(u64::MAX, |all, pair| all & pair) & ALPHAS == 0 {
            *stored = nearest_pixels(texels).0;
        } else {
            copied &= copy_around_holes(texels, stored) && skips_holes;
        }
    }
    copied
}

/// Says whether all that is not opaque is a hole.
#[inline(never)]
fn copy_around_holes(texels: &[[u8; 4]; LANES], stored: &mut [u16; LANES]) -> bool {
    let (pixels, alphas) = nearest_pixels(texels);
    *stored = select(alphas.each(|alpha| -i16::from(alpha == 255)), pixels, *stored);
    texels.iter().fold(true, |all, texel| all & ((texel[3] == u8::MAX) | (*texel == [0; 4])))
}
