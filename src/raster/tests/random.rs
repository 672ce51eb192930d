//! Random draw lists that use every state, and every awkward kind of triangle.

use std::sync::Arc;

use glam::{Affine3, Quat, Vec3};

use super::{add_item, empty_list, open_call};
use crate::draw::*;

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: u32) -> u32 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(count)) >> 32) as u32
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * (self.below(1 << 24) as f32 / (1 << 24) as f32)
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    pub fn array<const N: usize>(&mut self, low: f32, high: f32) -> [f32; N] {
        [(); N].map(|()| self.between(low, high))
    }

    fn vector(&mut self, low: f32, high: f32) -> Vec3 {
        self.array(low, high).into()
    }

    fn color(&mut self) -> Color {
        [(); 4]
            .map(
                |()| {
                    if self.one_in(4) {
                        self.pick(&[0.0, 0.5, 1.0])
                    } else {
                        self.between(-0.1, 1.3)
                    }
                },
            )
            .into()
    }

    fn maybe<T>(&mut self, one_in: u32, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.one_in(one_in).then(|| make(self))
    }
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
    let mut list = empty_list(1 + dice.below(150), 1 + dice.below(100));
    list.color_space = dice.pick(&[ColorSpace::Gamma, ColorSpace::Linear]);
    list.background = dice.color();
    list.view.world_to_view = Affine3::from_translation(Vec3::new(0.0, 0.0, -3.0));
    (list.view.near, list.view.far) =
        (dice.pick(&[0.01, 0.5, 2.5]), dice.pick(&[4.0, 100.0, 100.0]));
    match dice.below(8) {
        0 | 1 => list.view.projection = Projection::Orthographic { height: 4.0 },
        2 => list.view.far = f32::INFINITY,
        _ => {}
    }
    list.lights = (0..dice.below(4)).map(|_| light(dice)).collect();
    list.fog = dice.maybe(2, fog);
    // Calls between which runs may be shuffled cannot keep state from one call to the next.
    let shuffled = dice.one_in(5);
    for _ in 0..1 + dice.below(8) {
        let state = match list.states.last() {
            Some(last) if dice.one_in(4) => last.clone(),
            _ => state(dice, shuffled),
        };
        let space = state.space;
        open_call(&mut list, state);
        list.calls.last_mut().unwrap().clear_stencil =
            if !shuffled && dice.one_in(4) { dice.below(4) as u8 } else { 0 };
        for _ in 0..1 + dice.below(3) {
            let transform = placement(dice, space, list.size);
            let item = add_item(&mut list, geometry(dice), transform, dice.color());
            let all = list.items[item as usize].triangles.clone();
            if shuffled || dice.one_in(4) {
                all.rev().for_each(|triangle| list.push_run(item, triangle..triangle + 1));
            } else {
                list.push_run(item, all);
            }
        }
    }
    for at in (1..list.runs.len()).filter(|_| shuffled) {
        list.runs.swap(at, dice.below(at as u32 + 1) as usize);
    }
    list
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

pub fn geometry(dice: &mut Dice) -> Geometry {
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
    triangles.extend([triangles[0], [(); 3].map(|()| dice.below(3 * count))]);
    let mut some = || if dice.one_in(3) { 0 } else { vertices };
    let counts = [some(), some(), some()];
    let normals =
        (0..counts[0]).map(|k| if k == 4 { [0.0; 3] } else { dice.array(-1.0, 1.0) }).collect();
    // On the screen, that gives a texture 16 wide one texel to a pixel.
    let uvs_follow = dice.one_in(3);
    let uv =
        |&[x, y, _]: &[f32; 3]| if uvs_follow { [x, y] } else { dice.array(-uv_reach, uv_reach) };
    let uvs = positions[..counts[1]].iter().map(uv).collect();
    let mut colors: Vec<_> = (0..counts[2]).map(|_| dice.color().to_array()).collect();
    if dice.one_in(2) {
        colors.chunks_mut(3).for_each(|corners| corners.fill(corners[0]));
    }
    Geometry::new(Vertices { positions, normals, uvs, colors }, triangles).unwrap()
}

