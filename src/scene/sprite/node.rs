//! One node's own values.

use glam::{Affine2, Mat2, Vec2};

use super::content::Content;
use super::error::{A_SIZE, FINITE, SpriteError, is_size, require};
use super::state::{BlendMode, Shader, StateId};
use crate::draw::{Color, Name, Uniforms};

/// A 2D node. Make one with [`Node::new`], set its fields, and add it to a
/// [`SpriteTree`](super::SpriteTree).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Unique in the tree.
    pub name: Name,
    /// What it draws.
    pub content: Content,
    /// Siblings draw in ascending order of `z`, then of arrival. Below 0, a node draws before its
    /// parent.
    pub z: i32,
    /// A node that is not visible hides all below it.
    pub visible: bool,
    /// Where the anchor lies, measured from the bottom left corner of the parent's content.
    pub position: Vec2,
    /// The point that is placed, turned and scaled about, as a fraction of the content size.
    pub anchor: Vec2,
    /// The size that `anchor` is a fraction of, if not the content's own.
    pub content_size: Option<Vec2>,
    /// Degrees clockwise. `x` turns the node's y axis and `y` its x axis, so a plain rotation
    /// sets both alike.
    pub rotation: Vec2,
    /// The scale along the node's own axes.
    pub scale: Vec2,
    /// Degrees: (x, y) goes to (x + y tan `skew.x`, y + x tan `skew.y`).
    pub skew: Vec2,
    /// Under a [`Content::Parallax`] node, the share of that node's movement that this one
    /// follows. `position` is then an offset.
    pub parallax_ratio: Vec2,
    /// Multiplies the content. Its alpha is straight, and counts as opacity.
    pub color: Color,
    /// Multiplies the alpha of `color`. At 0 the node is still drawn.
    pub opacity: f32,
    /// Multiplies the node's red, green and blue into all below it.
    pub cascade_color: bool,
    /// Multiplies the node's opacity into all below it.
    pub cascade_opacity: bool,
    /// Draw calls are sorted by this, stably, after they have been merged. Children do not
    /// inherit it. For a group or a clipping node, it places the whole group.
    pub global_order: i32,
    /// The node and all below it sort among themselves, and batch with nothing outside.
    pub group: bool,
    /// The blend mode.
    pub blend: BlendMode,
    /// With `None`, the content chooses.
    pub shader: Option<Shader>,
    /// Values for the shader. A node that has any never batches.
    pub uniforms: Uniforms,
    /// A shared state, in place of `blend`, `shader` and `uniforms`.
    pub state: Option<StateId>,
}

impl Node {
    /// A node with Cocos2D's defaults for its content. Sprites and labels are anchored at their
    /// centre, or at their frame's pivot, and all else at the origin. Only a bitmap label cascades.
    pub fn new(name: impl Into<Name>, content: Content) -> Self {
        let cascades = matches!(content, Content::BitmapLabel(_));
        let centred = cascades || matches!(content, Content::Sprite(_) | Content::TrueTypeLabel(_));
        Self {
            name: name.into(),
            anchor: content.pivot().unwrap_or(Vec2::splat(if centred { 0.5 } else { 0.0 })),
            content,
            z: 0,
            visible: true,
            position: Vec2::ZERO,
            content_size: None,
            rotation: Vec2::ZERO,
            scale: Vec2::ONE,
            skew: Vec2::ZERO,
            parallax_ratio: Vec2::ONE,
            color: Color::WHITE,
            opacity: 1.0,
            cascade_color: cascades,
            cascade_opacity: cascades,
            global_order: 0,
            group: false,
            blend: BlendMode::default(),
            shader: None,
            uniforms: Uniforms::new(),
            state: None,
        }
    }

    /// Replaces the content. A node that is anchored where its old content put it follows the
    /// new frame's pivot, as the frames of an animation need.
    pub fn set_content(&mut self, content: Content) {
        let pivots = [&self.content, &content].map(Content::pivot);
        let [old, new] = pivots.map(|pivot| pivot.unwrap_or(Vec2::splat(0.5)));
        if matches!(content, Content::Sprite(_)) && self.anchor == old {
            self.anchor = new;
        }
        self.content = content;
    }

    /// The transform into the parent's space, but for the position, which parallax may change.
    pub(super) fn transform_about_anchor(&self) -> Affine2 {
        let ((sin_x, cos_x), (sin_y, cos_y)) = (sin_cos(self.rotation.x), sin_cos(self.rotation.y));
        let rotation = Mat2::from_cols(Vec2::new(cos_y, -sin_y), Vec2::new(sin_x, cos_x));
        let skew = Mat2::from_cols_array(&[1.0, tan(self.skew.y), tan(self.skew.x), 1.0]);
        let linear = rotation * Mat2::from_diagonal(self.scale) * skew;
        let anchor = self.anchor * self.content_size.unwrap_or_else(|| self.content.size());
        Affine2::from_mat2_translation(linear, -(linear * anchor))
    }

    pub(super) fn check(&self) -> Result<(), SpriteError> {
        let name = &self.name;
        for (field, finite) in [
            ("position", self.position.is_finite()),
            ("anchor", self.anchor.is_finite()),
            ("rotation", self.rotation.is_finite()),
            ("scale", self.scale.is_finite()),
            ("parallax_ratio", self.parallax_ratio.is_finite()),
            ("color", self.color.is_finite()),
            ("opacity", self.opacity.is_finite()),
        ] {
            require(finite, name, field, FINITE)?;
        }
        require(self.skew.map(tan).is_finite(), name, "skew", "finite and not a right angle")?;
        require(self.content_size.is_none_or(is_size), name, "content_size", A_SIZE)?;
        let styled = self.blend != BlendMode::default()
            || self.shader.is_some()
            || !self.uniforms.is_empty();
        if styled && self.state.is_some() {
            return Err(SpriteError::StateConflict(name.clone()));
        }
        self.content.check(name)
    }
}

/// Exact at right angles, so that a quarter turn leaves texels on pixels.
pub(crate) fn sin_cos(degrees: f32) -> (f32, f32) {
    let rest = libm::remainder(f64::from(degrees), 90.0);
    let quarter_turns = libm::fmod((f64::from(degrees) - rest) / 90.0, 4.0) as i32;
    let (sin, cos) = libm::sincos(rest.to_radians());
    let (sin, cos) = (sin as f32, cos as f32);
    match quarter_turns.rem_euclid(4) {
        0 => (sin, cos),
        1 => (cos, -sin),
        2 => (-sin, -cos),
        _ => (-cos, sin),
    }
}

fn tan(degrees: f32) -> f32 {
    let (sin, cos) = sin_cos(degrees);
    sin / cos
}
