//! Drawing one triangle: choosing its loop, and the depth test and blend that all loops share.

use super::super::blend::{Mixed, Mixer, saturating_sum, stipple_shows};
use super::super::fragment::Pass;
use super::super::lanes::{self, LANES};
use super::super::number::{Each, ONE};
use super::super::options::{Texturing, TriangleDepth};
use super::super::queue::{Paint, Queue, Triangle};
use super::super::replay::Replay;
use super::super::rgb565::{Tone, join, load, split, unit_of_code};
use super::super::scan::{FillRule, Point, Scan};
use super::super::target::{Target, fill};
use super::super::texture::Bitmap;
use super::assemble::Ink;
use super::light::Ramp;
use super::plane::{Gouraud, GouraudLanes, Plane, PlaneLanes, Slopes};
use super::shade::{Attribute, Cutoff, Fragment, Layer, Lighting, Textured};
use super::wide::{Brush, Tested, over};
use super::wide_shade::{Smooth, Texels};
use crate::draw::{DepthTest, Shading};

/// How many fragments go through the layers at a time.
const CHUNK: usize = 32;

pub(in super::super) fn draw(replay: &Replay<'_>, triangle: &Triangle, target: &mut Target<'_>) {
    let (queue, pen) = (replay.queue, replay.queue.pen(triangle));
    let corners: [[i32; 3]; 3] = queue.words(triangle, 0);
    let (points, depths) = (corners.each(|[x, y, _]| Point { x, y }), corners.each(|[.., z]| z));
    let rule = if triangle.paint() == Paint::Jet { FillRule::Jet } else { FillRule::WholeTopLeft };
    let (pass, ink, [a, b, c]) = (replay.pass(pen), &pen.ink, depths);
    let (setting, farthest) = (&pass.stage.jet, a.max(b).max(c));
    let one_depth = match pass.stage.options.triangle_depth {
        TriangleDepth::PerPixel => None,
        TriangleDepth::Mean => Some((a + b + c) / 3),
        TriangleDepth::Farthest => Some(farthest),
    };
    let mut fogged =
        pass.material.fogged && !(setting.fog_only_fades && farthest <= setting.fog[0]);
    let mut most_alpha = u8::MAX;
    // Whether the material's alpha and one amount of Jet's fog are all that the blend goes by.
    let plain = !ink.colored && !ink.textured && pass.material.alpha_cutoff == i32::MIN;
    if let Some(depth) = one_depth.filter(|_| fogged && setting.fog_only_fades) {
        (most_alpha, fogged) = (setting.alpha_through_fog(depth) as u8, false);
    }
    let alpha = if ink.opaque { most_alpha } else { ink.alpha.min(most_alpha) };
    if alpha == 0 && pass.material.mixer.least_alpha(&pass.stage.options) > 0 {
        return;
    }
    let Some(scan) = &Scan::new(points, rule, &target.window) else { return };
    let uses_depth = (ink.writes_depth && !target.depth.is_empty())
        || pass.state.depth.test != DepthTest::Off
        || (one_depth.is_none() && farthest > setting.lens.far_depth);
    let mixer = match pass.material.mixer {
        Mixer::Replace if pass.state.force_opaque && !ink.opaque => {
            Mixer::Over { premultiplied: false }
        }
        mixer => mixer,
    };
    let face =
        Face { queue, triangle, pass, ink, scan, points, depths, one_depth, uses_depth, mixer };
    let ramp = || setting.lights.ramp(&pass.material.finish);
    match ink.shading {
        Shading::Unlit | Shading::Flat if plain && !fogged => {
            let lit = || ramp().at(ink.pixel, face.brightnesses()[0]);
            let pixel = if ink.shading == Shading::Flat { lit() } else { ink.pixel };
            match face.brush(alpha, target) {
                Some(brush) => brush.draw([pixel; LANES], scan, target),
                None => face.fill_evenly(pixel, alpha, target),
            }
        }
        Shading::Gouraud if plain && !fogged => {
            let (pixel, ramp) = (ink.pixel, ramp());
            let brightness = Gouraud::new(points, face.brightnesses(), &target.window);
            match face.brush(alpha, target) {
                Some(brush) => {
                    let (colors, brightness) = ([pixel; LANES], GouraudLanes::new(brightness));
                    brush.draw(Smooth { colors, ramp, brightness }, scan, target);
                }
                None => face.fill_smoothly(alpha, ramp, brightness, target),
            }
        }
        _ => {
            let bitmap = replay.source.texture(pen.item as usize);
            let own_alpha = if plain { alpha } else { ink.alpha };
            let range = [if ink.opaque { u8::MAX } else { 0 }, most_alpha];
            let cutoff = Cutoff { least: pass.material.alpha_cutoff, range };
            let matters = !plain && (cutoff.least > i32::MIN || range != [0, u8::MAX]);
            face.fill_in_layers(own_alpha, bitmap, matters.then_some(cutoff), fogged, target);
        }
    }
}

