//! The fixed-function half of a state, as a cached pipeline.

use std::collections::HashMap;

use wgpu::{
    BindingType, BlendFactor, BlendOperation, BlendState, CompareFunction, StencilOperation,
    TextureFormat, TextureSampleType,
};

use crate::export::{Blend, Cull, DepthTest, Equation, Factor, Op, Shading, State, Topology};

/// The stencil bit that marks a sample whose depth a backwards draw has stored.
pub const CLOSED: u8 = 0x80;

/// What is drawn to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target {
    pub format: TextureFormat,
    pub depth_format: TextureFormat,
    pub samples: u32,
}

/// All that tells one pipeline from another.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Key {
    entry_points: [&'static str; 2],
    target: Target,
    topology: Topology,
    shading: Shading,
    cull: Option<wgpu::Face>,
    blend: Option<BlendState>,
    paints: bool,
    clamps_depth: bool,
    depth_less: bool,
    depth_write: bool,
    stencil_read: u8,
    stencil_write: u8,
    stencil_op: StencilOperation,
}

impl Key {
    pub fn of(state: &State, target: Target, picking: bool) -> Self {
        let State { depth, stencil, .. } = *state;
        Self {
            entry_points: ["place", if picking { "pick" } else { "paint" }],
            target,
            topology: state.topology,
            shading: match state.surface.shading {
                _ if picking && !state.is_picked_by_color() => Shading::Unlit,
                Shading::Flat => Shading::Gouraud,
                shading => shading,
            },
            cull: match state.cull {
                Cull::None => None,
                Cull::Back => Some(wgpu::Face::Back),
                Cull::Front => Some(wgpu::Face::Front),
            },
            blend: match state.blend {
                _ if picking => Some(BlendState::ALPHA_BLENDING),
                Blend::Replace => None,
                Blend::Equations { color, alpha } => {
                    Some(BlendState { color: component(color), alpha: component(alpha) })
                }
            },
            paints: stencil.set == 0,
            clamps_depth: depth.offset != 0.0,
            depth_less: depth.test != DepthTest::Off,
            depth_write: depth.write
                && stencil.set == 0
                && depth.test != DepthTest::LessThanEarlierCalls,
            stencil_read: stencil.mask,
            stencil_write: stencil.set,
            stencil_op: StencilOperation::Replace,
        }
    }

    /// Under `less_than_earlier_calls` the last fragment that passes gives the depth. So a call is
    /// painted without storing any, and then drawn backwards with this, when the first fragment to
    /// pass at a sample stores its depth and closes the sample through the stencil.
    pub fn storing_depth(state: &State, target: Target) -> Self {
        Self {
            entry_points: ["place_backwards", "paint"],
            shading: Shading::Unlit,
            blend: None,
            paints: false,
            depth_write: true,
            stencil_read: CLOSED,
            stencil_write: CLOSED,
            stencil_op: StencilOperation::Invert,
            ..Self::of(state, target, false)
        }
    }

    /// A pass can clear only the whole stencil, so some bits are cleared by covering the frame.
    pub fn clearing_stencil(bits: u8, target: Target) -> Self {
        Self {
            entry_points: ["cover", "nothing"],
            target,
            topology: Topology::Triangles,
            shading: Shading::Unlit,
            cull: None,
            blend: None,
            paints: false,
            clamps_depth: false,
            depth_less: false,
            depth_write: false,
            stencil_read: 0,
            stencil_write: bits,
            stencil_op: StencilOperation::Zero,
        }
    }

    fn primitive(&self) -> wgpu::PrimitiveState {
        wgpu::PrimitiveState {
            topology: match self.topology {
                Topology::Lines if self.target.samples > 1 => wgpu::PrimitiveTopology::TriangleList,
                Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
                Topology::Lines => wgpu::PrimitiveTopology::LineList,
                Topology::Points => wgpu::PrimitiveTopology::PointList,
            },
            cull_mode: self.cull.filter(|_| self.topology == Topology::Triangles),
            unclipped_depth: self.clamps_depth,
            ..Default::default()
        }
    }

