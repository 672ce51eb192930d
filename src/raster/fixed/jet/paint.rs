//! Drawing one triangle: choosing its loop, and the depth test and blend that all loops share.

use super::super::blend::{Mixed, Mixer, saturating_sum, stipple_shows};
use super::super::fragment::Pass;
use super::super::number::{Each, ONE};
use super::super::options::{Texturing, TriangleDepth};
use super::super::queue::{Queue, Triangle};
use super::super::replay::Replay;
use super::super::rgb565::{join, load, split, unit_of_code};
use super::super::scan::{Point, Scan};
use super::super::target::{Target, fill};
use super::super::texture::Bitmap;
use super::assemble::Ink;
use super::plane::{Gouraud, Plane, Slopes};
use super::shade::{Along, Attribute, Brightness, Even, Fragment, Phong, Ramped, Textured, Whole};
use crate::draw::{ColorSpace, DepthTest, Shading};

pub(in super::super) fn draw(replay: &Replay<'_>, triangle: &Triangle, target: &mut Target<'_>) {
    let (queue, pen) = (replay.queue, replay.queue.pen(triangle));
    let corners: [[i32; 3]; 3] = queue.words(triangle, 0);
    let (points, depths) = (corners.each(|[x, y, _]| Point { x, y }), corners.each(|[.., z]| z));
    let Some(scan) = &Scan::new(points, triangle.paint().rule(), &target.window) else { return };
    let (pass, ink, [a, b, c]) = (replay.pass(pen), &pen.ink, depths);
    let (setting, farthest) = (&pass.stage.jet, a.max(b).max(c));
    let one_depth = match pass.stage.options.triangle_depth {
        TriangleDepth::PerPixel => None,
        TriangleDepth::Mean => Some((a + b + c) / 3),
        TriangleDepth::Farthest => Some(farthest),
    };
    let mut fogged =
        pass.material.fogged && !(setting.fog_only_fades && farthest <= setting.fog[0]);
    let mut alpha = if pass.state.force_opaque { u8::MAX } else { ink.alpha };
    // Whether the material's alpha and one amount of Jet's fog are all that the blend goes by.
    let plain = !ink.colored && !ink.textured && pass.material.alpha_cutoff == i32::MIN;
    if let Some(depth) = one_depth.filter(|_| fogged && setting.fog_only_fades) {
        let left = setting.alpha_through_fog(depth) as u8;
        (alpha, fogged) = (alpha.min(left), !plain && left < u8::MAX);
    }
    if alpha == 0 && pass.material.mixer != Mixer::Replace && pass.material.mixer.covers() {
        return;
    }
    let uses_depth = (ink.writes_depth && !target.depth.is_empty())
        || pass.state.depth.test != DepthTest::Off
        || (one_depth.is_none() && farthest > setting.lens.far_depth);
    let face = Face { queue, triangle, pass, ink, scan, points, depths, one_depth, uses_depth };
    let ramp = setting.lights.ramp(&pass.material.finish);
    match ink.shading {
        Shading::Unlit if plain && !fogged => face.fill_evenly(Even(ink.pixel, alpha), target),
        Shading::Flat if plain && !fogged => {
            face.fill_evenly(Even(ramp.at(ink.pixel, face.brightnesses()[0]), alpha), target);
        }
        Shading::Gouraud if plain && !fogged => {
            let brightness = Gouraud::new(points, face.brightnesses(), &target.window);
            face.fill(Ramped { pixel: ink.pixel, alpha, ramp, brightness }, target);
        }
        _ => face.fill_in_detail(replay.source.texture(pen.item as usize), fogged, target),
    }
}

struct Face<'a> {
    queue: &'a Queue,
    triangle: &'a Triangle,
    pass: Pass<'a>,
    ink: &'a Ink,
    scan: &'a Scan,
    points: [Point; 3],
    depths: [i32; 3],
    one_depth: Option<i32>,
    uses_depth: bool,
}

impl<'a> Face<'a> {
    #[inline(always)]
    fn brightnesses(&self) -> [i32; 3] {
        self.queue.words(self.triangle, 3).each(|[brightness]| brightness)
    }

    fn depth_plane(&self, target: &Target<'_>) -> Plane {
        let sloped = || Slopes::new(self.points, target.window).plane(self.depths);
        self.one_depth.map_or_else(sloped, Plane::even)
    }

