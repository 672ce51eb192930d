//! All that a build of Jet may make of each triangle.
//!
//! Builds agree on Jet's integer work. They differ where single precision is summed in another
//! order or fused, and in their maths library's tangent, and that matters only to a value that lies
//! within its rounding error of a truncation's edge. A matrix also hides a few things about the
//! angles that it was made from. Each triangle is queued once for every different result.

use std::collections::{BTreeMap, BTreeSet};

use super::super::number::{Each, quantise};
use super::super::parts::Job;
use super::super::queue::{Paint, Pen, Queue, Triangle};
use super::super::scan::area;
use super::assemble::Ink;
use super::corner::{Sink, Vertex};
use super::pose::Pose;
use super::setting::{Lens, Setting};
use super::turn::{Reading, float_dot};
use crate::draw::Shading;
use crate::raster::fixed::{Texturing, TriangleDepth};

/// A sum of four products is within this share of their magnitudes' sum, in any order.
const SUM_ERROR: f64 = 4.0 / (1 << 24) as f64;
/// How far a focal length may be from ours, in its last place: the tangent's one, and the quotient's.
const FOCAL_STEPS: i32 = 2;
/// A triangle with more ways to be than this may have any colour.
const MOST_VARIANTS: usize = 512;

#[derive(Default)]
pub(in super::super) struct Doubts {
    /// How many variants a triangle has, by id, where that is more than one. Some may draw nothing.
    pub(super) variants: BTreeMap<u32, u16>,
    /// The triangles whose sums overflow Jet's 32 bits, which its language leaves undefined.
    pub(super) undefined: BTreeSet<u32>,
}

/// Every way in which a matrix may have come from whole degrees, the likeliest first.
fn readings(locked: bool) -> impl Iterator<Item = Reading> {
    let splits = (0..if locked { 360 } else { 1 }).map(|degrees| {
        let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
        [sin as f32, cos as f32]
    });
    splits.flat_map(move |split| [false, true].map(|overturned| Reading { overturned, split }))
}

/// Keeps the first of each that have the same key.
pub(super) fn distinct<T, K: PartialEq>(
    all: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<T> {
    let mut kept: Vec<T> = Vec::new();
    for next in all {
        if kept.iter().all(|earlier| key(earlier) != key(&next)) {
            kept.push(next);
        }
    }
    kept
}

/// Whether a rotation turns one axis onto another, `entry` being the matrix's for those two, and
/// turns about that by more than whole quarters. Two of its angles then have only their sum known.
pub(super) fn is_locked(entry: f32, matrix: glam::Mat3) -> bool {
    let askew = |value: &f32| (1e-4..1.0 - 1e-6).contains(&value.abs());
    (entry.abs() - 1.0).abs() < 1e-6 && matrix.to_cols_array().iter().any(askew)
}

impl Doubts {
    pub(super) fn add_item(&mut self, likely: &Sink<'_>, matt: Option<i32>, queue: &mut Queue) {
        let job @ Job { item, mesh, pass, .. } = likely.job;
        let (matrix, setting) = (item.transform.matrix3, &pass.stage.jet);
        let steps = if setting.lens.perspective { FOCAL_STEPS } else { 0 };
        let lenses = (0..=steps).flat_map(|step| [step, -step]).skip(1).map(|step| {
            let focal = f32::from_bits(setting.lens.focal.to_bits().wrapping_add_signed(step));
            Lens { focal, ..setting.lens }
        });
        let lenses: Vec<_> = lenses.collect();
        let poses = readings(is_locked(matrix.x_axis.z, matrix))
            .map(|reading| Pose::new(job, setting, matt, reading));
        let ways = distinct(poses, |pose| pose.matrix).into_iter().map(|pose| {
            let vertices = item.vertices.clone().map(|at| candidates(likely, &pose, setting, at));
            Way { vertices: vertices.collect(), pose }
        });
        let ways: Vec<_> = ways.collect();
        let alphas = alphas(likely);
        for (id, index) in (item.first_id..).zip(item.triangles.clone()) {
            let (triangle, mut seen) = (mesh.triangle(index), Vec::new());
            let places = likely.clockwise(triangle).each(|at| (at - item.vertices.start) as usize);
            for way in &ways {
                let [first, second, third] = places.each(|at| &way.vertices[at]);
                let all = first.iter().flat_map(|a| {
                    second.iter().flat_map(move |b| third.iter().map(move |c| [a, b, c]))
                });
                for (lens, corners) in
                    lenses.iter().flat_map(|lens| all.clone().map(move |it| (lens, it)))
                {
                    let vertices = corners.each(|&(view, normal_doubt)| Vertex {
                        normal_doubt,
                        ..Vertex::new(lens.see(view))
                    });
                    for &alpha in &alphas {
                        let ink = Ink { alpha, variant: seen.len() as u16, ..likely.ink };
                        let sink = Sink { pose: &way.pose, lens, ink, ..*likely };
                        self.add_variant(sink, id, (triangle, &vertices), &mut seen, queue);
                    }
                }
            }
            if seen.len() > 1 {
                self.variants.insert(id, seen.len() as u16);
            }
        }
    }

    /// Queues a variant, unless its words are among those `seen`.
    fn add_variant(
        &mut self,
        mut sink: Sink<'_>,
        id: u32,
        (triangle, vertices): ([u32; 3], &[Vertex; 3]),
        seen: &mut Vec<Vec<i32>>,
        queue: &mut Queue,
    ) {
        if seen.len() == MOST_VARIANTS {
            self.undefined.insert(id);
            return;
        }
        let Queue { triangles, pool, keys, pens, .. } = &*queue;
        let lengths = [triangles.len(), pool.len(), keys.len(), pens.len()];
        if !seen.is_empty() {
            sink.pen = queue.add_pen(Pen { ink: sink.ink, ..queue.pens[sink.pen as usize] });
        }
        sink.add(id, triangle, vertices.each_ref(), queue);
        let mut words = queue.pool[lengths[1]..].to_vec();
        if !words.is_empty() {
            words.push(sink.ink.alpha.into());
        }
        if seen.contains(&words) {
            queue.triangles.truncate(lengths[0]);
            queue.pool.truncate(lengths[1]);
            queue.keys.truncate(lengths[2]);
            return queue.pens.truncate(lengths[3]);
        }
        seen.push(words);
        if queue.triangles[lengths[0]..].iter().any(|queued| overflows(&sink, queue, queued)) {
            self.undefined.insert(id);
        }
    }
}

/// One reading of an item's matrices.
struct Way<'a> {
    pose: Pose<'a>,
    vertices: Vec<Vec<Candidate>>,
}

