//! Drawing a scene, and small scenes to draw.

use std::sync::Arc;

use refrast::draw::{
    Color, DrawList, Filter, Geometry, Image, Pick, Projection, Size, Texture, Vertices, Wrap,
};
use refrast::glam::{Affine3, Vec3};
use refrast::plan;
use refrast::raster::fixed::{Convention, Options, Pipeline, TriangleDepth, expand};
use refrast::raster::{Frame, Rasterizer, Renderer};
use refrast::scene::{Camera, DepthMode, Material, Mesh, Model, ModelId, Scene};

pub const RED: u16 = 0xf800;
pub const GREEN: u16 = 0x07e0;
pub const BLUE: u16 = 0x001f;

pub fn list_of(scene: &Scene) -> DrawList {
    plan::draw_list(scene, &plan::Options::default()).unwrap()
}

pub fn frame_of(list: &DrawList, rasterizer: Rasterizer) -> Frame {
    Renderer::new(rasterizer).render(list).unwrap().clone()
}

pub fn options(change: impl FnOnce(&mut Options)) -> Options {
    let mut options = Options::default();
    change(&mut options);
    options
}

/// The stored pixels and depth codes of a frame.
#[derive(Debug, Default, PartialEq)]
pub struct Stored {
    pub columns: usize,
    pub pixels: Vec<u16>,
    pub depth: Vec<u16>,
}

impl Stored {
    pub fn in_bands(pipeline: &mut Pipeline, list: &DrawList, buffer_pixels: usize) -> Self {
        let [columns, _] = pipeline.options_mut().stored_size(list.size());
        let mut stored = Self { columns: columns as usize, ..Self::default() };
        let (mut frame, mut buffer) =
            (pipeline.prepare(list).unwrap(), vec![0xdead; buffer_pixels]);
        while let Some(band) = frame.next_band(&mut buffer).unwrap() {
            stored.pixels.extend(band.pixels());
            stored.depth.extend(band.depth());
        }
        stored
    }

    pub fn whole(list: &DrawList, options: Options) -> Self {
        Self::in_bands(&mut Pipeline::new(options), list, list.size().pixels())
    }

    pub fn at(&self, column: usize, row: usize) -> u16 {
        self.pixels[row * self.columns + column]
    }

    pub fn levels(&self, column: usize, row: usize) -> [u16; 3] {
        let pixel = self.at(column, row);
        [pixel >> 11, pixel >> 5 & 63, pixel & 31]
    }

    pub fn count(&self, pixel: u16) -> usize {
        self.pixels.iter().filter(|&&stored| stored == pixel).count()
    }
}

pub fn draw(scene: &Scene, options: Options) -> Stored {
    Stored::whole(&list_of(scene), options)
}

pub fn pick(scene: &Scene, options: Options, x: u32, y: u32) -> Option<Pick> {
    Pipeline::new(options).prepare(&list_of(scene)).unwrap().pick(x, y)
}

/// The colour that is stored as exactly this pixel.
pub fn color(pixel: u16) -> Color {
    let level = |value: u16, most: f32| f32::from(value) / most;
    Color::rgb(level(pixel >> 11, 31.0), level(pixel >> 5 & 63, 63.0), level(pixel & 31, 31.0))
}

pub fn paint(pixel: u16) -> Arc<Material> {
    Arc::new(Material::unlit("paint", color(pixel)))
}

/// A square whose stored red is the column and whose green is the row.
pub fn ramp(side: u32, filter: Filter) -> Texture {
    let image = Image::from_fn(Size::new(side, side).unwrap(), |x, y| {
        let [r, g, b] = expand((x << 11 | y << 5) as u16);
        [r, g, b, 255]
    });
    Texture::new("ramp", image, filter, Wrap::Clamp)
}

pub fn add(
    scene: &mut Scene,
    name: &str,
    geometry: Geometry,
    material: impl Into<Arc<Material>>,
) -> ModelId {
    let mesh = Mesh::single(name, geometry, material.into());
    scene.add(Model::new(name).with_mesh(mesh), None).unwrap()
}

/// An orthographic view in which a world unit is a pixel, with the origin at the frame's centre.
pub fn flat_scene(width: u32, height: u32) -> Scene {
    let mut scene = Scene::default();
    scene.size = Size::new(width, height).unwrap();
    let lens = Projection::Orthographic { height: height as f32 };
    scene.camera = Some(Camera::new(Affine3::from_translation(Vec3::Z * 10.0), lens));
    scene
}

/// Jet's axes have z forward, so its points come here with z negated.
pub fn from_jet(x: i32, y: i32, z: i32) -> Vec3 {
    Vec3::new(x as f32, y as f32, -z as f32)
}

/// 160x120 with a focal length of 128, planes at 100 and 1,700, and 64 buckets.
pub fn jet_scene() -> Scene {
    let mut scene = Scene::default();
    scene.size = Size::new(160, 120).unwrap();
    scene.depth = DepthMode::PAINTER;
    let fov_y_degrees = (2.0 * libm::atan(60.0 / 128.0)).to_degrees() as f32;
    let mut camera = Camera::new(Affine3::IDENTITY, Projection::Perspective { fov_y_degrees });
    (camera.near, camera.far) = (100.0, 1700.0);
    scene.camera = Some(camera);
    scene
}

/// Jet's usual build: one depth for a triangle, the screen door, and no depth buffer.
pub fn jet_options() -> Options {
    options(|options| {
        options.convention = Convention::Jet;
        options.triangle_depth = TriangleDepth::Mean;
        options.screen_door = true;
        options.depth_buffer = false;
    })
}

/// A triangle 128 wide and high that faces the camera.
pub fn jet_triangle(normals: Vec<[f32; 3]>) -> Geometry {
    let positions = vec![[-64.0, -64.0, 0.0], [64.0, -64.0, 0.0], [0.0, 64.0, 0.0]];
    Geometry::new(Vertices { positions, normals, ..Vertices::default() }, vec![[0, 1, 2]]).unwrap()
}
