//! From a list's models to the queue, in the order in which Jet would be given them.

use alloc::vec::Vec;

use super::super::error::Error;
use super::super::fragment::Pass;
use super::super::number::{Each, clamp_unit, quantise, saturate, shift};
use super::super::parts::{Items, Job, Progress};
use super::super::queue::{Pen, Queue, Triangle};
use super::super::rgb565::{Tone, store};
use super::super::stage::Material;
use super::corner::{Sink, Vertex};
use super::order;
use super::pose::Pose;
use super::setting::{DEPTH_LIMIT, in_jet_axes};
use super::turn::{Reading, distortion, float_dot};
use crate::draw::{DrawList, Layer, Shading, Space, sort_keys};

/// What the triangles of one item share under the jet convention.
///
/// Each of their corners is stored as x, y and depth, then a brightness or under Phong shading a
/// normal if it is lit, then Q10 texture coordinates and a Q16 colour if it has them.
#[derive(Clone, Copy, Default)]
pub(in super::super) struct Ink {
    pub(super) pixel: u16,
    pub(super) alpha: u8,
    /// Whether its alpha and its texels' count as 1.
    pub(super) opaque: bool,
    pub(super) shading: Shading,
    pub(super) textured: bool,
    /// Whether its vertices have colours, which then replace `pixel` and `alpha`.
    pub(super) colored: bool,
    pub(super) writes_depth: bool,
    pub(super) layer: Layer,
    /// Which of the things that a build may make of a triangle this is.
    #[cfg(feature = "hosted")]
    pub(super) variant: u16,
    /// What the depth buffer and the buckets each take from a depth.
    pub(super) depth_bias: i32,
    pub(super) sort_bias: i32,
}

impl Ink {
    /// `ordered` says that Jet's order applies, under which translucent triangles write depth too.
    fn new(job: &Job<'_>, ordered: bool) -> Self {
        let (Job { list, item, pass, .. }, lens) = (job, &job.pass.stage.jet.lens);
        let [r, g, b, alpha] = item.color.to_array().each(|value| quantise(value, 16));
        let (rank, tested) =
            (list.calls()[item.call as usize].rank, list.depth_order.buckets.is_none());
        // A material's alpha is a whole code. A fade's is rounded up, being 255 less what it takes.
        let alpha = ((clamp_unit(alpha) * 255 + 0xff00) >> 16) as u8;
        // With a depth buffer, a step of Jet's bias is one unit there and 256 in the buckets.
        let (depth_bias, buckets) =
            (lens.depth(rank.bias), if tested && lens.whole { 256 } else { 1 });
        // Planning takes the last two codes for opaque, and Jet blends them.
        let barely_blends = matches!(alpha, 253 | 254)
            && pass.state.alpha_cutoff.is_none()
            && !pass.stage.options.screen_door;
        Self {
            opaque: pass.state.force_opaque && !barely_blends,
            pixel: store(Tone::GAMMA, [r, g, b]),
            alpha,
            shading: pass.material.shading,
            textured: job.bitmap.is_some(),
            colored: job.mesh.has_colors(),
            writes_depth: pass.material.writes_depth
                || (ordered && tested && rank.layer != Layer::Background),
            layer: rank.layer,
            #[cfg(feature = "hosted")]
            variant: 0,
            depth_bias,
            sort_bias: depth_bias.saturating_mul(buckets).clamp(-DEPTH_LIMIT, DEPTH_LIMIT),
        }
    }

    /// How many words come before a corner's texture coordinates.
    pub(super) fn uv_offset(&self) -> usize {
        match self.shading {
            Shading::Unlit => 3,
            Shading::Phong => 6,
            _ => 4,
        }
    }

    pub(super) fn color_offset(&self) -> usize {
        self.uv_offset() + 2 * usize::from(self.textured)
    }
}

/// What assembling keeps from frame to frame.
#[derive(Default)]
pub(in super::super) struct Assembler {
    /// The models' items.
    items: Vec<u32>,
    /// The current item's vertices.
    vertices: Vec<Vertex>,
    /// One mesh's triangles while they are sorted.
    spare: Vec<Triangle>,
    slots: Vec<u32>,
    #[cfg(feature = "hosted")]
    pub(super) doubts: Option<super::doubt::Doubts>,
}