/// A position in the camera's space, and a [`Vertex::normal_doubt`].
type Candidate = ([f32; 3], [i8; 3]);

/// Our own result comes first.
fn candidates(sink: &Sink<'_>, pose: &Pose<'_>, setting: &Setting, index: u32) -> Vec<Candidate> {
    let position = sink.job.mesh.position(index);
    let (ours, position) = (pose.in_view(position), position.each(|value| value as f32));
    let mut all = vec![(ours, [0; 3])];
    let mut widen = |change: &dyn Fn(&mut Candidate)| {
        let changed = all.clone().into_iter().map(|mut candidate| {
            change(&mut candidate);
            candidate
        });
        all = distinct(all.clone().into_iter().chain(changed), |&it| it);
    };
    for axis in 0..3 {
        let terms = [
            products(position, pose.matrix[axis]),
            products(setting.offset(sink.job.item), setting.rotation[axis]),
        ];
        for end in ends(terms.as_flattened()) {
            if !setting.lens.whole || end as i32 != ours[axis] as i32 {
                widen(&|candidate| candidate.0[axis] = end as f32);
            }
        }
        let lit = pose.normals_to_view.filter(|_| sink.ink.shading != Shading::Unlit);
        if let Some((to_view, _)) = lit.zip(sink.job.mesh.normal(index)) {
            let normal = pose.normal(sink.job, index, [index; 3]).each(|value| value as f32);
            for end in ends(&products(normal, to_view[axis])) {
                let change = end as i32 - float_dot(normal, to_view[axis]) as i32;
                if change != 0 {
                    widen(&|candidate| candidate.1[axis] = change as i8);
                }
            }
        }
    }
    if !setting.lens.whole {
        // Without truncation every vertex has eight, of which only a different result matters.
        let seen = |&(view, normal): &Candidate| {
            let seen = setting.lens.see(view);
            (seen.point, seen.depth, seen.behind, normal)
        };
        all = distinct(all.into_iter(), seen);
    }
    all
}

fn products(a: [f32; 3], b: [f32; 3]) -> [f64; 3] {
    [0, 1, 2].each(|i| f64::from(a[i]) * f64::from(b[i]))
}

/// The least and the greatest that a single-precision sum may be. None where every partial sum is
/// exact, since then all builds agree.
fn ends(terms: &[f64]) -> impl Iterator<Item = f64> + use<> {
    let (sum, size) = (terms.iter().sum::<f64>(), terms.iter().map(|term| term.abs()).sum::<f64>());
    let last_place = libm::ldexp(1.0, libm::frexp(size).1 - 24);
    let rounds = terms.iter().any(|term| term % last_place != 0.0);
    [sum - size * SUM_ERROR, sum + size * SUM_ERROR].into_iter().filter(move |_| rounds)
}

/// A fade's alpha comes to the list as a share. Jet truncates the distance and then the code.
fn alphas(sink: &Sink<'_>) -> Vec<u8> {
    let (alpha, share) = (sink.ink.alpha, sink.job.item.color.a.clamp(0.0, 1.0));
    match (quantise(share * 255.0, 8) + 1) & 0xff {
        0..=2 => vec![alpha],
        _ => vec![alpha, alpha.saturating_sub(1), alpha.saturating_add(1)],
    }
}

/// Whether a value that Jet interpolates, times twice the area, can pass 2^31.
fn overflows(sink: &Sink<'_>, queue: &Queue, triangle: &Triangle) -> bool {
    let (options, ink) = (&sink.job.pass.stage.options, &sink.ink);
    let depths = queue.words(triangle, 2).each(|[depth]| i64::from(depth).max(1));
    let largest =
        |words: &[i32]| words.iter().map(|word| i64::from(*word).abs()).max().unwrap_or(0);
    let mut value = 0;
    if ink.textured {
        value = largest(queue.words::<2>(triangle, ink.uv_offset()).as_flattened());
    }
    if ink.shading == Shading::Phong {
        value = value.max(largest(queue.words::<3>(triangle, 3).as_flattened()));
    }
    if options.texturing == Texturing::Perspective && value > 0 {
        value = (value.max(1 << 10) << 10) / depths[0].min(depths[1]).min(depths[2]);
    }
    if options.triangle_depth == TriangleDepth::PerPixel {
        value = value.max(depths[0]).max(depths[1]).max(depths[2]);
    }
    let sum = value.max(1).saturating_mul(area(queue.points(triangle)));
    sink.lens.whole && triangle.paint() == Paint::Jet && sum > i32::MAX.into()
}