    fn depth_stencil(&self) -> wgpu::DepthStencilState {
        let face = wgpu::StencilFaceState {
            compare: CompareFunction::Equal,
            pass_op: self.stencil_op,
            ..wgpu::StencilFaceState::IGNORE
        };
        let (read_mask, write_mask) = (self.stencil_read.into(), self.stencil_write.into());
        let compare = if self.depth_less { CompareFunction::Less } else { CompareFunction::Always };
        wgpu::DepthStencilState {
            format: self.target.depth_format,
            depth_write_enabled: Some(self.depth_write),
            depth_compare: Some(compare),
            stencil: wgpu::StencilState { front: face, back: face, read_mask, write_mask },
            bias: Default::default(),
        }
    }
}

pub struct Pipelines {
    device: wgpu::Device,
    shader: wgpu::ShaderModule,
    layout: wgpu::PipelineLayout,
    pub frame_layout: wgpu::BindGroupLayout,
    pub state_layout: wgpu::BindGroupLayout,
    /// Resolves the picks of four samples.
    pub vote: wgpu::RenderPipeline,
    made: HashMap<Key, wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let buffer =
            |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let storage = buffer(wgpu::BufferBindingType::Storage { read_only: true });
        let texture = BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let sampled = [texture, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let uniform = buffer(wgpu::BufferBindingType::Uniform);
        let frame_layout = group_layout(device, &[storage; 4]);
        // The state's own texture, and six maps.
        let state_layout =
            group_layout(device, &[&[uniform], [sampled; 7].as_flattened()].concat());
        let source = concat!(
            include_str!("shader.wgsl"),
            include_str!("light.wgsl"),
            include_str!("pbr.wgsl")
        );
        Self {
            device: device.clone(),
            shader: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            }),
            layout: device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&frame_layout), Some(&state_layout)],
                ..Default::default()
            }),
            frame_layout,
            state_layout,
            vote: voting(device),
            made: HashMap::new(),
        }
    }

    pub fn get(&mut self, key: Key) -> &wgpu::RenderPipeline {
        self.made.entry(key).or_insert_with_key(|key| {
            let write_mask =
                if key.paints { wgpu::ColorWrites::ALL } else { wgpu::ColorWrites::empty() };
            let target =
                wgpu::ColorTargetState { format: key.target.format, blend: key.blend, write_mask };
            let options = wgpu::PipelineCompilationOptions {
                constants: &[
                    ("shading", (key.shading as u8).into()),
                    ("masks_planes", (key.clamps_depth && key.target.samples > 1).into()),
                ],
                ..Default::default()
            };
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: Some(&self.layout),
                vertex: wgpu::VertexState {
                    module: &self.shader,
                    entry_point: Some(key.entry_points[0]),
                    compilation_options: options.clone(),
                    buffers: &[],
                },
                primitive: key.primitive(),
                depth_stencil: Some(key.depth_stencil()),
                multisample: wgpu::MultisampleState {
                    count: key.target.samples,
                    ..Default::default()
                },
                fragment: Some(wgpu::FragmentState {
                    module: &self.shader,
                    entry_point: Some(key.entry_points[1]),
                    compilation_options: options.clone(),
                    targets: &[Some(target)],
                }),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

fn voting(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::include_wgsl!("vote.wgsl"));
    let targets = &[Some(TextureFormat::Rgba8Unorm.into())];
    let options = Default::default;
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: options(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: options(),
            targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn group_layout(device: &wgpu::Device, types: &[BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

fn component(equation: Equation) -> wgpu::BlendComponent {
    wgpu::BlendComponent {
        src_factor: factor(equation.source),
        dst_factor: factor(equation.destination),
        operation: match equation.op {
            Op::Add => BlendOperation::Add,
            Op::Subtract => BlendOperation::Subtract,
            Op::ReverseSubtract => BlendOperation::ReverseSubtract,
        },
    }
}

fn factor(factor: Factor) -> BlendFactor {
    match factor {
        Factor::Zero => BlendFactor::Zero,
        Factor::One => BlendFactor::One,
        Factor::Half => BlendFactor::Constant,
        Factor::SourceColor => BlendFactor::Src,
        Factor::OneMinusSourceColor => BlendFactor::OneMinusSrc,
        Factor::SourceAlpha => BlendFactor::SrcAlpha,
        Factor::OneMinusSourceAlpha => BlendFactor::OneMinusSrcAlpha,
        Factor::DestinationColor => BlendFactor::Dst,
        Factor::OneMinusDestinationColor => BlendFactor::OneMinusDst,
        Factor::DestinationAlpha => BlendFactor::DstAlpha,
        Factor::OneMinusDestinationAlpha => BlendFactor::OneMinusDstAlpha,
    }
}
