//! What holds for a whole frame: camera, lights, fog, depth and limits.

use super::material::Shading;
use super::placing::Orientation;
use super::value::{Auto, Color, Count, Distance, Either, NonNegative, Positive, Samples};
use crate::draw;
use crate::format::scene_file::json::{At, Edit, choice, object, one_of};
use crate::scene::{self, DepthMode};

choice! {
    /// How near triangles come to hide far ones.
    Depth(DepthMode) {
        "per_pixel" => DepthMode::PerPixel,
        "between_calls" => DepthMode::BetweenCalls,
        "painter" => DepthMode::PAINTER,
    }
    /// The point by which a transparent part is sorted: its model's origin, or its bounds' centre.
    TransparentOrder(scene::TransparentOrder) {
        "model_origin" => scene::TransparentOrder::ModelOrigin,
        "part_center" => scene::TransparentOrder::PartCenter,
    }
    /// What blending and resolving act on in the linear colour space: light, or sRGB codes.
    BlendSpace(draw::BlendSpace) {
        "linear" => draw::BlendSpace::Linear,
        "encoded" => draw::BlendSpace::Encoded,
    }
    /// How a light weakens with distance.
    Falloff(draw::Falloff) {
        "none" => draw::Falloff::None,
        "inverse_square" => draw::Falloff::InverseSquare { range: f32::INFINITY },
        "soft" => draw::Falloff::Soft,
        "soft_bounded" => draw::Falloff::SoftBounded { range: f32::INFINITY },
        "bounded" => draw::Falloff::Bounded { range: f32::INFINITY },
    }
    /// What fog does to a fragment.
    FogMode(draw::FogMode) {
        "mix" => draw::FogMode::Mix,
        "add" => draw::FogMode::Add,
        "subtract" => draw::FogMode::Subtract,
        "fade" => draw::FogMode::Fade,
    }
    /// How fog grows from its start to its end.
    FogCurve(draw::FogCurve) {
        "linear" => draw::FogCurve::Linear,
        "smooth" => draw::FogCurve::Smooth,
        "out_circle" => draw::FogCurve::OutCircle,
        "in_circle" => draw::FogCurve::InCircle,
    }
}

one_of! {
    /// A camera's lens.
    enum Lens: AtMostOne {
        /// Distant things look smaller. The default.
        "perspective" => Perspective(Perspective),
        /// Parallel lines stay parallel.
        "orthographic" => Orthographic(Orthographic),
    }

    /// A light's kind.
    enum LightKind: ExactlyOne {
        /// The same from every side.
        "ambient" => Ambient(Glow),
        /// From all around, in one colour from above and another from below.
        "sky" => Sky(Sky),
        /// Parallel rays.
        "directional" => Directional(Directional),
        /// Rays from one point.
        "point" => Point(Point),
        /// Rays from one point, within a cone.
        "spot" => Spot(Spot),
    }
}

object! {
    /// Settings of the whole scene. What is left out stays as it is.
    struct Settings {
        /// Opaque black by default. With any other alpha, the picture has an alpha channel.
        background: Option<Color>,
        /// The samples in each pixel: 1, the default, or 4.
        samples: Option<Samples>,
        /// `linear` by default. The `gamma` colour space ignores it.
        blend_space: Option<BlendSpace>,
        /// `false` gives every texture its base filter.
        mipmaps: Option<bool>,
        /// Replaces every material's shading.
        shading: Edit<Shading>,
        /// `per_pixel` by default.
        depth: Option<Depth>,
        /// How many buckets `painter` sorts into, up to 65,536. 64 by default.
        depth_buckets: Option<At<Count>>,
        /// Sorts each part's triangles by depth where the depth mode would not.
        sort_triangles: Option<bool>,
        /// `model_origin` by default.
        transparent_order: Option<TransparentOrder>,
        /// The most that one draw call holds.
        limits: Option<Limits>,
        /// `auto` frames the models. So does none, unless an included file has one.
        camera: Edit<Either<Auto, Camera>>,
        /// With none, every surface is unlit.
        lights: Option<At<Vec<Light>>>,
        /// Fog, by distance along the camera's axis.
        fog: Edit<Fog>,
        /// Added to every model's level of detail.
        lod_bias: Option<i32>,
    }

