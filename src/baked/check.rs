//! All that drawing takes for granted about a blob, checked once when it is opened.

use glam::Vec3;

use super::envelope::Error;
use super::records::{Body, Piece, Settings, Shape, Tables};
use crate::draw::{Cone, Falloff, Light, Projection, State, View};
use crate::raster::fixed::{Bitmap, MAX_TRIANGLES, Storage};

pub(super) fn check(Body { settings, tables }: &Body<'_>) -> Result<(), Error> {
    let Tables { lights, states, textures, shapes, objects, calls, pieces, turns } = tables;
    let section = |section, sound| if sound { Ok(()) } else { Err(Error::Invalid { section }) };
    section("settings", settings_are_sound(settings))?;
    section("lights", lights.all(|_, light| light_is_sound(&light)))?;
    section("states", states.all(|_, state| state_is_sound(&state)))?;
    section("textures", textures.all(|_, texture| texture_is_sound(&texture)))?;
    section("meshes", shapes.all(|_, shape| shape_is_sound(&shape)))?;
    section("objects", objects.all(|index, object| object.parent < Some(index)))?;
    section("calls", calls.all(|_, call| call.state < states.len() && call.rank.bias.is_finite()))?;

    let mut triangles = 0_usize;
    let sound = pieces.all(|_, piece| {
        triangles = triangles.saturating_add(piece.triangles.len());
        triangles <= MAX_TRIANGLES as usize
            && piece.object < objects.len()
            && piece.call < calls.len()
            && piece.texture < Some(textures.len())
            && piece.instance <= Some(i32::MAX as u32)
            && shapes.get(piece.shape).is_some_and(|shape| fits(&piece, &shape))
    });
    section("items", sound)?;

    let mut next = 0;
    let sound = turns.all(|_, turn| {
        core::mem::replace(&mut next, turn.pieces.end) == turn.pieces.start
            && !turn.pieces.is_empty()
            && turn.batch_owner < Some(objects.len())
    });
    section("drawing orders", sound && next == pieces.len())
}

fn settings_are_sound(Settings { view, fog, depth_order, .. }: &Settings) -> bool {
    let View { world_to_view, projection, near, far } = *view;
    let lens = match projection {
        Projection::Perspective { fov_y_degrees: fov } => fov > 0.0 && fov < 180.0 && near > 0.0,
        Projection::Orthographic { height } => height > 0.0 && (height + far).is_finite(),
    };
    let axes = world_to_view.matrix3;
    lens && near.is_finite()
        && near < far
        && [axes.x_axis, axes.y_axis, axes.z_axis].into_iter().all(is_unit)
        && fog.is_none_or(|fog| is_span([fog.start, fog.end]) && fog.window.is_none_or(is_span))
        && depth_order.buckets.is_none_or(|(count, _)| (1..=1 << 16).contains(&count))
}

fn is_span([from, to]: [f32; 2]) -> bool {
    from <= to && (to - from).is_finite()
}

#[inline(never)]
fn is_unit(direction: Vec3) -> bool {
    (0.999..1.001).contains(&direction.length_squared())
}

fn light_is_sound(light: &Light) -> bool {
    match *light {
        Light::Ambient { .. } | Light::Sky { .. } => true,
        Light::Directional { direction, .. } => is_unit(direction),
        Light::Point { falloff, cone, .. } => {
            let reaches = match falloff {
                Falloff::None | Falloff::Soft => true,
                Falloff::InverseSquare { range }
                | Falloff::SoftBounded { range }
                | Falloff::Bounded { range } => range > 0.0,
            };
            let aims = |cone: Cone| {
                is_unit(cone.direction) && (cone.cos_inner - cone.cos_outer).is_finite()
            };
            reaches && cone.is_none_or(aims)
        }
    }
}

fn state_is_sound(State { surface, depth, .. }: &State) -> bool {
    [surface.diffuse, surface.specular, depth.bias.distance].iter().all(|value| value.is_finite())
}

fn texture_is_sound(texture: &Bitmap<'_>) -> bool {
    let count = texture.size.pixels();
    match texture.storage {
        Storage::Rgba8(texels) => texels.len() == count,
        Storage::Rgb565 { pixels, .. } => pixels.len() == count,
        Storage::Indexed { indices, palette } => {
            indices.len() == count && indices.iter().all(|&at| usize::from(at) < palette.len())
        }
    }
}

fn shape_is_sound(Shape { mesh, centers, origins }: &Shape<'_>) -> bool {
    mesh.first == 0
        && mesh.is_sound()
        && [0, mesh.triangle_count()].contains(&centers.len())
        && origins.all(|_, _| true)
}

/// Whether a piece's triangles are in its shape, and use its vertices alone.
fn fits(Piece { triangles, vertices, .. }: &Piece<'_>, Shape { mesh, .. }: &Shape<'_>) -> bool {
    let within = |triangle| mesh.triangle(triangle).iter().all(|at| vertices.contains(at));
    !triangles.is_empty()
        && triangles.end as usize <= mesh.triangle_count()
        && vertices.end as usize <= mesh.positions.len()
        && triangles.clone().all(within)
}
