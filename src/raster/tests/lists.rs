//! Random draw lists that use every state, and every awkward kind of triangle.

use std::sync::Arc;

use glam::{Affine3, Quat, Vec2, Vec3};

use super::random::Dice;
use super::{add_item, draw, empty_list, open_call};
use crate::draw::*;

/// Channels are often 0, 0.5 or 1, and at times out of range.
fn color(dice: &mut Dice) -> Color {
    let mut channel = || match dice.one_in(4) {
        true => dice.pick(&[0.0, 0.5, 1.0]),
        false => dice.between(-0.1, 1.3),
    };
    [(); 4].map(|()| channel()).into()
}

struct Stripes;

impl FragmentShader for Stripes {
    fn name(&self) -> &str {
        "stripes"
    }

    fn shade(&self, fragment: &Fragment<'_>) -> Option<Color> {
        let [x, y] = fragment.pixel;
        (!(x + 2 * y).is_multiple_of(5))
            .then(|| fragment.color * (fragment.sample)([fragment.uv[1], fragment.uv[0]]))
    }
}

pub fn list(dice: &mut Dice) -> DrawList {
    let mut list = empty_list(1 + dice.below(150) as u32, 1 + dice.below(100) as u32);
    (list.color_space, list.blend_space) = (dice.color_space(), dice.blend_space());
    list.samples = dice.samples();
    list.background = color(dice);
    list.view.world_to_view = Affine3::from_translation(Vec3::new(0.0, 0.0, -3.0));
    (list.view.near, list.view.far) =
        (dice.pick(&[0.01, 0.5, 2.5]), dice.pick(&[4.0, 100.0, 100.0]));
    match dice.below(8) {
        0 | 1 => list.view.projection = Projection::Orthographic { height: 4.0 },
        2 => list.view.far = f32::INFINITY,
        _ => {}
    }
    list.lights = (0..dice.below(4)).map(|_| dice.light()).collect();
    list.fog = dice.maybe(2, Dice::fog);
    if let Some(fog) = list.fog.as_mut().filter(|_| dice.one_in(4)) {
        fog.end = fog.start;
    }
    // Calls between which runs may be shuffled cannot keep state from one call to the next.
    let shuffled = dice.one_in(5);
    for _ in 0..1 + dice.below(8) {
        let state = match list.states.last() {
            Some(last) if dice.one_in(4) => last.clone(),
            _ => state(dice, shuffled),
        };
        let (space, topology) = (state.space, state.topology);
        open_call(&mut list, state);
        list.calls.last_mut().unwrap().clear_stencil =
            if !shuffled && dice.one_in(4) { dice.below(4) as u8 } else { 0 };
        for _ in 0..1 + dice.below(3) {
            let transform = placement(dice, space, list.size);
            let item = add_item(&mut list, geometry(dice, topology), transform, color(dice));
            list.items[item as usize].texture = dice.maybe(8, |dice| Arc::new(dice.texture()));
            let all = list.items[item as usize].triangles.clone();
            if shuffled || dice.one_in(4) {
                all.rev().for_each(|triangle| list.push_run(item, triangle..triangle + 1));
            } else {
                list.push_run(item, all);
            }
        }
    }
    for at in (1..list.runs.len()).filter(|_| shuffled) {
        list.runs.swap(at, dice.below(at + 1));
    }
    list
}

