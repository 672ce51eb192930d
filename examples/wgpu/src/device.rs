//! The device, and what lasts from frame to frame.

use std::sync::mpsc;

use anyhow::{Context, Result};
use wgpu::{TextureFormat, TextureUsages, util::DeviceExt};

use crate::pipeline::Pipelines;

pub struct Gpu {
    pub name: String,
    pub subpixel_bits: u8,
    pub depth_format: TextureFormat,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub pipelines: Pipelines,
}

impl Gpu {
    pub fn open(depth_bits: u8) -> Result<Self> {
        let mut settings = wgpu::InstanceDescriptor::new_without_display_handle();
        settings.flags = wgpu::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER;
        let instance = wgpu::Instance::new(settings);
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))
            .context("no Vulkan driver loads; Debian's mesa-vulkan-drivers has one for the CPU")?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: wgpu::Features::DEPTH32FLOAT_STENCIL8
                    | wgpu::Features::DEPTH_CLIP_CONTROL
                    | wgpu::Features::CLIP_DISTANCES,
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;
        let info = adapter.get_info();
        // wgpu does not pass on Vulkan's subPixelPrecisionBits. These are what the drivers report.
        let subpixel_bits = if info.name.starts_with("SwiftShader") { 4 } else { 8 };
        let name = format!("{} {}", info.name, info.driver_info).trim_end().to_owned();
        let depth_format = match depth_bits {
            16 => TextureFormat::Depth16Unorm,
            _ => TextureFormat::Depth32FloatStencil8,
        };
        let pipelines = Pipelines::new(&device);
        Ok(Self { name, subpixel_bits, depth_format, device, queue, pipelines })
    }

    /// A texture to sample, from its levels.
    pub fn image(
        &self,
        size: [u32; 2],
        format: TextureFormat,
        levels: &[Vec<u8>],
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            mip_level_count: levels.len() as u32,
            ..flat(size, format, TextureUsages::empty())
        };
        let texture = self.device.create_texture_with_data(
            &self.queue,
            &descriptor,
            Default::default(),
            &levels.concat(),
        );
        texture.create_view(&Default::default())
    }

    /// A texture to draw to. An sRGB one can also be seen as its plain codes.
    pub fn target(&self, size: [u32; 2], format: TextureFormat, samples: u32) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            sample_count: samples,
            view_formats: &[format.remove_srgb_suffix()],
            ..flat(size, format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC)
        })
    }

    /// Runs `commands`, and returns the codes that `target` then holds, top row first.
    pub fn finish(
        &self,
        mut commands: wgpu::CommandEncoder,
        target: &wgpu::Texture,
    ) -> Result<Vec<u8>> {
        let row = target.width() * 4;
        let stride = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride) * u64::from(target.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout: rows_of(stride) };
        commands.copy_texture_to_buffer(target.as_image_copy(), destination, target.size());
        self.queue.submit([commands.finish()]);
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        mapped.recv()??;
        let padded = buffer.get_mapped_range(..)?;
        let rows: Vec<_> = padded.chunks(stride as usize).map(|r| &r[..row as usize]).collect();
        Ok(rows.concat())
    }
}

fn flat(
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: TextureUsages,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    }
}

fn rows_of(bytes: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(bytes), rows_per_image: None }
}