pub fn state(dice: &mut Dice, shuffled: bool) -> State {
    let tests = [DepthTest::Off, DepthTest::Less, DepthTest::Less, DepthTest::LessThanEarlierCalls];
    let bias = DepthBias { distance: 0.0, offset: dice.pick(&[0.0, 0.0, 0.01, -0.3]) };
    let mask = dice.below(4) as u8;
    let stencil =
        Stencil { mask, value: mask & dice.below(4) as u8, set: dice.pick(&[0, 0, 1, 2]) };
    State {
        space: if dice.one_in(5) { Space::Screen } else { Space::World },
        cull: dice.pick(&[Cull::None, Cull::None, Cull::Back, Cull::Front]),
        texture: dice.maybe(2, texture),
        texture_mode: if dice.one_in(5) { TextureMode::AlphaOnly } else { TextureMode::Modulate },
        surface: Surface {
            shading: dice.pick(&[Shading::Unlit, Shading::Flat, Shading::Gouraud, Shading::Phong]),
            facing: dice.pick(&[Facing::Seen, Facing::Normal, Facing::Both, Facing::Light]),
            diffuse: dice.between(0.2, 1.2),
            specular: dice.pick(&[0.0, 0.7]),
            shininess: dice.pick(&[0, 1, 5, 32, 300]),
            emissive: dice.vector(0.0, 0.2),
        },
        fogged: dice.one_in(3),
        shader: dice
            .maybe(12, |_| CustomShader { program: Arc::new(Stripes), uniforms: Arc::default() }),
        texel_alpha_threshold: dice.maybe(8, |dice| dice.pick(&[0.0, 0.4, 1.0])),
        alpha_cutoff: dice.maybe(6, |dice| dice.pick(&[0.2, 0.5])),
        topology: Default::default(),
        pbr: None,
        premultiply: false,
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
            2 | 3 => Blend::Equations { color: equation(dice), alpha: equation(dice) },
            4 => Blend::Xor,
            _ => Blend::Replace,
        },
    }
}

fn equation(dice: &mut Dice) -> BlendEquation {
    use BlendFactor::*;
    let factors = [
        Zero,
        One,
        Half,
        SourceColor,
        OneMinusSourceColor,
        SourceAlpha,
        OneMinusSourceAlpha,
        DestinationColor,
        OneMinusDestinationColor,
        DestinationAlpha,
        OneMinusDestinationAlpha,
    ];
    let op = dice.pick(&[BlendOp::Add, BlendOp::Subtract, BlendOp::ReverseSubtract]);
    BlendEquation { source: dice.pick(&factors), destination: dice.pick(&factors), op }
}

fn texture(dice: &mut Dice) -> Arc<Texture> {
    let sides = [1, 2, 3, 7, 16, 16, 41];
    let size = Size::new(dice.pick(&sides), dice.pick(&sides)).unwrap();
    let image = Image::from_fn(size, |_, _| {
        [(); 4].map(|()| dice.below(340).saturating_sub(40).min(255) as u8)
    });
    let (filters, wraps) =
        ([Filter::Nearest, Filter::Bilinear], [Wrap::Repeat, Wrap::Clamp, Wrap::Mirror]);
    let mut texture = Texture::new("texture", image, dice.pick(&filters), dice.pick(&wraps));
    (texture.min_filter, texture.wrap_v) = (dice.pick(&filters), dice.pick(&wraps));
    Arc::new(texture)
}

fn light(dice: &mut Dice) -> Light {
    let (color, direction) = (dice.vector(0.0, 1.0), dice.vector(-1.0, 1.0).normalize());
    let falloffs = [
        Falloff::None,
        Falloff::Soft,
        Falloff::Bounded { range: 3.0 },
        Falloff::InverseSquare { range: 4.0 },
        Falloff::InverseSquare { range: f32::INFINITY },
    ];
    match dice.below(4) {
        0 => Light::Ambient { color },
        1 => Light::Directional { color, direction },
        _ => Light::Point {
            color,
            position: dice.vector(-2.0, 2.0),
            falloff: dice.pick(&falloffs),
            cone: dice.maybe(2, |dice| Cone {
                direction,
                cos_inner: dice.pick(&[0.2, 0.8]),
                cos_outer: 0.2,
            }),
        },
    }
}

fn fog(dice: &mut Dice) -> Fog {
    let mode = dice.pick(&[FogMode::Mix, FogMode::Add, FogMode::Subtract, FogMode::Fade]);
    let curve =
        dice.pick(&[FogCurve::Linear, FogCurve::Smooth, FogCurve::OutCircle, FogCurve::InCircle]);
    Fog {
        mode,
        color: dice.color(),
        start: 2.0,
        end: dice.pick(&[2.0, 4.0, 6.0]),
        curve,
        window: None,
    }
}