/// Adds a call with an upright sprite, mostly of its texels' own size.
pub fn sprite(dice: &mut Dice, list: &mut DrawList) {
    let size = Size::new(1 + dice.below(90) as u32, 1 + dice.below(40) as u32).unwrap();
    let code =
        |dice: &mut Dice| if dice.one_in(3) { dice.pick(&[0, 255]) } else { dice.below(256) as u8 };
    let image = Image::from_fn(size, |_, _| [(); 4].map(|()| code(dice)));
    let filter = dice.pick(&[Filter::Nearest, Filter::Bilinear]);
    let texture = Texture::new("sheet", image, filter, dice.pick(&[Wrap::Clamp, Wrap::Repeat]));
    let sides = Vec2::new(size.width() as f32, size.height() as f32);
    let [margin, more] = [(); 2]
        .map(|()| Vec2::from([(); 2].map(|()| dice.pick(&[0.0, 0.0, 0.0, 0.0, 1.0, 5.0, -1.0]))));
    let part = Vec2::from([(); 2].map(|()| dice.pick(&[0.0, 0.0, 0.0, 0.0, 0.5, 0.25, 0.499])));
    let at = Vec2::from(dice.array(-30.0, 100.0)).floor() + part;
    let (extent, stretch) =
        (sides - margin - more, dice.pick(&[1.0, 1.0, 1.0, 1.0, 1.01, -1.0, 2.0, 0.5, 3.3]));
    let height = dice.pick(&[1.0, 1.0, stretch]);
    let mut corners = [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO];
    corners.rotate_left(dice.below(4));
    let place = |corner: Vec2| at + corner * extent * Vec2::new(stretch, -height);
    let mut vertices =
        Vertices::from(corners.map(|corner| place(corner).extend(0.0).to_array()).to_vec());
    vertices.uvs = corners.map(|corner| ((margin + corner * extent) / sides).to_array()).to_vec();
    let other = state(dice, false);
    let premultiplied = Blend::factors(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
    let plain = State {
        space: Space::Screen,
        texture: Some(Arc::new(texture)),
        blend: dice.pick(&[Blend::OVER, premultiplied, other.blend]),
        depth: Depth { write: false, ..other.depth },
        stencil: other.stencil,
        premultiply: other.premultiply,
        ..State::default()
    };
    let geometry = Geometry::new(vertices, vec![[0, 1, 2], [0, 2, 3]]).unwrap();
    let tint = if dice.one_in(3) { color(dice) } else { Color::WHITE };
    draw(list, plain, geometry, tint);
}

fn placement(dice: &mut Dice, space: Space, size: Size) -> Affine3 {
    if space == Space::Screen {
        // Half pixels put edges exactly on pixel centres.
        let center = Vec3::new(size.width() as f32 / 2.0, size.height() as f32 / 2.0, 0.0);
        return Affine3::from_translation(center) * Affine3::from_scale(Vec3::splat(16.0));
    }
    let scale =
        dice.vector(0.5, 1.5) * dice.pick(&[1.0, 1.0, 1.0, 1.0, 1.0, -1.0, -1.0, 0.0, 1e4, 1e20]);
    let turn = Quat::from_scaled_axis(dice.vector(-2.0, 2.0));
    Affine3::from_scale_rotation_translation(scale, turn, dice.vector(-0.5, 0.5))
}

fn geometry(dice: &mut Dice, topology: Topology) -> Geometry {
    let (count, reach) =
        dice.pick(&[(3, 3.0), (6, 1.5), (40, 0.4), (200, 0.06), (2, 300.0), (5, 12.0)]);
    let (on_grid, slivers) = (dice.one_in(3), dice.one_in(8));
    let mut positions = Vec::new();
    for _ in 0..count {
        let center = dice.vector(-2.0, 2.0);
        let mut corners = [(); 3].map(|()| center + dice.vector(-reach, reach));
        if slivers {
            corners[2] = corners[0].midpoint(corners[1]) + dice.vector(-0.01, 0.01);
        }
        positions.extend(
            corners.map(|p| if on_grid { (p * 32.0).round() / 32.0 } else { p }.to_array()),
        );
    }
    let vertices = positions.len();
    let uv_reach = dice.pick(&[0.2, 1.0, 3.0, 3.0, 1e7, 1e38]);
    let mut triangles: Vec<_> = (0..count).map(|k| [3 * k, 3 * k + 1, 3 * k + 2]).collect();
    triangles.extend([triangles[0], [(); 3].map(|()| dice.below(3 * count as usize) as u32)]);
    let mut some = || if dice.one_in(3) { 0 } else { vertices };
    let counts = [some(), some(), some(), some(), some()];
    let normals =
        (0..counts[0]).map(|k| if k == 4 { [0.0; 3] } else { dice.array(-1.0, 1.0) }).collect();
    // On the screen, that gives a texture 16 wide one texel to a pixel.
    let uvs_follow = dice.one_in(3);
    let uv =
        |&[x, y, _]: &[f32; 3]| if uvs_follow { [x, y] } else { dice.array(-uv_reach, uv_reach) };
    let uvs = positions[..counts[1]].iter().map(uv).collect();
    let mut colors: Vec<_> = (0..counts[2]).map(|_| color(dice).to_array()).collect();
    if dice.one_in(2) {
        colors.chunks_mut(3).for_each(|corners| corners.fill(corners[0]));
    }
    for [a, b, c] in &mut triangles {
        (*b, *c) = match topology {
            Topology::Triangles => (*b, *c),
            Topology::Lines => (*b, *b),
            Topology::Points => (*a, *a),
        };
    }
    Geometry::new(Vertices { positions, normals, uvs, colors }, triangles)
        .and_then(|made| {
            made.with_tangents((0..counts[3]).map(|_| dice.array(-1.0, 1.0)).collect())
        })
        .and_then(|made| made.with_uv_set((0..counts[4]).map(|_| dice.array(-2.0, 2.0)).collect()))
        .unwrap()
}

pub fn state(dice: &mut Dice, shuffled: bool) -> State {
    let tests = [DepthTest::Off, DepthTest::Less, DepthTest::Less, DepthTest::LessThanEarlierCalls];
    let bias = DepthBias { distance: 0.0, offset: dice.pick(&[0.0, 0.0, 0.01, -0.3]) };
    let mask = dice.below(4) as u8;
    let stencil =
        Stencil { mask, value: mask & dice.below(4) as u8, set: dice.pick(&[0, 0, 1, 2]) };
    let pbr = dice.one_in(4);
    State {
        space: if dice.one_in(5) { Space::Screen } else { Space::World },
        topology: match dice.below(10) {
            0 => Topology::Lines,
            1 => Topology::Points,
            _ => Topology::Triangles,
        },
        cull: dice.cull(),
        texture: dice.maybe(2, |dice| Arc::new(dice.texture())),
        texture_mode: if dice.one_in(5) { TextureMode::AlphaOnly } else { TextureMode::Modulate },
        surface: match dice.surface() {
            surface if pbr => Surface { shading: Shading::Pbr, ..surface },
            surface => surface,
        },
        pbr: (pbr != dice.one_in(8)).then(|| Arc::new(dice.pbr())),
        premultiply: dice.one_in(6),
        fogged: dice.one_in(3),
        shader: dice
            .maybe(12, |_| CustomShader { program: Arc::new(Stripes), uniforms: Arc::default() }),
        texel_alpha_threshold: dice.maybe(8, |dice| dice.pick(&[0.0, 0.4, 1.0])),
        alpha_cutoff: dice.maybe(6, |dice| dice.pick(&[0.2, 0.5])),
        stands_in_for: None,
        force_opaque: dice.one_in(2),
        depth: Depth {
            test: dice.pick(&tests[..if shuffled { 3 } else { 4 }]),
            write: !dice.one_in(4),
            bias,
        },
        stencil: if dice.one_in(4) { stencil } else { Stencil::default() },
        blend: match dice.below(9) {
            0 => Blend::OVER,
            1 => Blend::factors(BlendFactor::One, BlendFactor::OneMinusSourceAlpha),
            2 | 3 => {
                Blend::Equations { color: dice.blend_equation(), alpha: dice.blend_equation() }
            }
            4 => Blend::Xor,
            _ => Blend::Replace,
        },
    }
}
