//! Records one GPU draw for each draw call, and one more wherever its items change texture.

use std::ops::Range;

use anyhow::Result;
use wgpu::{LoadOp, Operations, StoreOp, TextureFormat};

use crate::{
    batcher::Run,
    device::Gpu,
    export::{DepthTest, DrawList},
    pipeline::{CLOSED, Key, Target},
    upload::{Uploaded, group},
};

/// What a pixel of the result holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Pass {
    Color,
    /// In red, green and blue: 0, or 1 more than the seen triangle's place in the drawing order.
    Pick,
}

/// Returns RGBA codes, top row first.
pub fn draw(
    gpu: &mut Gpu,
    list: &DrawList,
    uploaded: &Uploaded,
    runs: &[Run],
    pass: Pass,
) -> Result<Vec<u8>> {
    let (format, clear) = match pass {
        Pass::Color => (uploaded.format, list.clear),
        Pass::Pick => (TextureFormat::Rgba8Unorm, [0; 4]),
    };
    let target = Target { format, depth_format: gpu.depth_format, samples: list.samples() };
    let color = gpu.target(list.size, format, target.samples);
    let depth = gpu.target(list.size, target.depth_format, target.samples);
    let resolved = (target.samples > 1).then(|| gpu.target(list.size, format, 1));
    let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
    let mut commands = gpu.device.create_command_encoder(&Default::default());

    // A clear colour would go through the sRGB curve, and these are stored codes already.
    let codes = wgpu::TextureViewDescriptor {
        format: Some(TextureFormat::Rgba8Unorm),
        ..Default::default()
    };
    let [r, g, b, a] = clear.map(|code| f64::from(code) / 255.0);
    let clear = LoadOp::Clear(wgpu::Color { r, g, b, a });
    drop(begin(&mut commands, &color.create_view(&codes), clear, None, None));

    let mean = resolved.as_ref().filter(|_| pass == Pass::Color).map(view);
    let mut open =
        begin(&mut commands, &view(&color), LoadOp::Load, mean.as_ref(), Some(&view(&depth)));
    record(gpu, &mut open, list, uploaded, runs, target, pass);
    drop(open);
    if let (Some(resolved), Pass::Pick) = (&resolved, pass) {
        let (vote, samples) = (&gpu.pipelines.vote, view(&color));
        let samples = [wgpu::BindingResource::TextureView(&samples)];
        let mut open = begin(&mut commands, &view(resolved), LoadOp::Load, None, None);
        open.set_pipeline(vote);
        open.set_bind_group(0, &group(gpu, &vote.get_bind_group_layout(0), samples), &[]);
        open.draw(0..3, 0..1);
    }
    gpu.finish(commands, &resolved.unwrap_or(color))
}

fn record(
    gpu: &mut Gpu,
    open: &mut wgpu::RenderPass,
    list: &DrawList,
    uploaded: &Uploaded,
    runs: &[Run],
    target: Target,
    pass: Pass,
) {
    open.set_bind_group(0, &uploaded.frame, &[]);
    open.set_blend_constant(wgpu::Color { r: 0.5, g: 0.5, b: 0.5, a: 0.5 });
    let mut next = 0;
    for joined in runs.chunk_by(|a, b| a.call == b.call) {
        let call = &list.calls[joined[0].call];
        let state = &list.states[call.state];
        let texture = |run: &Run| list.texture(run.item, call.state);
        // Each with its places in the drawing order. The shader takes the first as its instance.
        let draws: Vec<_> = joined
            .chunk_by(|a, b| texture(a) == texture(b))
            .map(|same| {
                let first = next;
                next += same.iter().map(|run| run.count).sum::<u32>();
                (&uploaded.states[&(call.state, texture(&same[0]))], first..next)
            })
            .collect();
        let corners =
            |places: &Range<u32>| 0..places.len() as u32 * state.topology.corners(target.samples);

        open.set_bind_group(1, draws[0].0, &[]);
        clear_stencil(gpu, open, call.clear_stencil, target);
        open.set_pipeline(gpu.pipelines.get(Key::of(state, target, pass == Pass::Pick)));
        open.set_stencil_reference(u32::from(state.stencil.value | state.stencil.set));
        for (textures, places) in &draws {
            open.set_bind_group(1, *textures, &[]);
            open.draw(corners(places), places.start..places.start + 1);
        }
        if state.depth.test == DepthTest::LessThanEarlierCalls && state.depth.write {
            open.set_pipeline(gpu.pipelines.get(Key::storing_depth(state, target)));
            open.set_stencil_reference(0);
            for (textures, places) in draws.iter().rev() {
                open.set_bind_group(1, *textures, &[]);
                open.draw(corners(places), places.end - 1..places.end);
            }
            clear_stencil(gpu, open, CLOSED, target);
        }
    }
}

fn clear_stencil(gpu: &mut Gpu, open: &mut wgpu::RenderPass, bits: u8, target: Target) {
    if bits != 0 {
        open.set_pipeline(gpu.pipelines.get(Key::clearing_stencil(bits, target)));
        open.draw(0..3, 0..1);
    }
}

fn begin<'a>(
    commands: &'a mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    load: LoadOp<wgpu::Color>,
    resolve_target: Option<&wgpu::TextureView>,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    commands.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target,
            ops: Operations { load, store: StoreOp::Store },
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(Operations { load: LoadOp::Clear(1.0), store: StoreOp::Discard }),
            stencil_ops: (view.texture().format().has_stencil_aspect())
                .then_some(Operations { load: LoadOp::Clear(0), store: StoreOp::Discard }),
        }),
        ..Default::default()
    })
}