    /// The most that one draw call holds. Reaching a limit exactly is allowed.
    struct Limits {
        /// A model's triangles. 21,845 by default.
        triangles: Option<Count>,
        /// A model's vertices, at least 3. 65,535 by default.
        vertices: Option<At<u32>>,
        /// A sprite batch's vertices, at least 3. 65,536 by default.
        sprite_vertices: Option<At<u32>>,
        /// A sprite batch's textures. 1 by default.
        textures: Option<Count>,
    }

    /// Where the scene is seen from. Unturned, a camera looks along -z.
    struct Camera includes(lens: Option<Lens>, turn: Orientation) {
        /// By default, far enough back from `look_at` to see all the models.
        position: Option<[f32; 3]>,
        /// The point in the middle of the picture. The origin by default.
        look_at: Option<At<[f32; 3]>>,
        /// The direction that is up in the picture.
        up: [f32; 3] = [0.0, 1.0, 0.0],
        /// The distance of the near plane. 0.1 by default.
        near: Option<f32>,
        /// The distance of the far plane. By default 100, or the power of 10 that holds the models.
        far: Option<Distance>,
    }

    /// A perspective lens.
    struct Perspective {
        /// The full vertical field of view, in degrees. 60 by default.
        fov_y: Option<f32>,
        /// In its place, the full horizontal one.
        fov_x: Option<At<f32>>,
    }

    /// An orthographic lens.
    struct Orthographic {
        /// The full height seen. By default, enough for all the models.
        height: Option<Positive>,
    }

    /// A light, in world space.
    struct Light includes(kind: Option<LightKind>) {}

    /// A light's colour and strength.
    struct Glow {
        /// White by default.
        color: Color,
        /// Multiplies the colour. Full strength by default.
        intensity: Option<NonNegative>,
    }

    /// Light from all around, which physically based surfaces reflect.
    struct Sky {
        /// The colour from straight up. White by default.
        above: Color,
        /// The colour from straight down. Black by default.
        below: Color = Color::BLACK,
        /// Multiplies both colours. 1 by default.
        intensity: NonNegative = NonNegative(1.0),
    }

    /// Parallel rays.
    struct Directional includes(glow: Glow) {
        /// The way the light travels. By default, the way that an unturned camera looks.
        direction: Option<[f32; 3]>,
        /// In its place, where the light comes from: degrees from +x towards +z.
        azimuth: Option<f32>,
        /// With `azimuth`, degrees above the horizon.
        elevation: Option<f32>,
    }

    /// Rays from one point.
    struct Point includes(glow: Glow) {
        /// Where the light is.
        position: [f32; 3] = [0.0, 0.0, 0.0],
        /// `inverse_square` by default. `soft` and `soft_bounded` are Tetra3D's.
        falloff: Option<Falloff>,
        /// Where an `inverse_square`, `soft_bounded` or `bounded` light ends.
        range: Option<At<Positive>>,
    }

    /// Rays from one point, within a cone.
    struct Spot includes(point: Point) {
        /// The way the light points.
        direction: [f32; 3] = [0.0, 0.0, -1.0],
        /// Degrees from the axis within which the light is at full strength.
        inner_angle: f32 = 0.0,
        /// Degrees from the axis beyond which there is none.
        outer_angle: f32 = 45.0,
    }

    /// Fog.
    struct Fog requires(end) {
        /// `mix` by default.
        mode: FogMode,
        /// By default the background's.
        color: Option<Color>,
        /// The distance at which there is none.
        start: f32 = 0.0,
        /// The distance at which it is complete.
        end: f32,
        /// `linear` by default.
        curve: FogCurve,
        /// The amount of fog then goes through a smooth step from the first value to the second.
        window: Option<[f32; 2]>,
    }
}

impl Camera {
    /// Whether it leaves out something that is worked out from the models.
    pub fn goes_by_models(&self) -> bool {
        let no_height =
            matches!(&self.lens, Some(Lens::Orthographic(lens)) if lens.height.is_none());
        self.position.is_none() || self.far.is_none() || no_height
    }
}
