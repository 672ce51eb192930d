//! Drawing one triangle: choosing its loop, and the depth test and blend that all loops share.

use super::super::blend::{Mixed, Mixer, saturating_sum, stipple_shows};
use super::super::fragment::Pass;
use super::super::lanes::{self, LANES};
use super::super::number::{Each, ONE};
use super::super::options::{Texturing, TriangleDepth};
use super::super::queue::{Paint, Queue, Triangle};
use super::super::replay::Replay;
use super::super::rgb565::{join, load, split, unit_of_code};
use super::super::scan::{FillRule, Point, Scan};
use super::super::target::{Target, fill};
use super::super::texture::Bitmap;
use super::assemble::Ink;
use super::plane::{Gouraud, GouraudLanes, Plane, PlaneLanes, Slopes};
use super::shade::{Along, Attribute, Brightness, Even, Fragment, Phong, Ramped, Textured, Whole};
use super::wide::{Brush, Tested, over};
use super::wide_shade::{PhongLanes, Smooth, Texels};
use crate::draw::{ColorSpace, DepthTest, Shading};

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
    let mut alpha = if ink.opaque { u8::MAX } else { ink.alpha };
    // Whether the material's alpha and one amount of Jet's fog are all that the blend goes by.
    let plain = !ink.colored && !ink.textured && pass.material.alpha_cutoff == i32::MIN;
    if let Some(depth) = one_depth.filter(|_| fogged && setting.fog_only_fades) {
        let left = setting.alpha_through_fog(depth) as u8;
        (alpha, fogged) = (alpha.min(left), !plain && left < u8::MAX);
    }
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
                None => face.fill_evenly(Even(pixel, alpha), target),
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
                None => face.fill(Ramped { pixel, alpha, ramp, brightness }, target),
            }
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
    mixer: Mixer,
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

    /// `None` where lanes cannot draw it, or only with more tests than they have.
    #[inline(always)]
    fn brush(&self, alpha: u8, target: &Target<'_>) -> Option<Brush> {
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
            queue, triangle, pass: pass @ Pass { stage, material, .. }, ink, points, ..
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
                lit: lights.on(&material.finish, material.finish.diffuse, lights.to_light_in_view),
            }),
        };
        let (Ink { pixel, alpha, opaque, .. }, ramp) = (*ink, lights.ramp(&material.finish));
        let simple = !ink.colored && !fogged && material.alpha_cutoff == i32::MIN;
        let keeps_texels = simple && pixel == u16::MAX && (self.mixer == Mixer::Replace || !opaque);
        if LANES > 1
            && keeps_texels
            && let Some(colors) = texture.as_ref().and_then(Texels::new)
            && let Some(brush) = self.brush(alpha, target)
        {
            if let Some(brightness) = brightness.in_lanes() {
                return brush.draw(Smooth { colors, ramp, brightness }, self.scan, target);
            } else if ink.shading == Shading::Unlit {
                return brush.draw(colors, self.scan, target);
            }
        }
        match (texture, brightness) {
            (Some(texture), Brightness::Unlit) if keeps_texels && alpha == u8::MAX => {
                self.fill(texture, target)
            }
            (None, Brightness::Phong(brightness)) if simple => {
                let alpha = if opaque { u8::MAX } else { alpha };
                match self
                    .brush(alpha, target)
                    .and_then(|it| Some((it, PhongLanes::new(&brightness)?)))
                {
                    Some((brush, brightness)) => {
                        brush.draw(
                            Smooth { colors: [pixel; LANES], ramp, brightness },
                            self.scan,
                            target,
                        );
                    }
                    None => self.fill(Ramped { pixel, alpha, ramp, brightness }, target),
                }
            }
            (texture, brightness) => {
                let colors =
                    || Attribute::new(slopes, queue.words(triangle, ink.color_offset()), None);
                let fog = stage.fog.as_ref().filter(|_| fogged);
                let fog = fog.map(|fog| (fog, self.depth_plane(target)));
                let colors = ink.colored.then(colors);
                let whole =
                    Whole { pass, pixel, alpha, opaque, colors, texture, ramp, brightness, fog };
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
            _ => self.fill_with_tests(even, target),
        }
    }

    #[inline(never)]
    fn fill(&self, mut shade: impl Along<Value = Fragment>, target: &mut Target<'_>) {
        if !self.is_bare(target) || !self.mixer.covers() {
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
            (target.window, self.pass.state.depth.test, self.mixer.covers());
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
        let pixel = match self.mixer {
            Mixer::Over { .. } => over(pixel, alpha.into(), stored),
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
