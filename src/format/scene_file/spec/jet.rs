//! A scene in the Jet engine's own terms: its axes, its numbers and its configuration's switches.

use glam::{Mat3, Vec3};

use super::value::Flag;
use crate::format::scene_file::json::{At, Result, object};
use crate::raster::fixed::{Convention, Field, Options, Texturing, TriangleDepth};
use crate::scene::{Transform, rotation_degrees};

object! {
    /// Says that the scene is written in Jet's axes and with its defaults, and is drawn by its rules.
    struct Jet {
        /// The switches of `JetConfig.hpp`. One that is left out is 0.
        config: Config,
        /// Jet's count of frames, which under `FIELD_BUFFERS` says which rows are drawn.
        frame: u32 = 0,
        /// `true` takes numbers as Jet holds them: Q10 normals and `uvs`, and strengths up to 255.
        raw_numbers: bool = false,
    }

    /// Jet's switches.
    struct Config includes(inert: Inert, unsupported: Unsupported) {
        /// One depth for each triangle, its mean.
        fast_z as "FAST_Z": Flag,
        /// With `FAST_Z`, its farthest corner's.
        lazy_z as "LAZY_Z": Flag,
        /// A depth buffer, in place of the painter's order alone.
        z_buffering as "Z_BUFFERING": Flag,
        /// Sorts each mesh's triangles.
        sort_triangles as "SORT_TRIANGLES": Flag,
        /// A stipple in place of blending.
        screen_door as "SCREEN_DOOR_ALPHA": Flag,
        /// Drops triangles whose box collapses.
        skip_zero_area as "SKIP_ZERO_AREA_TRIANGLES": Flag,
        /// Without it, the scene's lights are ignored.
        lighting as "LIGHTING": Flag,
        /// Without it, materials' textures are ignored.
        texture_mapping as "TEXTURE_MAPPING": Flag,
        /// Perspective-correct texturing, in place of affine.
        perspective as "PERSPECTIVE_CORRECT_TEXTURES": Flag,
        /// Models' textures are bilinear by default, not nearest.
        bilinear as "BILINEAR_FILTER": Flag,
        /// Even columns only.
        half_width as "HALF_WIDTH_BUFFERS": Flag,
        /// Every other row only.
        fields as "FIELD_BUFFERS": Flag,
        /// Fades things out from `depthFogNear` to `depthFogFar`, where those are given.
        depth_fade as "DEPTH_ALPHA_BLEND": Flag,
        /// Where the fade starts.
        fog_near as "depthFogNear": Option<At<f32>>,
        /// Where it is complete.
        fog_far as "depthFogFar": Option<At<f32>>,
    }
}

/// Declares switches that are only read, so that a whole configuration can be pasted.
macro_rules! switches {
    ($(#[doc = $doc:literal] $name:ident: $type:ty, $key_doc:literal { $($key:ident $text:literal)+ })+) => {$(
        object! {
            #[doc = $doc]
            struct $name {
                $(#[doc = $key_doc] $key as $text: $type,)+
            }
        }
    )+};
}

switches! {
    /// Switches that change no pixel of what is supported.
    Inert: Option<f32>, "It changes nothing here." {
        world_scale "JET32_WORLD_SCALE" instancing "JET_MESH_INSTANCING" picks "MAX_PICK_QUERIES"
        tile_width "TILE_WIDTH" tile_height "TILE_HEIGHT" reverse "SORT_SCENE_REVERSE"
        float_angles "FLOAT_CAMERA_ANGLES" sines "FLOAT_SIN_CACHE_SCALE"
        tangents "FLOAT_TAN_CACHE_SCALE" reflect "SSR_FIELD_REFLECT"
        scanlines "CRT_SCANLINE_INTENSITY" blur "MOTION_BLUR_STRENGTH" offset "CHROMATIC_OFFSET"
        blocks "PIXELATE_SIZE" bands "CELLSHADING_CELL_BITS"
        reconstruction "CHECKERBOARD_RECONSTRUCTION" bright_near "zBrightNear"
        bright_far "zBrightFar" bright_scale "zBrightScale"
    }
    /// Switches for what refrast does not draw.
    Unsupported: Option<super::value::Off>, "It has to be 0." {
        tiles "RENDER_TILE_BUFFER" noise "NOISE_ALPHA" objects "SORT_SCENE_OBJECTS"
        brightness "Z_BRIGHTNESS" checkerboard "CHECKERBOARD_MODE" overdraw "DEBUG_OVERDRAW"
        crt "POSTFX_CRT" cells "POSTFX_CELLSHADING" antialiasing "POSTFX_ANTIALIASING"
        bloom "POSTFX_BLOOM" blur "POSTFX_MOTION_BLUR" chromatic "POSTFX_CHROMATIC"
        pixelate "POSTFX_PIXELATE"
    }
}

impl Jet {
    pub fn options(&self) -> Options {
        let config = &self.config;
        Options {
            convention: Convention::Jet,
            depth_buffer: config.z_buffering.0,
            texturing: if config.perspective.0 {
                Texturing::Perspective
            } else {
                Texturing::Affine
            },
            screen_door: config.screen_door.0,
            triangle_depth: match (config.fast_z.0, config.lazy_z.0) {
                (false, _) => TriangleDepth::PerPixel,
                (true, false) => TriangleDepth::Mean,
                (true, true) => TriangleDepth::Farthest,
            },
            half_width: config.half_width.0,
            field: config.fields.0.then(|| Field::of_frame(self.frame)),
            skip_zero_area: Some(config.skip_zero_area.0),
        }
    }

    /// The distances between which things fade out, if they do.
    pub fn fade(&self) -> Result<Option<[f32; 2]>> {
        match (self.config.fog_near, self.config.fog_far) {
            (None, None) => Ok(None),
            (Some(near), Some(far)) if *near < *far && (*far - *near).is_finite() => {
                Ok(self.config.depth_fade.0.then_some([*near, *far]))
            }
            (Some(given), _) | (_, Some(given)) => {
                given.at.fail("`depthFogNear` needs a `depthFogFar` that lies beyond it")
            }
        }
    }
}

/// What a file's numbers mean. Each conversion of axes is its own inverse.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    jet: bool,
    raw: bool,
    untextured: bool,
}

