//! Faults in vertices and indices.

use glam::{Affine3, DVec2, Mat3, Vec2, Vec3};

use super::Slip;
use crate::{
    check::cause::{
        cover::{projected, to_pixels},
        edit::{self, Scope, used},
    },
    draw::{DrawList, Item, Light, Projection, Shading, Space},
};

pub(super) const SLIPS: &[Slip] = &[
    ("vertex_colors_dropped", "has lost its vertex colours", |list, scope| {
        let is_tinted = |list: &DrawList, item: &Item| {
            let range = item.vertices.start as usize..item.vertices.end as usize;
            list.geometry(item)
                .vertices
                .colors
                .get(range)?
                .iter()
                .find(|&&own| own != [1.0; 4])
                .copied()
        };
        edit::geometry(list, scope, is_tinted, |_, item, geometry| {
            used(&mut geometry.vertices.colors, item).fill([1.0; 4]);
        })
    }),
    ("texture_flipped", "has its textures upside down", |list, scope| {
        move_uvs(list, scope, |uv, _| Vec2::new(uv.x, 1.0 - uv.y))
    }),
    ("texel_offset", "samples half a texel too far right and down", |list, scope| {
        move_uvs(list, scope, |uv, texel| uv + texel * 0.5)
    }),
    ("texel_offset", "samples half a texel too far left and up", |list, scope| {
        move_uvs(list, scope, |uv, texel| uv - texel * 0.5)
    }),
    (
        "normals_not_turned",
        "is lit with normals that are not turned with the model",
        |list, scope| {
            let is_turned = |list: &DrawList, item: &Item| {
                let is_lit = list.state(item).surface.shading != Shading::Unlit;
                (is_lit && item.transform.matrix3 != Mat3::IDENTITY).then_some(())
            };
            edit::geometry(list, scope, is_turned, |(), item, geometry| {
                for position in used(&mut geometry.vertices.positions, item) {
                    *position = item.transform.transform_point3((*position).into()).into();
                }
                item.transform = Affine3::IDENTITY;
            })
        },
    ),
    ("shading", "is lit by its faces' normals", |list, scope| {
        let is_smooth = |list: &DrawList, item: &Item| {
            let has_normals = !item.geometry.as_ref()?.vertices.normals.is_empty();
            (has_normals && list.state(item).surface.shading == Shading::Pbr).then_some(())
        };
        edit::geometry(list, scope, is_smooth, |(), _, geometry| geometry.vertices.normals.clear())
    }),
    ("indices_wrap", "has indices that wrap at 16 bits", |list, scope| {
        let is_long = |_: &DrawList, item: &Item| (item.vertices.end > 1 << 16).then_some(());
        edit::geometry(list, scope, is_long, |(), item, geometry| {
            let range = item.triangles.start as usize..item.triangles.end as usize;
            let indices = geometry.triangles[range].as_flattened_mut();
            indices.iter_mut().for_each(|index| *index &= 0xffff);
            let (least, most) = (indices.iter().min(), indices.iter().max());
            item.vertices = least.zip(most).map_or(0..0, |(&least, &most)| least..most + 1);
        })
    }),
];

/// `moved` is also given the size of a texel.
fn move_uvs(list: &mut DrawList, scope: &Scope, moved: fn(Vec2, Vec2) -> Vec2) -> bool {
    let texel = |list: &DrawList, item: &Item| {
        let size = list.texture(item)?.image.size();
        Some(Vec2::new(size.width() as f32, size.height() as f32).recip())
    };
    edit::geometry(list, scope, texel, |texel, item, geometry| {
        for uv in used(&mut geometry.vertices.uvs, item) {
            *uv = moved((*uv).into(), texel).into();
        }
    })
}

/// What a step of one pixel right, and of one down, is in a space, where clip space's w is 1.
fn pixel_steps(list: &DrawList, space: Space) -> [Vec3; 2] {
    if space == Space::Screen {
        return [Vec3::X, Vec3::NEG_Y];
    }
    let (lens, size) = (list.view.view_to_clip(list.size), list.size);
    let side = 2.0 / (lens.y_axis.y * size.height() as f32);
    [Vec3::X, Vec3::NEG_Y].map(|way| list.view.world_to_view.matrix3.transpose() * way * side)
}

/// Moves all geometry and lights right and down by so many pixels.
pub(super) fn shift(list: &mut DrawList, [right, down]: [f32; 2]) -> bool {
    let [screen, world] = [Space::Screen, Space::World].map(|space| {
        let steps = pixel_steps(list, space);
        let (step, view) = (steps[0] * right + steps[1] * down, list.view.world_to_view);
        match (space, list.view.projection) {
            // The step grows with the distance, which makes it a shear.
            (Space::World, Projection::Perspective { .. }) => {
                let away = -view.matrix3.row(2);
                let shear = Mat3::from_cols(step * away.x, step * away.y, step * away.z);
                Affine3::from_mat3_translation(Mat3::IDENTITY + shear, step * -view.translation.z)
            }
            _ => Affine3::from_translation(step),
        }
    });
    for at in 0..list.items.len() {
        let by = if list.state(&list.items[at]).space == Space::World { world } else { screen };
        list.items[at].transform = by * list.items[at].transform;
    }
    for light in &mut list.lights {
        if let Light::Point { position, .. } = light {
            *position = world.transform_point3(*position);
        }
    }
    !list.items.is_empty()
}

/// Moves each vertex to where `snapped` puts it on the screen.
pub(super) fn snap(list: &mut DrawList, snapped: fn(DVec2) -> DVec2) -> bool {
    let plan = |list: &DrawList, item: &Item| {
        let back = item.transform.matrix3.as_dmat3().try_inverse()?;
        let steps = pixel_steps(list, list.state(item).space).map(|step| back * step.as_dvec3());
        Some((to_pixels(list, item), steps))
    };
    edit::geometry(list, &Scope::All, plan, |(lens, [right, down]), item, geometry| {
        for position in used(&mut geometry.vertices.positions, item) {
            let at = projected(&lens, *position);
            let pixel = DVec2::new(at.x, at.y) / at.w;
            let by = (snapped(pixel) - pixel) * at.w;
            let moved = (Vec3::from(*position).as_dvec3() + right * by.x + down * by.y).as_vec3();
            if at.w > 0.0 && moved.is_finite() {
                *position = moved.into();
            }
        }
    })
}

/// Leaves out the triangles that the near plane would cut.
pub(super) fn drop_near(list: &mut DrawList) -> bool {
    edit::repeat(list, |list, item, triangle| {
        let item = &list.items[item as usize];
        let geometry = list.geometry(item);
        let is_too_near = |&index: &u32| {
            let position = geometry.vertices.positions[index as usize].into();
            list.view.distance(item.transform.transform_point3(position)) < list.view.near
        };
        let is_cut = geometry.triangles[triangle as usize].iter().any(is_too_near);
        (!is_cut || list.state(item).space == Space::Screen).into()
    })
}
