//! The normal that a normal map may give.

use glam::{DMat3, DVec2, DVec3, Vec3};

use super::{Corners, bearing::Bearing};
use crate::{
    check::oracle::replay::{
        allowance::ATTRIBUTE,
        interval::{Interval, Interval3},
        shade::at_corners,
        weights::{Varying, Weights},
    },
    draw::{Geometry, Item},
};

/// What a triangle's tangent frames are made from. All is for the side that is seen.
pub(super) enum Tangents {
    Given {
        tangent: [Varying; 3],
        /// Made at the corners.
        bitangent: [Varying; 3],
        /// Its sign is that of the bitangent against the normal crossed with the tangent.
        handedness: Varying,
    },
    Derived {
        /// The triangle's two edges from its first corner, and the change in the coordinates on each.
        edges: [DVec3; 2],
        steps: [DVec2; 2],
        /// 1 or -1: the side of the plane that is seen, by the edges' cross product.
        side: f64,
        /// -1 on a back face.
        seen: f64,
        /// The relative error of each edge and each step.
        error: f64,
    },
}

impl Tangents {
    pub fn new(
        geometry: &Geometry,
        item: &Item,
        corners: &Corners,
        uvs: [[Interval; 2]; 3],
    ) -> Self {
        let (seen, mirror) = (corners.seen, if item.mirrored { -1.0 } else { 1.0 });
        if let Some(given) = at_corners(geometry.tangents(), corners.indices) {
            let axes = item.transform.matrix3.as_dmat3();
            let tangents = given.map(|[x, y, z, _]| {
                (axes * Vec3::new(x, y, z).as_dvec3()).normalize_or_zero() * seen
            });
            let signs = given.map(|[.., w]| f64::from(w) * mirror * seen);
            let bitangents = [0, 1, 2].map(|at| {
                (corners.normals[at].middle().cross(tangents[at]) * signs[at]).normalize_or_zero()
            });
            let varying = |vectors: [DVec3; 3]| {
                Varying::of_vectors(
                    vectors.map(|vector| Interval3::around(vector, 4.0 * ATTRIBUTE)),
                )
            };
            return Self::Given {
                tangent: varying(tangents),
                bitangent: varying(bitangents),
                handedness: Varying::new(signs.map(Interval::point)),
            };
        }
        let [a, b, c] = corners.positions;
        let [p, q, r] = uvs.map(|[u, v]| DVec2::new(u.middle(), v.middle()));
        let (edges, steps) = ([b - a, c - a], [q - p, r - p]);
        let share = |error: f64, length: f64| if error == 0.0 { 0.0 } else { error / length };
        let error = (0..2).fold(0.0, |error, at| {
            error
                + share(edges[at].radius(), edges[at].middle().length())
                + share(
                    if steps[at] == DVec2::ZERO { 0.0 } else { p.length() * ATTRIBUTE },
                    steps[at].length(),
                )
        });
        Self::Derived {
            edges: edges.map(Interval3::middle),
            steps,
            side: seen * mirror,
            seen,
            error,
        }
    }

    /// Where `normal` points once it is bent by `bend`, which is in the frame's own axes.
    pub fn bent(
        &self,
        normal: Bearing,
        bend: Interval3,
        is_orthonormal: bool,
        weights: &Weights,
    ) -> Bearing {
        let Some(([tangent, bitangent], doubt)) = self.axes(normal, is_orthonormal, weights) else {
            let [x, y, z] = bend.0;
            let flat = Interval3([Interval::ZERO, Interval::ZERO, z]);
            let aside = x.magnitude() + y.magnitude();
            return Bearing::of(
                normal.axis * z.middle(),
                flat.radius() + aside + normal.doubt * z.magnitude(),
            );
        };
        let [x, y, z] = bend.0.map(Interval::magnitude);
        let frame = DMat3::from_cols(tangent, bitangent, normal.axis);
        // No vector is stretched by more than this, by Gershgorin's theorem.
        let skew = tangent.dot(bitangent).abs()
            + tangent.dot(normal.axis).abs()
            + bitangent.dot(normal.axis).abs();
        let radius = bend.radius() * (1.0 + skew).sqrt() + doubt * (x + y) + normal.doubt * z;
        Bearing::of(frame * bend.middle(), radius)
    }

    /// The tangent and the bitangent, and how far off each may be. `None` if they may be anything.
    fn axes(
        &self,
        normal: Bearing,
        is_orthonormal: bool,
        weights: &Weights,
    ) -> Option<([DVec3; 2], f64)> {
        let (tangent, sign) = match self {
            Self::Given { tangent, bitangent, handedness } => {
                let [tangent, bitangent] = [tangent, bitangent]
                    .map(|axes| Bearing::within(Varying::vector_at(axes, weights)));
                if !is_orthonormal {
                    return Some((
                        [tangent.axis, bitangent.axis],
                        tangent.doubt.max(bitangent.doubt),
                    ));
                }
                let sign = handedness.at(weights);
                (tangent, (sign.abs().lo > 0.0).then(|| sign.lo.signum())?)
            }
            &Self::Derived { edges: [e, f], steps: [s, t], side, seen, error } => {
                // The gradients of u and of v across the normal, to one scale. Up is against v.
                let across = [f.cross(normal.axis), normal.axis.cross(e)];
                let [u, v] =
                    [0, 1].map(|axis| (across[0] * s[axis] + across[1] * t[axis]) * side * seen);
                let summed = f.length() * s.length() + e.length() * t.length();
                if !is_orthonormal {
                    let longest = u.length().max(v.length());
                    let doubt = 2.0 * (normal.doubt + error) * summed / longest;
                    return (doubt < 1.0).then(|| ([u / longest, -v / longest], doubt));
                }
                let area = s.perp_dot(t);
                (area.abs() > error * s.length() * t.length()).then_some(())?;
                let [along_u, along_v] =
                    [e * t.y - f * s.y, f * s.x - e * t.x].map(|way| way * area.signum() * seen);
                let tangent = Bearing::of(along_u, error * summed);
                let agreement = normal.axis.cross(tangent.axis).dot(-along_v.normalize_or_zero());
                (
                    tangent,
                    (agreement.abs() > normal.doubt + tangent.doubt).then(|| agreement.signum())?,
                )
            }
        };
        let upright = tangent.axis - normal.axis * normal.axis.dot(tangent.axis);
        let upright = Bearing::of(upright, tangent.doubt + 2.0 * normal.doubt);
        Some(([upright.axis, normal.axis.cross(upright.axis) * sign], upright.doubt + normal.doubt))
    }
}
