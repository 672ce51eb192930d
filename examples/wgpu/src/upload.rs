//! A frame's buffers and textures on the device, bound as the shaders declare them.

use std::{collections::BTreeMap, fs::File, io::BufReader};

use anyhow::Result;
use bytemuck::Pod;
use wgpu::{BindingResource, BufferUsages, TextureFormat, util::DeviceExt};

use crate::{
    batcher::Run,
    device::Gpu,
    export::{ColorSpace, DrawList, Filter, Level, Mipmaps, Span, Texture, Wrap},
    uniforms::{Uniforms, light},
};

pub struct Uploaded {
    /// The format of the colour target.
    pub format: TextureFormat,
    pub frame: wgpu::BindGroup,
    /// By a state's index and its item's texture.
    pub states: BTreeMap<(usize, Option<usize>), wgpu::BindGroup>,
}

impl Uploaded {
    pub fn new(gpu: &Gpu, list: &DrawList, runs: &[Run], weights: [f32; 3]) -> Result<Self> {
        let textures = list.textures.iter().map(|record| texture(gpu, list, record));
        let textures = textures.collect::<Result<Vec<_>>>()?;
        let white = gpu.image([1, 1], format(false), &[vec![255; 4]]);
        let white = (white, gpu.device.create_sampler(&Default::default()));
        let bind = |&(state, texture): &(usize, Option<usize>)| {
            let state = &list.states[state];
            let uniforms =
                buffer(gpu, &[Uniforms::of(list, state, weights)], BufferUsages::UNIFORM);
            let maps = state.pbr.unwrap_or_default().maps().map(|map| map.map(|map| map.texture));
            let sampled = [texture].into_iter().chain(maps).flat_map(|index| {
                let (view, sampler) = index.map_or(&white, |index| &textures[index]);
                [BindingResource::TextureView(view), BindingResource::Sampler(sampler)]
            });
            let resources = [uniforms.as_entire_binding()].into_iter().chain(sampled);
            group(gpu, &gpu.pipelines.state_layout, resources)
        };
        let mut states = BTreeMap::new();
        for run in runs {
            let state = list.calls[run.call].state;
            states.entry((state, list.texture(run.item, state))).or_insert_with_key(bind);
        }
        let format = format(list.color_space == ColorSpace::Linear && !list.is_encoded());
        Ok(Self { format, frame: frame_group(gpu, list, runs), states })
    }
}

fn format(is_srgb: bool) -> TextureFormat {
    if is_srgb { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm }
}

fn frame_group(gpu: &Gpu, list: &DrawList, runs: &[Run]) -> wgpu::BindGroup {
    let triangles = |run: &Run| {
        let item = run.item;
        (run.first..run.first + run.count).map(move |triangle| [item, triangle])
    };
    let order: Vec<_> = runs.iter().flat_map(triangles).collect();
    let start = |span: Option<Span>| span.map_or(u32::MAX, Span::first_word);
    let mut words = list.words.clone();
    let geometries: Vec<_> = list
        .geometries
        .iter()
        .map(|g| {
            let sets = words.len() as u32;
            words.extend([g.uvs].iter().chain(&g.more_uvs).copied().map(start));
            let spans = [Some(g.positions), g.normals, g.colors, g.tangents, Some(g.triangles)];
            let [positions, normals, colors, tangents, triangles] = spans.map(start);
            [positions, normals, colors, tangents, triangles, sets, 1 + g.more_uvs.len() as u32]
        })
        .collect();
    let lights: Vec<_> = list.lights.iter().map(light).collect();
    group(
        gpu,
        &gpu.pipelines.frame_layout,
        [
            buffer(gpu, &words, BufferUsages::STORAGE).as_entire_binding(),
            buffer(gpu, &order, BufferUsages::STORAGE).as_entire_binding(),
            buffer(gpu, &geometries, BufferUsages::STORAGE).as_entire_binding(),
            buffer(gpu, &lights, BufferUsages::STORAGE).as_entire_binding(),
        ],
    )
}

fn buffer<T: Pod>(gpu: &Gpu, values: &[T], usage: BufferUsages) -> wgpu::Buffer {
    // A binding may not be empty.
    let filler = [T::zeroed()];
    let contents = bytemuck::cast_slice(if values.is_empty() { &filler } else { values });
    gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    })
}

pub fn group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

fn texture(
    gpu: &Gpu,
    list: &DrawList,
    record: &Texture,
) -> Result<(wgpu::TextureView, wgpu::Sampler)> {
    let read = |level: &Level| {
        let file = BufReader::new(File::open(list.folder.join(&level.image))?);
        let mut texels = vec![0; level.size[0] as usize * level.size[1] as usize * 4];
        png::Decoder::new(file).read_info()?.next_frame(&mut texels)?;
        Ok(texels)
    };
    let levels =
        [&record.base].into_iter().chain(&record.levels).map(read).collect::<Result<Vec<_>>>()?;
    let filter = |filter| match filter {
        Filter::Nearest => wgpu::FilterMode::Nearest,
        Filter::Bilinear => wgpu::FilterMode::Linear,
    };
    let wrap = |wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    };
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wrap(record.wrap_u),
        address_mode_v: wrap(record.wrap_v),
        min_filter: filter(record.min_filter),
        mag_filter: filter(record.mag_filter),
        mipmap_filter: match record.mipmaps {
            Mipmaps::None | Mipmaps::Nearest => wgpu::MipmapFilterMode::Nearest,
            Mipmaps::Linear => wgpu::MipmapFilterMode::Linear,
        },
        ..Default::default()
    });
    let format = format(record.srgb.unwrap_or(list.color_space == ColorSpace::Linear));
    Ok((gpu.image(record.base.size, format, &levels), sampler))
}
