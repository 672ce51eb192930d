//! The layers that few scenes have: vertex colours, Phong shading, and fog at each pixel.

use super::super::fragment::Pass;
use super::super::lanes::LANES;
use super::super::number::ONE;
use super::super::rgb565::{Tone, code_of_unit, load, store, unit_of_code};
use super::super::scan::Stretch;
use super::super::stage::Stage;
use super::super::target::Target;
use super::paint::{Face, Layers, layer};
use super::plane::{Plane, Slopes};
use super::shade::{Along, Attribute, Fragment, Layer, Lighting, Phong};
use super::wide_shade::{PhongLanes, Smooth};
use crate::draw::Shading;

pub(in super::super) type Detail = fn(&Face<'_>, &mut Layers<'_>, &mut Target<'_>);

pub(in super::super) fn fill_in_detail(
    face: &Face<'_>,
    layers: &mut Layers<'_>,
    target: &mut Target<'_>,
) {
    let Face { queue, triangle, pass: Pass { stage, material, .. }, ink, .. } = *face;
    let (slopes, lights, finish) =
        (&Slopes::new(face.points, target.window), &stage.jet.lights, &material.finish);
    let mut phong = (ink.shading == Shading::Phong).then(|| Lighting {
        ramp: lights.ramp(finish),
        brightness: Phong {
            normal: Attribute::new(slopes, queue.words(triangle, 3), face.per_depth()),
            lit: lights.on(finish, finish.diffuse, lights.to_light_in_view),
        },
    });
    let Layers { base, texture, cutoff, light, fogged } = layers;
    if let Some(Lighting { ramp, brightness }) = &phong
        && texture.is_none()
        && cutoff.is_none()
        && !ink.colored
        && !*fogged
        && let Some(brush) = face.brush(base.alpha, target)
        && let Some(brightness) = PhongLanes::new(brightness)
    {
        let smooth = Smooth { colors: [base.pixel; LANES], ramp: *ramp, brightness };
        return brush.draw(smooth, face.scan, target);
    }
    let colors = || Colors(Attribute::new(slopes, queue.words(triangle, ink.color_offset()), None));
    let mut colors = ink.colored.then(colors);
    let mut fog = fogged.then(|| Fogging { stage, depth: face.depth_plane(target) });
    let light = layer(light).or(layer(&mut phong));
    let all = &mut [layer(&mut colors), layer(texture), layer(cutoff), light, layer(&mut fog)];
    face.fill(*base, all, target);
}

/// Q16 red, green, blue and alpha, in place of the item's.
struct Colors(Attribute<4>);

impl Layer for Colors {
    fn apply(&mut self, new_row: Option<&Stretch>, fragments: &mut [Fragment]) {
        new_row.into_iter().for_each(|stretch| self.0.start(stretch));
        for fragment in fragments {
            let [r, g, b, alpha] = self.0.next();
            (fragment.pixel, fragment.alpha) =
                (store(Tone::GAMMA, [r, g, b]), code_of_unit(alpha) as u8);
        }
    }
}

struct Fogging<'a> {
    stage: &'a Stage,
    depth: Plane,
}

impl Layer for Fogging<'_> {
    fn apply(&mut self, new_row: Option<&Stretch>, fragments: &mut [Fragment]) {
        new_row.into_iter().for_each(|stretch| self.depth.start(stretch));
        let Stage { jet, fog, .. } = self.stage;
        for Fragment { pixel, alpha, .. } in fragments {
            let depth = self.depth.next();
            let Some(fog) = fog.as_ref().filter(|_| !jet.fog_only_fades) else {
                *alpha = (jet.alpha_through_fog(depth) as u8).min(*alpha);
                continue;
            };
            let [r, g, b] = load(Tone::GAMMA, *pixel);
            let [r, g, b, faded] =
                fog.apply(jet.fog_share(depth, ONE), [r, g, b, unit_of_code(*alpha)]);
            (*pixel, *alpha) = (store(Tone::GAMMA, [r, g, b]), code_of_unit(faded) as u8);
        }
    }
}
