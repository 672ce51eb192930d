//! A triangle, line or point as a convex outline on the grid, with the planes that shade it.

use glam::{DVec2, Mat4, Vec4};

use super::clip::{Corner, Polygon, Volume};
use super::triangle::{GridPoint, Planes, Projected, SUBPIXELS, shows_front, signed_area, to_clip};
use crate::draw::{DrawList, Item, Samples, Topology};

const HALF_PIXEL: i32 = SUBPIXELS / 2;

pub(super) struct Outline {
    polygon: Polygon<GridPoint>,
    clockwise: bool,
    /// Without the state's depth bias.
    pub planes: Planes,
    pub front: bool,
}

impl Outline {
    /// The outline of one index triple of an item, whose matrix to clip space is `matrix`. `None`
    /// when it is culled, seen edge on or clipped away, or when a corner is not finite.
    pub fn new(
        list: &DrawList,
        item: &Item,
        matrix: &Mat4,
        volume: &Volume,
        triangle: u32,
    ) -> Option<Self> {
        let (geometry, state, viewport) =
            (list.geometry(item), list.state(item), volume.viewport());
        let indices = geometry.triangles()[triangle as usize];
        let positions = indices.map(|index| geometry.vertices().positions[index as usize]);
        let clip = positions.map(|position| to_clip(matrix, position));
        if clip.iter().fold(u8::MAX, |all, &corner| all & viewport.beyond(corner)) != 0 {
            return None;
        }
        let corner = |index: usize| volume.corner(item, positions[index], clip[index]);
        let (polygon, planes, clockwise) = match state.topology {
            Topology::Points => {
                return viewport.holds(clip[0]).then(|| Self::point(viewport.project(clip[0])));
            }
            Topology::Lines => {
                let ends = volume.cut_line(corner(0)?, corner(1)?)?;
                return Self::line(ends, volume, list.samples());
            }
            Topology::Triangles if clip.iter().all(|&corner| viewport.holds(corner)) => {
                let projected = clip.map(|corner| viewport.project(corner));
                let points = projected.map(|corner| corner.point);
                let area = Some(signed_area(points)).filter(|&area| area != 0)?;
                (points.into_iter().collect(), Planes::through(projected, area), area > 0)
            }
            Topology::Triangles => {
                let corners = [corner(0)?, corner(1)?, corner(2)?];
                let (left, (planes, clockwise)) =
                    (volume.cut_triangle(corners), volume.planes(corners)?);
                let points = left.corners().iter().map(|&corner| Some(volume.snap(corner)?.point));
                (points.collect::<Option<_>>()?, planes, clockwise)
            }
        };
        Some(Self { polygon, clockwise, planes, front: shows_front(clockwise, item, state.cull)? })
    }

    /// The outline as clockwise triangles. One that snapping has turned over is left out.
    pub fn fan(&self) -> impl Iterator<Item = [GridPoint; 3]> {
        let corners = self.polygon.corners();
        let (second, third) = if self.clockwise { (0, 1) } else { (1, 0) };
        corners
            .windows(2)
            .skip(1)
            .map(move |pair| [corners[0], pair[second], pair[third]])
            .filter(|&points| signed_area(points) > 0)
    }

    fn point(Projected { point: origin @ [x, y], depth, inverse_w }: Projected) -> Self {
        let at_origin = [depth, inverse_w, 0.0, 0.0];
        let planes = Planes { per_x: [0.0; 4], per_y: [0.0; 4], at_origin, origin };
        Self::band([[x - HALF_PIXEL, y], [x + HALF_PIXEL, y]], [0, HALF_PIXEL], planes)
    }

    fn line(ends: [Corner; 2], volume: &Volume, samples: Samples) -> Option<Self> {
        let projected = [volume.snap(ends[0])?, volume.snap(ends[1])?];
        let mut points @ [from, to] = projected.map(|end| end.point);
        let run = DVec2::new(f64::from(to[0] - from[0]), f64::from(to[1] - from[1]));
        if from == to {
            return None;
        }
        // Half the line's width, and its share of the way along for each grid step.
        let (mut side, mut slope) = ([0; 2], DVec2::ZERO);
        if samples == Samples::One {
            let major = usize::from(run.x.abs() < run.y.abs());
            (side[1 - major], slope[major]) = (HALF_PIXEL, 1.0 / run[major]);
            // Top and left edges own their pixels. A step makes that the start, whichever way it runs.
            points.iter_mut().for_each(|point| point[major] += i32::from(run[major] < 0.0));
        } else {
            let across = run.perp() * (f64::from(HALF_PIXEL) / run.length());
            side = across.to_array().map(|steps| steps.round_ties_even() as i32);
            slope = run / run.length_squared();
        }
        let values = [0, 1].map(|end| {
            let Projected { depth, inverse_w, .. } = projected[end];
            Vec4::new(depth, inverse_w, inverse_w * ends[end].along as f32, 0.0)
        });
        // From the nearer end, the far end's small 1/w would be lost in rounding.
        let farther = usize::from(values[1].y < values[0].y);
        let planes = Planes {
            per_x: ((values[1] - values[0]) * slope.x as f32).to_array(),
            per_y: ((values[1] - values[0]) * slope.y as f32).to_array(),
            at_origin: values[farther].to_array(),
            origin: projected[farther].point,
        };
        Some(Self::band(points, side, planes))
    }

    /// The parallelogram that reaches `side` either way from a segment.
    fn band([from, to]: [GridPoint; 2], side: [i32; 2], planes: Planes) -> Self {
        let corners @ [a, b, c, _] = [(from, -1), (to, -1), (to, 1), (from, 1)]
            .map(|([x, y], way)| [x + side[0] * way, y + side[1] * way]);
        let clockwise = signed_area([a, b, c]) > 0;
        Self { polygon: corners.into_iter().collect(), clockwise, planes, front: true }
    }
}