/// 1 in Jet's normals, texture coordinates and sines.
const Q10: f32 = 1024.0;

impl Terms {
    pub fn of(jet: Option<&Jet>) -> Self {
        jet.map_or(Self::default(), |jet| Self {
            jet: true,
            raw: jet.raw_numbers,
            untextured: !jet.config.texture_mapping.0,
        })
    }

    pub fn is_jet(self) -> bool {
        self.jet
    }

    pub fn has_textures(self) -> bool {
        !self.untextured
    }

    /// The number that stands for full strength.
    pub fn whole(self) -> f32 {
        if self.raw { 255.0 } else { 1.0 }
    }

    /// An alpha, a light's intensity, or a material's share of it.
    pub fn share(self, value: f32) -> f32 {
        value / self.whole()
    }

    /// A normal's or a texture coordinate's component.
    pub fn fraction(self, value: f32) -> f32 {
        if self.raw { value / Q10 } else { value }
    }

    /// A position or a direction. Jet's z axis points away from an unturned camera.
    pub fn vector(self, vector: impl Into<Vec3>) -> Vec3 {
        let vector = vector.into();
        if self.jet { vector.with_z(0.0 - vector.z) } else { vector }
    }

    pub fn matrix(self, matrix: Mat3) -> Mat3 {
        let z_axis = if self.jet { Vec3::ZERO - matrix.z_axis } else { matrix.z_axis };
        let [x, y, z] = [matrix.x_axis, matrix.y_axis, z_axis].map(|axis| self.vector(axis));
        Mat3::from_cols(x, y, z)
    }

    pub fn transform(self, Transform { position, rotation, scale }: Transform) -> Transform {
        Transform { position: self.vector(position), rotation: self.matrix(rotation), scale }
    }

    /// Jet's front faces run clockwise.
    pub fn triangle(self, [a, b, c]: [u32; 3]) -> [u32; 3] {
        if self.jet { [a, c, b] } else { [a, b, c] }
    }

    /// A camera's angles, in the file's axes. Jet's rolls, then pitches, then yaws.
    pub fn camera_rotation(self, degrees: Vec3) -> Mat3 {
        let about = |axis: Vec3| rotation_degrees(axis * degrees);
        if self.jet { about(Vec3::Y) * about(Vec3::X) * about(Vec3::Z) } else { about(Vec3::ONE) }
    }

    /// The way towards a light, in the file's axes. Jet rounds it down from its table of sines.
    pub fn towards(self, azimuth: f32, elevation: f32) -> Vec3 {
        let sine = |degrees: f32| {
            let exact = libm::sin(f64::from(degrees).rem_euclid(360.0).to_radians());
            if self.jet { (exact * f64::from(Q10)).trunc() as f32 } else { exact as f32 }
        };
        let level = sine(elevation + 90.0);
        let along = |degrees| match level * sine(degrees) {
            product if self.jet => (product / Q10).floor(),
            product => product,
        };
        Vec3::new(along(azimuth + 90.0), sine(elevation), along(azimuth))
    }
}