    /// Each corner's share of one over its depth, where values are even in the world.
    fn per_depth(&self) -> Option<[i32; 3]> {
        let (stage, depths) = (self.pass.stage, self.depths.each(|depth| depth.max(1)));
        let nearest = depths[0].min(depths[1]).min(depths[2]);
        // Depths that are not Jet's own reach 65,535 at any scale, which would leave four bits.
        let dividend = if stage.jet.lens.whole { 1 << 20 } else { nearest.min(1 << 17) << 13 };
        (stage.options.texturing == Texturing::Perspective && stage.jet.lens.perspective)
            .then(|| depths.each(|depth| dividend / depth))
    }

    #[inline(never)]
    fn fill_in_detail(&self, bitmap: Option<Bitmap<'a>>, fogged: bool, target: &mut Target<'_>) {
        let Self {
            queue, triangle, pass: pass @ Pass { stage, state, material }, ink, points, ..
        } = *self;
        let (slopes, per_depth) = (&Slopes::new(points, target.window), self.per_depth());
        let (lights, threshold) = (&stage.jet.lights, material.texel_alpha_threshold);
        let texture = bitmap.map(|bitmap| Textured {
            uv: Attribute::new(slopes, queue.words(triangle, ink.uv_offset()), per_depth),
            bitmap,
            least_alpha: ((threshold.clamp(-ONE, ONE) * 255 + 255) >> 16) + 1,
        });
        let brightness = match ink.shading {
            Shading::Unlit => Brightness::Unlit,
            Shading::Flat => Brightness::Flat(self.brightnesses()[0]),
            Shading::Gouraud => {
                Brightness::Gouraud(Gouraud::new(points, self.brightnesses(), &target.window))
            }
            _ => Brightness::Phong(Phong {
                normal: Attribute::new(slopes, queue.words(triangle, 3), per_depth),
                lit: lights.on(&material.finish, lights.to_light_in_view),
            }),
        };
        let (Ink { pixel, alpha, .. }, ramp) = (*ink, lights.ramp(&material.finish));
        let simple = !ink.colored && !fogged && material.alpha_cutoff == i32::MIN;
        let keeps_texels = (pixel, alpha) == (u16::MAX, u8::MAX)
            && (material.mixer == Mixer::Replace || !state.force_opaque);
        match (texture, brightness) {
            (Some(texture), Brightness::Unlit) if simple && keeps_texels => {
                self.fill(texture, target)
            }
            (None, Brightness::Phong(brightness)) if simple => {
                let alpha = if state.force_opaque { u8::MAX } else { alpha };
                self.fill_with_tests(Ramped { pixel, alpha, ramp, brightness }, target);
            }
            (texture, brightness) => {
                let colors =
                    || Attribute::new(slopes, queue.words(triangle, ink.color_offset()), None);
                let fog = stage.fog.as_ref().filter(|_| fogged);
                let fog = fog.map(|fog| (fog, self.depth_plane(target)));
                let colors = ink.colored.then(colors);
                let whole = Whole { pass, pixel, alpha, colors, texture, ramp, brightness, fog };
                self.fill_with_tests(whole, target);
            }
        }
    }

    #[inline(always)]
    fn is_bare(&self, target: &Target<'_>) -> bool {
        !self.uses_depth && target.ids.is_empty()
    }

    #[inline(never)]
    fn fill_evenly(&self, even @ Even(pixel, alpha): Even, target: &mut Target<'_>) {
        let (mixer, window, bare) = (self.pass.material.mixer, target.window, self.is_bare(target));
        let colors = &mut *target.color;
        match mixer {
            _ if bare && alpha == u8::MAX && mixer.covers() => self.scan.for_each_stretch(
                #[inline(always)]
                |stretch| fill(&mut colors[stretch.places(window.stride)], pixel),
            ),
            Mixer::Over { premultiplied: false } if bare => self.scan.for_each_stretch(|stretch| {
                for stored in &mut colors[stretch.places(window.stride)] {
                    *stored = over(pixel, alpha, *stored);
                }
            }),
            Mixer::ScreenDoor { .. } if bare => self.scan.for_each_stretch(|stretch| {
                let mut at = window.pixel(stretch.start, stretch.row);
                for stored in &mut colors[stretch.places(window.stride)] {
                    *stored = if stipple_shows(alpha.into(), at) { pixel } else { *stored };
                    at[0] += 1 << window.x_shift;
                }
            }),
            _ => self.fill_with_tests(even, target),
        }
    }

