//! Small random scenes that use every state, and lean towards ties.

use std::sync::Arc;

use refrast::{
    draw::*,
    glam::{Vec2, Vec3},
    scene::{
        BlendMode, Camera, DepthMode, Material, Mesh, Model, Placement, Scene, Transparency,
        primitive, rotation_degrees,
        sprite::{self, Clip, Content, Gradient, Node, Parent, Sprite, SpriteFrame, SpriteTexture},
    },
};

use crate::gpu::Dice;

pub fn draw_list(seed: u64) -> DrawList {
    let (dice, mut scene) = (&mut Dice::new(seed), Scene::default());
    let (width, height) = dice.pick(&[(64, 48), (48, 48), (75, 41)]);
    scene.size = Size::new(width, height).unwrap();
    (scene.color_space, scene.blend_space) = (dice.color_space(), dice.blend_space());
    scene.samples = dice.samples();
    scene.background = dice.color(4);
    scene.depth = dice.pick(&[
        DepthMode::PerPixel,
        DepthMode::PerPixel,
        DepthMode::BetweenCalls,
        DepthMode::PAINTER,
    ]);
    // Seen squarely, models on a grid put their edges through pixel centres and their faces in
    // one plane.
    let is_square = dice.one_in(3);
    let mut camera = match is_square {
        true => {
            Camera::look_at(Vec3::Z * 6.0, Vec3::ZERO, Projection::Orthographic { height: 6.0 })
        }
        false => Camera::look_at(
            dice.vector(-3.0, 3.0) + Vec3::Z * 4.0,
            dice.vector(-1.0, 1.0),
            Projection::Perspective { fov_y_degrees: 60.0 },
        ),
    };
    (camera.near, camera.far) = dice.pick(&[(0.1, 100.0), (0.01, 1000.0), (3.0, 7.0)]);
    scene.camera = Some(camera);
    scene.lights = (0..dice.below(4)).map(|_| dice.light()).collect();
    scene.fog = dice.maybe(3, Dice::fog);
    for index in 0..dice.below(7) {
        add_model(&mut scene, dice, index, is_square);
    }
    let mut parents = vec![Parent::Root];
    for index in 0..dice.below(10) {
        let node = node(dice, index, scene.color_space);
        let clips = matches!(node.content, Content::Clip(_));
        let id = scene.sprites.add(dice.pick(&parents), node).unwrap();
        if clips {
            let mut stencil =
                Node::new(format!("stencil {index}"), picture(dice, scene.color_space));
            stencil.position = Vec2::splat(dice.between(0.0, 12.0));
            scene.sprites.add(Parent::Stencil(id), stencil).unwrap();
            parents.extend([Parent::Node(id); 2]);
        }
    }
    refrast::plan::draw_list(&scene, &Default::default()).unwrap()
}

fn material(dice: &mut Dice) -> Material {
    use BlendMode::*;
    let mut material = Material::new("any");
    material.color = dice.color(3);
    material.texture = dice.one_in(2).then(|| Arc::new(dice.texture()));
    material.surface = dice.surface();
    if dice.one_in(4) {
        (material.surface.shading, material.pbr) = (Shading::Pbr, Some(Arc::new(dice.pbr())));
    }
    material.transparency = dice.pick(&[
        Transparency::Auto,
        Transparency::Opaque,
        Transparency::Blend,
        Transparency::Cutout { cutoff: 0.5 },
    ]);
    material.texel_alpha_threshold = dice.one_in(5).then_some(0.0);
    material.premultiply = dice.one_in(5);
    material.cull = dice.cull();
    if dice.one_in(4) {
        material.blend = dice.pick(&[Add, Subtract, Multiply, Average, Xor, DestinationOut]);
    }
    material
}

