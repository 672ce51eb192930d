//! The triangles that lie over some pixels, whether or not they show. They are the suspects.

use std::{cmp::Reverse, collections::BTreeMap};

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4, Vec3};
use rayon::prelude::*;

use super::drawing::Pixel;
use crate::draw::{DrawList, Item, Run, Samples, Topology};

/// A triangle over a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hit {
    pub item: u32,
    pub triangle: u32,
    /// Whether one of its edges runs through the pixel's centre.
    pub is_on_edge: bool,
}

/// For each pixel, its triangles in drawing order.
pub(super) struct Cover(pub Vec<Vec<Hit>>);

/// Within this many pixels, snapping can put an edge on a centre.
const ON_EDGE: f64 = 1.0 / 128.0;

/// From an item's geometry to pixels from the top left, depth and w, before the division by w.
pub(super) fn to_pixels(list: &DrawList, item: &Item) -> DMat4 {
    let half = DVec2::new(list.size().width().into(), list.size().height().into()) / 2.0;
    let origin = DVec4::new(half.x, half.y, 0.0, 1.0);
    let viewport = DMat4::from_cols(DVec4::X * half.x, DVec4::Y * -half.y, DVec4::Z, origin);
    viewport * list.to_clip(list.state(item).space).as_dmat4() * item.transform.as_daffine3()
}

pub(super) fn projected(lens: &DMat4, position: [f32; 3]) -> DVec4 {
    *lens * Vec3::from(position).as_dvec3().extend(1.0)
}

impl Cover {
    pub fn new(list: &DrawList, pixels: &[Pixel]) -> Self {
        let center = |&[x, y]: &Pixel| DVec2::new(x.into(), y.into()) + 0.5;
        let mut centers: Vec<_> = pixels.iter().map(center).enumerate().collect();
        centers.sort_by(|a, b| a.1.y.total_cmp(&b.1.y));
        let hits: Vec<_> =
            list.runs().par_iter().flat_map_iter(|run| hits(list, run, &centers)).collect();
        let mut stacks = vec![Vec::new(); pixels.len()];
        hits.into_iter().for_each(|(pixel, hit)| stacks[pixel].push(hit));
        Self(stacks)
    }

    /// The `most` keys that the most pixels have. Among equals, the greater comes first.
    pub fn commonest<K: Ord>(&self, most: usize, keys: impl Fn(&[Hit]) -> Vec<K>) -> Vec<K> {
        let mut counts = BTreeMap::<K, usize>::new();
        for stack in &self.0 {
            let mut own = keys(stack);
            own.sort();
            own.dedup();
            own.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        }
        let mut counts: Vec<_> = counts.into_iter().rev().collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        let least = counts.first().map_or(0, |&(_, count)| count / 4);
        counts.into_iter().take(most).filter(|&(_, n)| n >= least).map(|(key, _)| key).collect()
    }

    /// The same, for a key that each triangle has.
    pub fn suspects<K: Ord>(&self, most: usize, key: impl Fn(Hit) -> K) -> Vec<K> {
        self.commonest(most, |stack| stack.iter().copied().map(&key).collect())
    }
}

/// `centers` are sorted by y, and each has its pixel's index.
fn hits(list: &DrawList, run: &Run, centers: &[(usize, DVec2)]) -> Vec<(usize, Hit)> {
    let item = &list.items()[run.item as usize];
    let (lens, geometry, mut found) = (to_pixels(list, item), list.geometry(item), Vec::new());
    let reach = match (list.state(item).topology, list.samples()) {
        (Topology::Triangles, Samples::One) => 1.0 / 16.0,
        (Topology::Triangles, _) => 0.4,
        _ => 1.5,
    };
    for triangle in run.triangles.clone() {
        let corners = geometry.triangles()[triangle as usize].map(|index| {
            let at = projected(&lens, geometry.vertices().positions[index as usize]);
            DVec3::new(at.x, at.y, at.w)
        });
        let mut add =
            |pixel, is_on_edge| found.push((pixel, Hit { item: run.item, triangle, is_on_edge }));
        if corners.iter().all(|corner| corner.z > 0.0) {
            let [a, b, c] = corners.map(|corner| corner.truncate() / corner.z);
            let (min, max) = (a.min(b).min(c) - reach, a.max(b).max(c) + reach);
            let rows = &centers[centers.partition_point(|(_, at)| at.y < min.y)..];
            let near = rows.iter().take_while(|(_, at)| at.y <= max.y);
            for &(pixel, at) in near.filter(|(_, at)| (min.x..=max.x).contains(&at.x)) {
                let edges = [(a, b), (b, c), (c, a)];
                let sides = edges.map(|(from, to)| (to - from).perp_dot(at - from));
                let gaps = edges.map(|(from, to)| gap(from, to, at));
                let gap = gaps[0].min(gaps[1]).min(gaps[2]);
                if gap <= reach || sides.iter().all(|side| side * sides[0] > 0.0) {
                    add(pixel, gap <= ON_EDGE);
                }
            }
        } else if corners.iter().any(|corner| corner.z > 0.0) {
            let weights = DMat3::from_cols(corners[0], corners[1], corners[2]);
            let Some(weights) = weights.try_inverse() else { continue };
            let inside =
                centers.iter().filter(|(_, at)| (weights * at.extend(1.0)).min_element() >= 0.0);
            inside.for_each(|&(pixel, _)| add(pixel, false));
        }
    }
    found
}

/// The distance from a point to a segment.
fn gap(from: DVec2, to: DVec2, point: DVec2) -> f64 {
    let along = (point - from).dot(to - from) / (to - from).length_squared().max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, along.clamp(0.0, 1.0)))
}