impl Assembler {
    pub(in super::super) fn add_models(
        &mut self,
        items: &mut Items<'_>,
        queue: &mut Queue,
    ) -> Result<Progress, Error> {
        let (list, stage) = (items.source.list(), items.stage);
        let in_world = |state: u32| list.states()[state as usize].space == Space::World;
        let calls =
            &list.calls()[..list.calls().iter().take_while(|call| in_world(call.state)).count()];
        let ordered = list.suits_jet_order();
        let keyed = ordered && list.depth_order.sort_triangles;
        let mut indices = core::mem::take(&mut self.items);
        submit(list, calls.last().map_or(0, |call| call.items.end), ordered, &mut indices, queue);
        let mesh_of = |index: u32| {
            let item = &list.items()[index as usize];
            (item.model, item.instance)
        };
        for mesh in indices.chunk_by(|&a, &b| mesh_of(a) == mesh_of(b)) {
            if is_out_of_reach(items, mesh)? {
                continue;
            }
            let material = |index: u32| {
                &stage.materials[calls[list.items()[index as usize].call as usize].state as usize]
            };
            let shines = |it: &Material| it.finish.specular != 0 || it.shading == Shading::Phong;
            // All of a matt mesh takes its first triangle's diffuse factor.
            let matt = (!mesh.iter().any(|&index| shines(material(index))))
                .then(|| material(mesh[0]).finish.diffuse);
            queue.keys.clear();
            for &index in mesh {
                items.visit(index, &mut |job| self.add_item(job, matt, [ordered, keyed], queue))?;
            }
            order::sort_mesh(queue, &mut self.spare);
        }
        self.items = indices;
        if ordered {
            order::paint(list, &stage.jet.lens, queue, &mut self.slots);
        }
        Ok(Progress { queued: calls.len(), ordered: if ordered { calls.len() } else { 0 } })
    }

    fn add_item(
        &mut self,
        job: &Job<'_>,
        matt: Option<i32>,
        [ordered, keyed]: [bool; 2],
        queue: &mut Queue,
    ) {
        let (Job { item, mesh, .. }, setting) = (job, &job.pass.stage.jet);
        let (pose, lens) = (&Pose::new(job, setting, matt, Reading::LIKELY), &setting.lens);
        let ink = Ink::new(job, ordered);
        let pen = queue.add_pen(Pen { item: job.index, state: job.state, ink });
        let sink = Sink { job, pose, lens, ink, pen, keyed };
        #[cfg(feature = "hosted")]
        if let Some(doubts) = &mut self.doubts {
            return doubts.add_item(&sink, matt, queue);
        }
        let Pass { stage, material, .. } = job.pass;
        let alpha_is_known = !ink.colored && !ink.opaque;
        if alpha_is_known && i32::from(ink.alpha) < material.mixer.least_alpha(&stage.options) {
            return;
        }
        let see = |position| Vertex::new(lens.see(pose.in_view(position)));
        mesh.map_positions(&item.vertices, &mut self.vertices, see);
        let vertices = &mut self.vertices[..];
        for (id, index) in (item.first_id..).zip(item.triangles.clone()) {
            let triangle = mesh.triangle(index);
            let places = sink.clockwise(triangle).each(|at| (at - item.vertices.start) as usize);
            if let Some(stored) = sink.add(id, triangle, places.each(|at| &vertices[at]), queue) {
                [0, 1, 2].each(|i| vertices[places[i]].stored = stored[i]);
            }
        }
    }
}

/// Jet drops a model whose middle is farther from the eye than the far plane and its longest side,
/// though a corner of the frustum may hold it.
fn is_out_of_reach(items: &mut Items<'_>, mesh: &[u32]) -> Result<bool, Error> {
    let (list, setting) = (items.source.list(), &items.stage.jet);
    let (first, far) = (&list.items()[mesh[0] as usize], setting.lens.far_depth as f32);
    let offset = setting.offset(first);
    if !setting.lens.whole
        || float_dot(offset, offset) < far * far * 0.75
        || distortion(&in_jet_axes(first.transform.matrix3)) > 1e-3
        || first.instance >= 0
        || list
            .items()
            .get(mesh[mesh.len() - 1] as usize + 1)
            .is_some_and(|next| next.model == first.model)
    {
        return Ok(false);
    }
    let (mut least, mut most) = ([i32::MAX; 3], [i32::MIN; 3]);
    for &index in mesh {
        items.visit(index, &mut |job| {
            for vertex in job.item.vertices.clone() {
                let whole = |value: i32| saturate(shift(value.into(), -job.mesh.formats.position));
                let [x, y, z] = job.mesh.position(vertex).map(whole);
                for (axis, value) in [x, y, -z].into_iter().enumerate() {
                    (least[axis], most[axis]) = (least[axis].min(value), most[axis].max(value));
                }
            }
        })?;
    }
    let side = (0..3).map(|axis| most[axis].saturating_sub(least[axis])).max().unwrap_or(0);
    let middle = [0, 1, 2].map(|axis| offset[axis] + least[axis].midpoint(most[axis]) as f32);
    let reach = far + side as f32;
    Ok(float_dot(middle, middle) > reach * reach)
}

/// Lists the first `count` items: in tree order, transparent or not, if Jet's order applies.
fn submit(list: &DrawList, count: u32, ordered: bool, indices: &mut Vec<u32>, queue: &mut Queue) {
    let place = |index: u32| list.calls()[list.items()[index as usize].call as usize].rank.place;
    queue.keys.clear();
    queue.keys.extend(
        (0..count).map(|index| {
            u64::from(if ordered { place(index) } else { 0 }) << 32 | u64::from(index)
        }),
    );
    sort_keys(&mut queue.keys);
    indices.clear();
    indices.extend(queue.keys.iter().map(|&key| key as u32));
}
