//! How one engine goes about drawing, where the scene leaves it a choice.

use serde::Deserialize;

/// An engine's design choices, as they bear on its pixels. The default is refrast's own way.
/// `docs/profiles.md` describes each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Engine {
    /// A sprite's opacity is cut to 8 bits by truncation, and its tint has 8 bits.
    pub eight_bit_tints: bool,
    /// A model's vertex colours are held in 8 bits of linear light.
    pub eight_bit_vertex_colors: bool,
    /// Under Gouraud shading, light multiplies each corner's colour before it is interpolated.
    pub lit_vertex_colors: bool,
    /// Attributes, and the distance that stands for depth, are linear on the screen.
    pub affine: bool,
    /// Triangles are cut by neither the near nor the far plane. It needs `affine`.
    pub unclipped: bool,
    /// A perspective picture is scaled by (far - near) / far about its centre.
    pub shrinks_by_near: bool,
    /// Which of two fragments at the same depth is seen.
    pub depth_ties: DepthTies,
    /// What transparent parts are sorted by.
    pub transparent_order: TransparentOrder,
    /// A transparent part that shows both sides draws all its back faces first.
    pub back_faces_first: bool,
    /// Lines and points show their colour, without light or emission.
    pub unlit_lines: bool,
    /// The terms of physically based shading that are known.
    pub brdf: Brdf,
}

impl Engine {
    /// The default.
    pub(super) const OWN: Self = Self {
        eight_bit_tints: false,
        eight_bit_vertex_colors: false,
        lit_vertex_colors: false,
        affine: false,
        unclipped: false,
        shrinks_by_near: false,
        depth_ties: DepthTies::First,
        transparent_order: TransparentOrder::Scene,
        back_faces_first: false,
        unlit_lines: false,
        brdf: Brdf {
            correlated_visibility: None,
            fresnel_coupling: None,
            multiple_scattering: None,
            least_roughness: None,
            curvature_roughens: None,
            orthonormal_tangents: None,
            own_ambient: None,
            own_scattering: false,
        },
    };
}

/// Which of two fragments at the same depth is seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DepthTies {
    /// The earlier: the comparison is "less".
    #[default]
    First,
    /// The later: it is "less or equal".
    Last,
    /// Either, since the engine draws opaque parts in an order of its own.
    Either,
}

/// What transparent parts are sorted by, from far to near along the camera's axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TransparentOrder {
    /// Whatever the scene sorts them by.
    #[default]
    Scene,
    /// Each part's origin.
    Origin,
    /// The centre of each part's bounds.
    Center,
}

/// The terms that glTF leaves open. One that is `None` may be anything within its bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Brdf {
    /// Whether visibility is Smith's height-correlated term, and not a separable one.
    pub correlated_visibility: Option<bool>,
    /// Whether diffuse light is what the Fresnel term at the half vector leaves, and not all of it.
    pub fresnel_coupling: Option<bool>,
    /// Whether highlights are scaled up to make good what single scattering loses.
    pub multiple_scattering: Option<bool>,
    /// The roughness that smoother surfaces are raised to.
    pub least_roughness: Option<f32>,
    /// Whether the normal's change over a pixel is added to the roughness.
    pub curvature_roughens: Option<bool>,
    /// Whether a normal map's frame is made orthonormal at each pixel. If not, given tangents and
    /// bitangents are only normalised, and derived ones are the texture coordinates' gradients.
    pub orthonormal_tangents: Option<bool>,
    /// Whether ambient and sky light are reflected as refrast reflects them.
    pub own_ambient: Option<bool>,
    /// Multiple scattering is by refrast's formula, and not from a table of albedos.
    #[serde(skip)]
    pub(super) own_scattering: bool,
}

/// The roughness is a number.
impl Eq for Brdf {}

impl Brdf {
    /// The least roughness lies in this range where it is not known. Filament's for half precision,
    /// 0.089, is the highest in use.
    pub(super) const LEAST_ROUGHNESS: [f32; 2] = [0.01, 0.1];

    /// For each term, the forms that are in use. The first is refrast's.
    pub(super) fn forms() -> [Vec<Self>; 7] {
        let open = Self::default();
        let either = |own: bool, with: &dyn Fn(Option<bool>) -> Self| {
            vec![with(Some(own)), with(Some(!own))]
        };
        [
            either(true, &|fresnel_coupling| Self { fresnel_coupling, ..open }),
            [(true, true), (false, false), (true, false)]
                .map(|(is_added, own_scattering)| Self {
                    multiple_scattering: Some(is_added),
                    own_scattering,
                    ..open
                })
                .into(),
            either(false, &|curvature_roughens| Self { curvature_roughens, ..open }),
            either(true, &|orthonormal_tangents| Self { orthonormal_tangents, ..open }),
            vec![Self { correlated_visibility: Some(true), ..open }],
            vec![Self { own_ambient: Some(true), ..open }],
            [0.05, 0.045, 0.089].map(|least| Self { least_roughness: Some(least), ..open }).into(),
        ]
    }

    /// These terms, and `other`'s where these are open.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            correlated_visibility: self.correlated_visibility.or(other.correlated_visibility),
            fresnel_coupling: self.fresnel_coupling.or(other.fresnel_coupling),
            multiple_scattering: self.multiple_scattering.or(other.multiple_scattering),
            least_roughness: self.least_roughness.or(other.least_roughness),
            curvature_roughens: self.curvature_roughens.or(other.curvature_roughens),
            orthonormal_tangents: self.orthonormal_tangents.or(other.orthonormal_tangents),
            own_ambient: self.own_ambient.or(other.own_ambient),
            own_scattering: if self.multiple_scattering.is_some() { self } else { other }
                .own_scattering,
        }
    }
}
