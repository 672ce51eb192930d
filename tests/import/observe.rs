//! What a loaded model holds, and what it shows.

use std::path::{Path, PathBuf};

use refrast::{
    draw::{Color, ColorSpace, DrawList, Geometry, Image, Size},
    format::model::Loaded,
    glam::Vec3,
    plan,
    raster::{Rasterizer, Renderer},
    scene::{Material, Model, Part},
};

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];

pub fn corpus(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/import").join(path)
}

pub trait Observe {
    fn loaded(&self) -> &Loaded;

    fn names(&self) -> Vec<&str> {
        self.loaded().scene.models().map(|(_, model)| &*model.name).collect()
    }

    fn model(&self, name: &str) -> &Model {
        let scene = &self.loaded().scene;
        scene.model(scene.find(name).unwrap()).unwrap()
    }

    fn parts(&self) -> Vec<&Part> {
        let meshes = self.loaded().scene.models().filter_map(|(_, model)| model.mesh.as_ref());
        meshes.flat_map(|mesh| mesh.parts()).collect()
    }

    /// The first part's.
    fn geometry(&self) -> &Geometry {
        self.parts()[0].geometry()
    }

    /// The first part's.
    fn material(&self) -> &Material {
        self.parts()[0].material().unwrap()
    }

    fn warned(&self) -> Vec<String> {
        self.loaded().warnings.iter().map(ToString::to_string).collect()
    }

    fn list(&self) -> DrawList {
        let options = plan::Options::new().with_culling(false);
        plan::draw_list(&self.loaded().scene, &options).unwrap()
    }

    /// Every triangle that is drawn, in the world.
    fn world_triangles(&self) -> Vec<[Vec3; 3]> {
        world_triangles(&self.list())
    }

    /// A square picture.
    fn picture(&self, side: u32) -> Image {
        let mut scene = self.loaded().scene.clone();
        scene.size = Size::new(side, side).unwrap();
        let list = plan::draw_list(&scene, &Default::default()).unwrap();
        Renderer::new(Rasterizer::Reference).render(&list).unwrap().to_image()
    }

    fn center(&self) -> [u8; 4] {
        self.picture(9).get(4, 4).unwrap()
    }
}

impl Observe for Loaded {
    fn loaded(&self) -> &Loaded {
        self
    }
}

pub fn world_triangles(list: &DrawList) -> Vec<[Vec3; 3]> {
    let mut all = Vec::new();
    for item in list.items() {
        let geometry = list.geometry(item);
        let place = |corner: u32| {
            item.transform.transform_point3(geometry.vertices().positions[corner as usize].into())
        };
        all.extend(item.triangles.clone().map(|t| geometry.triangles()[t as usize].map(place)));
    }
    all
}

/// The 8-bit code that shows an amount of linear light.
pub fn code(linear: f32) -> u8 {
    ColorSpace::Linear.codes(Color::rgb(linear, 0.0, 0.0))[0]
}

#[track_caller]
pub fn assert_near(found: impl Into<Vec3>, expected: [f32; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(expected.into(), 1e-4), "{found} is not {expected:?}");
}
