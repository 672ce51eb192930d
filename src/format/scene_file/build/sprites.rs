//! Sprite nodes and render states.

use glam::{Vec2, Vec3};

use super::budget::Cost;
use super::builder::Builder;
use super::contents::size;
use super::copies::{Copies, assign};
use super::names;
use crate::draw::Uniforms;
use crate::format::scene_file::json::{Offset, OrFault, Result, excerpt, nearest};
use crate::format::scene_file::spec::generator::{Pose, Turning};
use crate::format::scene_file::spec::sprite::{self as spec, SpriteNode, SpriteValues};
use crate::format::scene_file::spec::value::{Either, Ref, Uniform};
use crate::scene::sprite::{BlendMode, Content, Node, NodeId, Parent, RenderState, Shader};

/// A uniform's entry in a node's map and in its checked copy, rounded up.
const UNIFORM_BYTES: u64 = 256;

impl Builder<'_> {
    pub fn define_state(&mut self, name: &Ref, spec: &spec::State) -> Result<()> {
        let mut state = RenderState::new(name.as_str());
        state.texture = spec.texture.as_ref().map(|name| self.sprite_texture(name)).transpose()?;
        state.blend = blend_mode(&spec.blend);
        state.shader = spec.shader.as_ref().map(shader);
        state.copy_uniforms = spec.copy_uniforms;
        self.set_shader_uniforms(state.shader.as_ref(), &mut state.uniforms, &spec.uniforms)?;
        let id = self.scene.sprites.add_state(state).or_fault(spec.at)?;
        self.library.states.insert(name, id)
    }

    /// Adds nodes with all their copies and children, if there is room for them all.
    pub fn add_sprites(&mut self, specs: &[SpriteNode], parent: Parent) -> Result<()> {
        for spec in specs {
            self.budget.spend_nodes(count(spec)?, spec.at)?;
        }
        specs.iter().try_for_each(|spec| self.add_sprite(spec, parent, ""))
    }

    /// The reader's limit on nesting bounds the recursion.
    fn add_sprite(&mut self, spec: &SpriteNode, parent: Parent, outer: &str) -> Result<()> {
        let copies = Copies::of(&spec.generator, &spec.cycle)?;
        if let (Some(name), Some(_)) = (&spec.name, &spec.generator) {
            self.names.reserve(&self.scene, name, outer)?;
        }
        for (index, turn) in copies.iter() {
            let suffix = copies.suffix(index, outer);
            let id = self.add_one_sprite(spec, (index, turn), &suffix, parent)?;
            for (below, parent) in
                [(&spec.stencil, Parent::Stencil(id)), (&spec.children, id.into())]
            {
                below.iter().try_for_each(|child| self.add_sprite(child, parent, &suffix))?;
            }
        }
        Ok(())
    }

    fn add_one_sprite(
        &mut self,
        spec: &SpriteNode,
        (index, turn): (u32, Option<&SpriteValues>),
        suffix: &str,
        parent: Parent,
    ) -> Result<NodeId> {
        let name = self.names.fresh(&self.scene, spec.name.as_ref(), suffix, "sprite")?;
        // The content comes first, since the other defaults depend on it.
        let content = match (
            turn.and_then(|turn| Some((turn.content.as_ref()?, turn.at))),
            &spec.values.content,
        ) {
            (Some((content, at)), _) => self.content(content, at)?,
            (None, Some(content)) => self.content(content, spec.at)?,
            (None, None) => Content::Plain,
        };
        let mut node = Node::new(name.clone(), content);
        for values in [&spec.values].into_iter().chain(turn) {
            self.set_sprite_values(&mut node, values, spec.at)?;
        }
        (node.position, node.rotation, node.scale) =
            copy_pose(spec, index, (node.position, node.rotation, node.scale))?;
        let id = self.scene.sprites.add(parent, node).or_fault(spec.at)?;
        self.note_added(&name, names::Node::Sprite(id), spec.at)?;
        Ok(id)
    }

    /// Sets all that `values` give, but for the content.
    pub fn set_sprite_values(
        &mut self,
        node: &mut Node,
        values: &SpriteValues,
        at: Offset,
    ) -> Result<()> {
        assign(&mut node.z, values.z);
        assign(&mut node.visible, values.visible);
        assign(&mut node.position, values.position.map(Vec2::from));
        assign(&mut node.anchor, values.anchor.map(Vec2::from));
        assign(&mut node.content_size, values.content_size.0.map(|sides| sides.map(size)));
        assign(&mut node.rotation, values.rotation.map(|angles| angles.0.into()));
        assign(&mut node.scale, values.scale.map(|factors| factors.0.into()));
        assign(&mut node.skew, values.skew.map(Vec2::from));
        assign(&mut node.parallax_ratio, values.parallax_ratio.map(|ratios| ratios.0.into()));
        assign(&mut node.color, values.color.map(|color| color.in_space(self.space())));
        assign(&mut node.opacity, values.opacity.map(|opacity| opacity.0));
        assign(&mut node.cascade_color, values.cascade_color);
        assign(&mut node.cascade_opacity, values.cascade_opacity);
        assign(&mut node.global_order, values.global_order);
        assign(&mut node.group, values.group);
        assign(&mut node.blend, values.blend.as_ref().map(blend_mode));
        assign(&mut node.shader, values.shader.0.as_ref().map(|spec| spec.as_ref().map(shader)));
        match &values.uniforms.0 {
            Some(Some(uniforms)) => {
                self.set_shader_uniforms(node.shader.as_ref(), &mut node.uniforms, uniforms)?
            }
            Some(None) => node.uniforms.clear(),
            None => {}
        }
        if let Some(state) = &values.state.0 {
            node.state = self.library.states.optional(state)?;
        }
        let styled = node.blend != BlendMode::default()
            || node.shader.is_some()
            || !node.uniforms.is_empty();
        if styled && matches!(node.content, Content::BitmapLabel(_)) {
            let message =
                "a label's blend mode, shader and uniforms do not reach its glyphs; a `state` does";
            self.warnings.add(at, message);
        }
        Ok(())
    }

    pub fn set_uniforms(&mut self, uniforms: &mut Uniforms, spec: &spec::Uniforms) -> Result<()> {
        self.set_shader_uniforms(None, uniforms, spec)
    }

    fn set_shader_uniforms(
        &mut self,
        shader: Option<&Shader>,
        uniforms: &mut Uniforms,
        spec: &spec::Uniforms,
    ) -> Result<()> {
        for (name, value) in &spec.0 {
            let numbers = match value {
                Some(Uniform::Numbers(numbers)) => numbers.clone(),
                Some(Uniform::Color(color)) => color.in_space(self.space()).to_array().to_vec(),
                None => {
                    uniforms.remove(name.as_str());
                    continue;
                }
            };
            if let Some(meant) =
                nearest(name, &["tint", "alpha_threshold"]).filter(|&m| m != **name)
                && !matches!(shader, Some(Shader::Named(_)))
                && !uniforms.contains_key(name.as_str())
            {
                let message =
                    format!("no shader reads `{}`; did you mean `{meant}`?", excerpt(name));
                self.warnings.add(name.at, message);
            }
            let bytes = UNIFORM_BYTES + 2 * (name.len() + size_of_val(&numbers[..])) as u64;
            self.budget.spend(Cost::Bytes, bytes, name.at)?;
            uniforms.insert(name.as_str().into(), numbers);
        }
        Ok(())
    }
}