    #[inline(never)]
    fn fill(&self, mut shade: impl Along<Value = Fragment>, target: &mut Target<'_>) {
        if !self.is_bare(target) || !self.pass.material.mixer.covers() {
            return self.fill_with_tests(shade, target);
        }
        let window = target.window;
        self.scan.for_each_stretch(|stretch| {
            shade.start(&stretch);
            for (column, stored) in
                (stretch.start..).zip(&mut target.color[stretch.places(window.stride)])
            {
                match shade.next() {
                    Some((pixel, u8::MAX)) => *stored = pixel,
                    Some(fragment) => {
                        let mixed =
                            self.blend(fragment, *stored, window.pixel(column, stretch.row));
                        *stored = mixed.map_or(*stored, |mixed| mixed.pixel);
                    }
                    None => {}
                }
            }
        });
    }

    #[inline(never)]
    fn fill_with_tests(&self, mut shade: impl Along<Value = Fragment>, target: &mut Target<'_>) {
        let (window, test, covers) =
            (target.window, self.pass.state.depth.test, self.pass.material.mixer.covers());
        let (far, bias) = (self.pass.stage.jet.lens.far_depth, self.ink.depth_bias);
        let writes = self.ink.writes_depth && !target.depth.is_empty();
        let mut depths = if self.uses_depth { self.depth_plane(target) } else { Plane::even(0) };
        self.scan.for_each_stretch(|stretch| {
            shade.start(&stretch);
            depths.start(&stretch);
            for (column, place) in (stretch.start..).zip(stretch.places(window.stride)) {
                let (fragment, depth) = (shade.next(), depths.next());
                let code = depth.saturating_sub(bias).clamp(0, u16::MAX.into()) as u16;
                // An equal depth passes, except over a stored 0.
                let passes = match test {
                    DepthTest::Off => true,
                    DepthTest::Less => code.max(1) <= target.depth[place],
                    DepthTest::LessThanEarlierCalls => code.max(1) <= target.earlier_depth[place],
                };
                let Some(fragment) = fragment.filter(|_| passes && depth <= far) else { continue };
                target.fragments += 1;
                let mixed = match fragment {
                    (pixel, u8::MAX) if covers => Some(Mixed { pixel, shows: true }),
                    _ => {
                        self.blend(fragment, target.color[place], window.pixel(column, stretch.row))
                    }
                };
                let Some(mixed) = mixed else { continue };
                target.color[place] = mixed.pixel;
                if writes {
                    target.depth[place] = code;
                }
                if mixed.shows {
                    target.mark(place, self.triangle.id);
                }
            }
        });
    }

    /// `None` where the stipple leaves a hole. Blends that Jet lacks are the standard convention's.
    #[inline(never)]
    fn blend(&self, (pixel, alpha): (u16, u8), stored: u16, at: [i32; 2]) -> Option<Mixed> {
        let pixel = match self.pass.material.mixer {
            Mixer::Over { .. } => over(pixel, alpha, stored),
            Mixer::ScreenDoor { .. } => stipple_shows(alpha.into(), at).then_some(pixel)?,
            Mixer::ADD => {
                let added = split(pixel).each(|level| (level * (i32::from(alpha) + 1)) >> 8);
                saturating_sum(join(added), stored)
            }
            mixer => {
                let [r, g, b] = load(ColorSpace::Gamma, pixel);
                return mixer.mix(ColorSpace::Gamma, [r, g, b, unit_of_code(alpha)], stored, at);
            }
        };
        Some(Mixed { pixel, shows: alpha > 0 })
    }
}

/// Red and blue share a product, 16 bits apart.
#[inline(always)]
fn over(source: u16, alpha: u8, stored: u16) -> u16 {
    let spread = |pixel: u16| {
        [u32::from(pixel >> 11) << 16 | u32::from(pixel & 31), u32::from(pixel & 0x7e0)]
    };
    let (source, stored, alpha) = (spread(source), spread(stored), u32::from(alpha));
    let [outer, green] = [0, 1].each(|i| (source[i] * alpha + stored[i] * (256 - alpha)) >> 8);
    (outer >> 16 << 11 | green & 0x7e0 | outer & 31) as u16
}