fn add_model(scene: &mut Scene, dice: &mut Dice, index: usize, is_square: bool) {
    let geometry = match dice.below(5) {
        0 => primitive::sphere(1.0, 12, 6),
        1 => primitive::torus(1.0, 0.4, 24, 12),
        2 => primitive::plane(Vec2::splat(dice.pick(&[3.0, 200.0])), [2, 3]),
        _ => primitive::cube(Vec3::splat(2.0)),
    };
    let mut geometry = geometry.unwrap();
    if dice.one_in(6) {
        geometry = dice.outline(&geometry);
    } else if dice.one_in(2) {
        let (uvs, normals) = (geometry.vertices().uvs.clone(), &geometry.vertices().normals);
        let sign = dice.pick(&[-1.0, 1.0]);
        let tangents = normals.iter().map(|&[x, y, z]| [z + y, 0.1, -x, sign]).collect();
        geometry = geometry.with_tangents(tangents).unwrap().with_uv_set(uvs).unwrap();
    }
    let mesh = Arc::new(Mesh::single("shape", geometry, Arc::new(material(dice))));
    let mut model = Model::new(format!("model {index}")).with_mesh(mesh.clone());
    let (position, angles) = (dice.vector(-2.0, 2.0), dice.vector(-180.0, 180.0));
    model.transform.position =
        if is_square { (position * 2.0).round() * 0.5 + 0.0625 } else { position };
    model.transform.rotation =
        rotation_degrees(if is_square { (angles / 90.0).round() * 90.0 } else { angles });
    model.transform.scale =
        dice.pick(&[Vec3::ONE, Vec3::ONE, Vec3::new(-1.0, 2.0, 0.5), Vec3::new(1.0, 0.002, 1.0)]);
    model.style.depth_bias = dice.pick(&[0.0, 0.0, 0.0, 0.5]);
    if dice.one_in(4) {
        let mut twin = model.clone();
        (twin.name, twin.color) = (format!("twin {index}").into(), dice.color(9));
        scene.add(twin, None).unwrap();
    }
    let id = scene.add(model, None).unwrap();
    for _ in 0..dice.pick(&[0, 0, 3]) {
        scene
            .add_instance(
                id,
                Placement::rotated(
                    mesh.clone(),
                    dice.vector(-180.0, 180.0),
                    dice.vector(-3.0, 3.0),
                ),
            )
            .unwrap();
    }
}

fn picture(dice: &mut Dice, space: ColorSpace) -> Content {
    let mut sprite = Sprite::new(SpriteFrame::whole(&SpriteTexture::new(dice.texture(), space)));
    sprite.size = dice.pick(&[None, Some(Vec2::splat(16.0)), Some(Vec2::new(32.0, 21.0))]);
    Content::Sprite(sprite)
}

fn node(dice: &mut Dice, index: usize, space: ColorSpace) -> Node {
    use sprite::BlendMode as Mode;
    let size = Vec2::new(20.0, dice.pick(&[20.0, 9.0]));
    let content = match dice.below(6) {
        0 => Content::ColorRect(size),
        1 => Content::Gradient(Gradient::new(size, dice.color(2), dice.color(2))),
        2 => {
            let mut clip = Clip::default();
            clip.inverted = dice.one_in(2);
            return Node::new(format!("clip {index}"), Content::Clip(clip));
        }
        _ => picture(dice, space),
    };
    let mut node = Node::new(format!("node {index}"), content);
    let (position, steps) =
        (dice.vector(-48.0, 48.0).truncate().abs(), dice.pick(&[1.0, 2.0, 1000.0]));
    node.position = (position * steps).round() / steps;
    node.rotation = Vec2::splat(dice.pick(&[0.0, 0.0, 45.0, 90.0, 17.3]));
    (node.color, node.opacity) = (dice.color(9), dice.pick(&[1.0, 0.5, 0.03]));
    let custom = Mode::Custom { color: dice.blend_equation(), alpha: dice.blend_equation() };
    node.blend = dice.pick(&[
        Mode::PremultipliedAlpha,
        Mode::PremultipliedAlpha,
        Mode::Alpha,
        Mode::Add,
        Mode::Multiply,
        Mode::Disabled,
        custom,
    ]);
    node
}