/// A sprite node's position, rotation and scale.
pub type FlatPose = (Vec2, Vec2, Vec2);

/// The pose of one copy of a node whose own is `own`.
pub fn copy_pose(spec: &SpriteNode, index: u32, own: FlatPose) -> Result<FlatPose> {
    let Some(generator) = &spec.generator else { return Ok(own) };
    let (position, rotation, scale) = own;
    let start =
        Pose { position: position.extend(0.0), degrees: Vec3::ZERO, scale: scale.extend(1.0) };
    let Pose { position, degrees, scale } = generator.pose(index, start, Turning::Clockwise)?;
    if position.z != 0.0 || degrees.truncate() != Vec2::ZERO {
        return generator
            .at()
            .fail("sprites are flat: they cannot move in z, or turn about X or Y");
    }
    Ok((position.truncate(), rotation + degrees.z, scale.truncate()))
}

fn shader(spec: &spec::AnyShader) -> Shader {
    match spec {
        Either::Short(built_in) => built_in.0(),
        Either::Full(own) => {
            let stand_in = own.stand_in.map_or(Shader::PositionTextureColor, |shader| shader.0());
            Shader::named(own.name.as_str(), stand_in)
        }
    }
}

fn blend_mode(spec: &spec::Blend) -> BlendMode {
    match spec {
        Either::Short(named) => named.0,
        Either::Full(custom) => {
            let (color, alpha) = custom.equations();
            BlendMode::Custom { color, alpha }
        }
    }
}

/// How many nodes an entry makes, its children's copies included.
fn count(spec: &SpriteNode) -> Result<u64> {
    let mut below = spec.children.iter().chain(&spec.stencil);
    let below = below.try_fold(1_u64, |all, child| Ok(all.saturating_add(count(child)?)))?;
    Ok(Copies::of(&spec.generator, &spec.cycle)?.count.saturating_mul(below))
}
