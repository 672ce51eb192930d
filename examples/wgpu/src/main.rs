//! A refrast backend on wgpu. `docs/protocol.md` defines what it reads and writes.
//!
//! It shares no code with refrast: all that it knows comes from the exported files.

mod batcher;
mod device;
mod export;
mod picking;
mod pipeline;
mod renderer;
mod uniforms;
mod upload;

use std::{
    fs,
    io::{self, BufRead},
    path::PathBuf,
};

use anyhow::Result;
use clap::Parser;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{batcher::Bug, device::Gpu, export::DrawList, renderer::Pass, upload::Uploaded};

const PROTOCOL_VERSION: u32 = 1;

/// A refrast backend on wgpu and Vulkan. VK_ICD_FILENAMES chooses the driver
#[derive(Parser)]
struct Options {
    /// What to ask refrast for
    #[arg(long, default_value = "draw_list")]
    input: Input,
    /// The depth buffer's size
    #[arg(long, default_value = "32")]
    depth_bits: DepthBits,
    /// Answer no picks, which saves a pass
    #[arg(long)]
    no_picks: bool,
    /// Make this mistake
    #[arg(long)]
    bug: Vec<Bug>,
}

#[derive(Clone, Copy, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
enum Input {
    DrawList,
    Scene,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum DepthBits {
    #[value(name = "16")]
    Sixteen = 16,
    #[value(name = "32")]
    ThirtyTwo = 32,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Request {
    Hello,
    Draw(Draw),
}

#[derive(Deserialize)]
struct Draw {
    id: u64,
    batching: bool,
    draw_list: PathBuf,
    output: PathBuf,
    picks: Vec<[usize; 2]>,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let mut gpu = Gpu::open(options.depth_bits as u8)?;
    for line in io::stdin().lock().lines() {
        let reply = match serde_json::from_str(&line?)? {
            Request::Hello => hello(&gpu, &options),
            Request::Draw(request) => draw(&mut gpu, &options, &request).unwrap_or_else(|error| {
                let message = format!("{error:#}");
                json!({ "type": "error", "id": request.id, "message": message })
            }),
        };
        println!("{reply}");
    }
    Ok(())
}

fn hello(gpu: &Gpu, options: &Options) -> Value {
    let side = gpu.device.limits().max_texture_dimension_2d;
    // WebGPU has no logic ops.
    let mut unsupported = vec!["xor_blend", "custom_shader"];
    if !gpu.depth_format.has_stencil_aspect() {
        unsupported.extend(["stencil", "depth_between_calls"]);
    }
    json!({
        "type": "hello",
        "version": PROTOCOL_VERSION,
        "name": format!("wgpu on {}", gpu.name),
        "input": options.input,
        "format": "rgba8",
        "origin": "top-left",
        "profile": "vulkan",
        "subpixel_bits": gpu.subpixel_bits,
        "subtexel_bits": 8,
        "depth_bits": options.depth_bits as u8,
        "sample_positions": "standard",
        "mip_chain": "exported",
        "supports": [
            "mipmaps", "multisampling", "lines", "points", "encoded_blending", "pbr",
            "item_textures", "premultiply", "soft_bounded_falloff", "fog_window",
        ],
        "unsupported": unsupported,
        "max_size": [side, side],
        "picks": !options.no_picks,
    })
}

fn draw(gpu: &mut Gpu, options: &Options, request: &Draw) -> Result<Value> {
    let mut list = DrawList::read(&request.draw_list)?;
    let runs = batcher::batch(&mut list, &options.bug, request.batching);
    let uploaded = Uploaded::new(gpu, &list, &runs, picking::HOPEFUL)?;
    fs::write(&request.output, renderer::draw(gpu, &list, &uploaded, &runs, Pass::Color)?)?;

    let mut reply = json!({ "type": "frame", "id": request.id });
    if !request.picks.is_empty() {
        let ordinals = picking::ordinals(gpu, &list, &uploaded, &runs, &request.picks)?;
        let pick = |ordinal| batcher::pick(&list, &runs, ordinal, &options.bug);
        reply["picks"] = ordinals.into_iter().map(pick).collect();
    }
    if options.input == Input::Scene {
        reply["draw_calls"] = batcher::report(&list, &runs);
    }
    Ok(reply)
}