/// The layers that are common.
pub(in super::super) struct Layers<'a> {
    pub(super) base: Fragment,
    pub(super) texture: Option<Textured<'a>>,
    pub(super) cutoff: Option<Cutoff>,
    pub(super) light: Option<Lighting<Gouraud>>,
    /// Whether fog is still to be applied.
    pub(super) fogged: bool,
}

#[inline(always)]
pub(super) fn layer(own: &mut Option<impl Layer>) -> Option<&mut dyn Layer> {
    own.as_mut().map(|own| own as _)
}

pub(in super::super) struct Face<'a> {
    pub(super) queue: &'a Queue,
    pub(super) triangle: &'a Triangle,
    pub(super) pass: Pass<'a>,
    pub(super) ink: &'a Ink,
    pub(super) scan: &'a Scan,
    pub(super) points: [Point; 3],
    depths: [i32; 3],
    one_depth: Option<i32>,
    uses_depth: bool,
    mixer: Mixer,
}

impl<'a> Face<'a> {
    #[inline(always)]
    fn brightnesses(&self) -> [i32; 3] {
        self.queue.words(self.triangle, 3).each(|[brightness]| brightness)
    }

    pub(super) fn depth_plane(&self, target: &Target<'_>) -> Plane {
        let sloped = || Slopes::new(self.points, target.window).plane(self.depths);
        self.one_depth.map_or_else(sloped, Plane::even)
    }

    /// `None` where lanes cannot draw it, or only with more tests than they have.
    #[inline(always)]
    pub(super) fn brush(&self, alpha: u8, target: &Target<'_>) -> Option<Brush> {
        let mixer = self.mixer;
        if !lanes::suit(self.scan, target)
            || !target.ids.is_empty()
            || !matches!(mixer, Mixer::Replace | Mixer::Over { .. } | Mixer::ScreenDoor { .. })
        {
            return None;
        }
        if !self.uses_depth {
            return Some(Brush { mixer, alpha, test: None });
        }
        let within = 0..=self.pass.stage.jet.lens.far_depth;
        let ordinary = self.pass.state.depth.test == DepthTest::Less
            && self.ink.writes_depth
            && self.depths.iter().all(|depth| within.contains(depth));
        ordinary.then(|| {
            let (depths, bias) = (PlaneLanes::new(self.depth_plane(target)), self.ink.depth_bias);
            Brush { mixer, alpha, test: Some(Tested { depths, bias }) }
        })
    }

    /// Each corner's share of one over its depth, where values are even in the world.
    pub(super) fn per_depth(&self) -> Option<[i32; 3]> {
        let (stage, depths) = (self.pass.stage, self.depths.each(|depth| depth.max(1)));
        let nearest = depths[0].min(depths[1]).min(depths[2]);
        // Depths that are not Jet's own reach 65,535 at any scale, which would leave four bits.
        let dividend = if stage.jet.lens.whole { 1 << 20 } else { nearest.min(1 << 17) << 13 };
        (stage.options.texturing == Texturing::Perspective && stage.jet.lens.perspective)
            .then(|| depths.each(|depth| dividend / depth))
    }

