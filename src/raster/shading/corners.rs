//! What lighting works out once for each corner of a triangle.

use glam::Mat3;

use super::interpolate::{Varying, turned, varying};
use super::light::illuminate;
use super::number::{Real, Vector};
use crate::draw::{DrawList, Facing, Item, Map, MapRole, Shading, State};

/// Lights the triangles of one item.
pub(in crate::raster) struct Corners<'a> {
    list: &'a DrawList,
    item: &'a Item,
    state: &'a State,
    /// Turns the stored normals into the world. `None` where each triangle's own is used.
    turn: Option<Mat3>,
}

/// The light and fog attributes of a triangle.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub(in crate::raster) struct Lit<T> {
    /// Light or, where that is computed for each pixel, the normal.
    pub light: Varying<T, 3>,
    /// The world position, and the distance along the camera's axis.
    pub position: Varying<T, 4>,
}

/// A triangle in the world.
pub(in crate::raster) struct Placed<R> {
    positions: [Vector<R>; 3],
    normals: [Vector<R>; 3],
    /// -1 where its normals are reversed, and otherwise 1.
    side: R,
}

/// The state's normal map, if it uses one.
pub(in crate::raster) fn normal_map(state: &State) -> Option<&Map> {
    state.pbr.as_ref().filter(|_| state.surface.shading == Shading::Pbr)?.map(MapRole::Normal)
}

impl<'a> Corners<'a> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn new(list: &'a DrawList, item: &'a Item) -> Self {
        let state = list.state(item);
        let smooth = !matches!(state.surface.shading, Shading::Unlit | Shading::Flat)
            && !list.geometry(item).vertices().normals.is_empty();
        Self { list, item, state, turn: smooth.then(|| normal_matrix(item)) }
    }

    /// Whether `place` must be given the stored normals.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_smooth(&self) -> bool {
        self.turn.is_some()
    }

    /// A triangle from its stored positions and normals, and whether its back is seen.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn place<R: Real>(
        &self,
        mut positions: [Vector<R>; 3],
        stored_normals: Option<[Vector<R>; 3]>,
        back: R::Mask,
    ) -> Placed<R> {
        let one = positions[0].0[0].constant(1.0);
        let turns = match self.state.surface.shading {
            Shading::Pbr => self.state.surface.facing != Facing::Normal,
            _ => self.state.surface.facing == Facing::Seen,
        };
        let side = if turns { R::select(back, -one, one) } else { one };
        for position in &mut positions {
            *position = position.transformed(&self.item.transform);
        }
        let normals = if let (Some(mut normals), Some(turn)) = (stored_normals, &self.turn) {
            for normal in &mut normals {
                *normal = normal.turned(turn).normalized().scaled(side);
            }
            normals
        } else {
            let [a, b, c] = positions;
            [(b - a).cross(c - a).normalized().scaled(self.handed(side)); 3]
        };
        Placed { positions, normals, side }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn light<R: Real>(&self, placed: &Placed<R>) -> Lit<R> {
        let (lights, surface) = (self.list.lights(), &self.state.surface);
        let Placed { positions: positions @ [a, b, c], normals: mut light, .. } = *placed;
        if surface.shading == Shading::Flat {
            let center = (a + b + c).times(1.0 / 3.0);
            light = [illuminate(lights, surface, &center, &light[0], None).0; 3];
        } else if surface.shading == Shading::Gouraud {
            for (corner, position) in light.iter_mut().zip(&positions) {
                *corner = illuminate(lights, surface, position, corner, None).0;
            }
        }
        Lit {
            light: varying([light[0].0, light[1].0, light[2].0]),
            position: varying([self.seen(a), self.seen(b), self.seen(c)]),
        }
    }

    /// The stored tangents, in the world.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn given_tangents<R: Real>(
        &self,
        placed: &Placed<R>,
        mut tangents: [[R; 4]; 3],
    ) -> Varying<R, 4> {
        for tangent in &mut tangents {
            let along = Vector::of(*tangent).turned(&self.item.transform.matrix3).normalized();
            *tangent = along.scaled(placed.side).extend(tangent[3] * self.handed(placed.side));
        }
        varying(tangents)
    }

    /// A position, and its distance along the camera's axis.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn seen<R: Real>(&self, position: Vector<R>) -> [R; 4] {
        position.extend(-position.transformed(&self.list.view().world_to_view).0[2])
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn handed<R: Real>(&self, side: R) -> R {
        if self.item.mirrored { -side } else { side }
    }
}

impl<R: Real> Placed<R> {
    /// The triangle's own tangents: the way in which the map's u grows, and the sign that makes
    /// the bitangent point up the image.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn derived_tangents(&self, map: &Map, uvs: &Varying<R, 2>) -> Varying<R, 4> {
        let ([a, b, c], zero) = (self.positions, self.side.constant(0.0));
        let ([u1, v1], [u2, v2]) = (turned(&map.transform, uvs[1]), turned(&map.transform, uvs[2]));
        // Dividing by the area in the map keeps a small triangle's tangent from vanishing.
        let area = u1 * v2 - u2 * v1;
        let scale = R::select(area.abs().above(1e-30), self.side / area, zero);
        let along = ((b - a).scaled(v2) - (c - a).scaled(v1)).scaled(scale).normalized();
        let up = ((b - a).scaled(u2) - (c - a).scaled(u1)).scaled(scale);
        let mut tangents = [[zero; 4]; 3];
        for (tangent, normal) in tangents.iter_mut().zip(self.normals) {
            *tangent = along.extend(normal.cross(along).dot(up).sign());
        }
        varying(tangents)
    }
}

/// Turns an item's normals into the world. They still need normalising.
///
/// This is the cofactor matrix, which unlike the inverse exists for a flattened item too. It is
/// scaled to a largest entry of 1, so that a very small or large item keeps its normals.
fn normal_matrix(item: &Item) -> Mat3 {
    let Mat3 { x_axis, y_axis, z_axis } = item.transform.matrix3;
    let cofactors =
        Mat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
    let largest = cofactors.to_cols_array().iter().fold(f32::MIN_POSITIVE, |a, b| a.max(b.abs()));
    cofactors * (if item.mirrored { -1.0 } else { 1.0 } / largest)
}