    #[inline(never)]
    fn fill_in_layers(
        &self,
        alpha: u8,
        bitmap: Option<Bitmap<'a>>,
        cutoff: Option<Cutoff>,
        fogged: bool,
        target: &mut Target<'_>,
    ) {
        let Self { queue, triangle, pass: Pass { stage, material, .. }, ink, points, .. } = *self;
        let texture = bitmap.map(|bitmap| {
            let (slopes, uvs) =
                (Slopes::new(points, target.window), queue.words(triangle, ink.uv_offset()));
            Textured {
                uv: Attribute::new(&slopes, uvs, self.per_depth()),
                bitmap,
                least_alpha: ((material.texel_alpha_threshold.clamp(-ONE, ONE) * 255 + 255) >> 16)
                    + 1,
            }
        });
        let brightness = match ink.shading {
            Shading::Flat => Some(Gouraud::even(self.brightnesses()[0])),
            Shading::Gouraud => Some(Gouraud::new(points, self.brightnesses(), &target.window)),
            _ => None,
        };
        let light = brightness.map(|brightness| Lighting {
            ramp: stage.jet.lights.ramp(&material.finish),
            brightness,
        });
        let base = Fragment { pixel: ink.pixel, alpha, is_hole: false };
        let layers = &mut Layers { base, texture, cutoff, light, fogged };
        let detailed = ink.colored || fogged || ink.shading == Shading::Phong;
        if let Some(fill_in_detail) = stage.extras.jet_detail.filter(|_| detailed) {
            return fill_in_detail(self, layers, target);
        }
        let Layers { texture, cutoff, light, .. } = layers;
        let ignores_alpha = |it: &Cutoff| it.least == i32::MIN && self.mixer == Mixer::Replace;
        if LANES > 1
            && base.pixel == u16::MAX
            && cutoff.as_ref().is_none_or(ignores_alpha)
            && let Some(colors) = texture.as_ref().and_then(Texels::new)
            && let Some(brush) = self.brush(alpha, target)
        {
            return match *light {
                Some(Lighting { ramp, brightness }) => {
                    let brightness = GouraudLanes::new(brightness);
                    brush.draw(Smooth { colors, ramp, brightness }, self.scan, target);
                }
                None => brush.draw(colors, self.scan, target),
            };
        }
        self.fill(base, &mut [layer(texture), layer(cutoff), layer(light)], target);
    }

    #[inline(always)]
    fn is_bare(&self, target: &Target<'_>) -> bool {
        !self.uses_depth && target.ids.is_empty()
    }

    #[inline(never)]
    fn fill_evenly(&self, pixel: u16, alpha: u8, target: &mut Target<'_>) {
        let (mixer, window, bare) = (self.mixer, target.window, self.is_bare(target));
        let colors = &mut *target.color;
        match mixer {
            _ if bare && alpha == u8::MAX && mixer.covers() => self.scan.for_each_stretch(
                #[inline(always)]
                |stretch| fill(&mut colors[stretch.places(window.stride)], pixel),
            ),
            Mixer::Over { premultiplied: false } if bare => self.scan.for_each_stretch(|stretch| {
                for stored in &mut colors[stretch.places(window.stride)] {
                    *stored = over(pixel, alpha.into(), *stored);
                }
            }),
            Mixer::ScreenDoor { .. } if bare => self.scan.for_each_stretch(|stretch| {
                let mut at = window.pixel(stretch.start, stretch.row);
                for stored in &mut colors[stretch.places(window.stride)] {
                    *stored = if stipple_shows(alpha.into(), at) { pixel } else { *stored };
                    at[0] += 1 << window.x_shift;
                }
            }),
            _ => self.fill(Fragment { pixel, alpha, is_hole: false }, &mut [], target),
        }
    }

    #[inline(never)]
    fn fill_smoothly(
        &self,
        alpha: u8,
        ramp: Ramp,
        mut brightness: Gouraud,
        target: &mut Target<'_>,
    ) {
        let (pixel, stride) = (self.ink.pixel, target.window.stride);
        if !self.is_bare(target) || !self.mixer.covers() || alpha < u8::MAX {
            let light: &mut dyn Layer = &mut Lighting { ramp, brightness };
            return self.fill(
                Fragment { pixel, alpha, is_hole: false },
                &mut [Some(light)],
                target,
            );
        }
        self.scan.for_each_stretch(|stretch| {
            brightness.start(&stretch);
            for stored in &mut target.color[stretch.places(stride)] {
                *stored = ramp.at(pixel, brightness.next());
            }
        });
    }

    /// Draws `base` as some layers leave it, under any depth test and blend.
    #[inline(never)]
    pub(super) fn fill(
        &self,
        base: Fragment,
        layers: &mut [Option<&mut dyn Layer>],
        target: &mut Target<'_>,
    ) {
        let (window, covers, bare) = (target.window, self.mixer.covers(), self.is_bare(target));
        let mut depths = if self.uses_depth { self.depth_plane(target) } else { Plane::even(0) };
        let mut room = [base; CHUNK];
        self.scan.for_each_stretch(|stretch| {
            let (mut column, first) = (stretch.start, stretch.places(window.stride).start);
            depths.start(&stretch);
            while column < stretch.end {
                let fragments = &mut room[..CHUNK.min((stretch.end - column) as usize)];
                fragments.fill(base);
                for layer in layers.iter_mut().flatten() {
                    layer.apply((column == stretch.start).then_some(&stretch), fragments);
                }
                for &fragment in &*fragments {
                    let place = first + (column - stretch.start) as usize;
                    match bare && covers && fragment.alpha == u8::MAX && !fragment.is_hole {
                        true => target.color[place] = fragment.pixel,
                        false => self.put(
                            fragment,
                            depths.next(),
                            place,
                            window.pixel(column, stretch.row),
                            target,
                        ),
                    }
                    column += 1;
                }
            }
        });
    }

    #[inline(always)]
    fn put(
        &self,
        fragment: Fragment,
        depth: i32,
        place: usize,
        at: [i32; 2],
        target: &mut Target<'_>,
    ) {
        let Fragment { pixel, alpha, is_hole } = fragment;
        let code = depth.saturating_sub(self.ink.depth_bias).clamp(0, u16::MAX.into()) as u16;
        // An equal depth passes, except over a stored 0.
        let passes = match self.pass.state.depth.test {
            DepthTest::Off => true,
            DepthTest::Less => code.max(1) <= target.depth[place],
            DepthTest::LessThanEarlierCalls => code.max(1) <= target.earlier_depth[place],
        };
        if is_hole || !passes || depth > self.pass.stage.jet.lens.far_depth {
            return;
        }
        target.fragments += 1;
        let mixed = match alpha == u8::MAX && self.mixer.covers() {
            true => Some(Mixed { pixel, shows: true }),
            false => self.blend((pixel, alpha), target.color[place], at),
        };
        let Some(mixed) = mixed else { return };
        target.color[place] = mixed.pixel;
        if let Some(stored) = target.depth.get_mut(place).filter(|_| self.ink.writes_depth) {
            *stored = code;
        }
        if mixed.shows {
            target.mark(place, self.triangle.id);
        }
    }

    /// `None` where the stipple leaves a hole. Blends that Jet lacks are the standard convention's.
    #[inline(never)]
    fn blend(&self, (pixel, alpha): (u16, u8), stored: u16, at: [i32; 2]) -> Option<Mixed> {
        let pixel = match self.mixer {
            Mixer::Over { .. } => over(pixel, alpha.into(), stored),
            Mixer::ScreenDoor { .. } => stipple_shows(alpha.into(), at).then_some(pixel)?,
            Mixer::ADD => {
                let added = split(pixel).each(|level| (level * (i32::from(alpha) + 1)) >> 8);
                saturating_sum(join(added), stored)
            }
            mixer => {
                let ([r, g, b], solve) = (load(Tone::GAMMA, pixel), self.pass.stage.extras.solve);
                return mixer.mix((Tone::GAMMA, solve), [r, g, b, unit_of_code(alpha)], stored, at);
            }
        };
        Some(Mixed { pixel, shows: alpha > 0 })
    }
}
