//! What is decided once a frame for each distinct state and texture.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Affine2;

use super::history::Tests;
use super::sampling::Binding;
use super::texels::Levels;
use crate::draw::{
    Blend, DepthTest, DrawList, Filter, MapRole, Samples, Shading, State, Stencil, Texture,
    TextureMode,
};
use crate::raster::shading::blend::Source;
use crate::raster::shading::corners::normal_map;
use crate::raster::shading::texture::needs_steps;

/// Equal states are looked for among this many recent programs. Finding one only saves time.
const RECENT_PROGRAMS: usize = 8;

pub(super) struct Program {
    /// An index into the list's states.
    pub state: usize,
    pub texture: Option<Binding>,
    /// In groups that are [aligned](Binding::is_aligned_with).
    pub maps: Vec<Vec<Binding>>,
    /// The geometry's sets of coordinates that the maps read, besides the first.
    pub more_sets: Vec<u8>,
    pub has_tangents: bool,
    /// Whether anything reads the first set of coordinates.
    pub needs_uvs: bool,
    /// Whether anything reads how fast coordinates change.
    pub needs_steps: bool,
    /// Whether the texture's nearest filter may be used, which asks which way they change.
    pub needs_falling: bool,
    pub source: Source,
    pub tests: Tests,
    /// Its fragments replace the target whatever their colour, so shading can wait until the
    /// tile knows which are on top.
    pub deferred: bool,
    /// It is deferred, tests and writes depth in the usual way, and has no stencil test.
    pub solid: bool,
    /// Two of its triangles may be drawn as one [`Blit`](super::rectangle::Blit).
    pub blits: bool,
    /// It is deferred, and nothing but the vertex colours can vary over a triangle.
    pub plain: bool,
    /// It needs the tile's stencil or its depth from earlier calls.
    pub tracks_calls: bool,
    pub lit: bool,
    pub fogged: bool,
    /// Whether the colour's alpha can affect the result.
    pub needs_alpha: bool,
    /// Whether the texture's can.
    pub needs_texel_alpha: bool,
}

impl Program {
    /// Whether its triangles have a [`Mapped`](super::record::Mapped) record.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is_mapped(&self) -> bool {
        self.has_tangents || !self.more_sets.is_empty()
    }
}

#[derive(Default)]
pub(super) struct Programs {
    pub programs: Vec<Program>,
    /// For each of the list's items, an index into `programs`.
    pub of_item: Vec<u32>,
    /// The same for each of its states, with the state's own texture.
    of_state: Vec<u32>,
    /// Each call that clears stencil bits, with those bits.
    pub stencil_clears: Vec<(u32, u8)>,
    /// Converted textures stay for as long as frames use them, as they would on a GPU.
    textures: BTreeMap<(usize, [u8; 3]), Arc<Levels>>,
}

impl Programs {
    pub fn prepare(&mut self, list: &DrawList) {
        self.programs.clear();
        self.of_state.clear();
        for (index, state) in list.states().iter().enumerate() {
            let mut recent = self.programs.iter().enumerate().rev().take(RECENT_PROGRAMS);
            let known = recent.find(|(_, program)| state.is_same(&list.states()[program.state]));
            let program = match known {
                Some((at, _)) => at as u32,
                None => self.compile(list, index, state.texture.as_ref()),
            };
            self.of_state.push(program);
        }
        self.of_item.clear();
        let mut retextured = BTreeMap::new();
        for call in list.calls() {
            let plain = self.of_state[call.state as usize];
            for item in list.items_of(call) {
                let program = item.texture.as_ref().map_or(plain, |texture| {
                    let entry = retextured.entry((plain, Arc::as_ptr(texture)));
                    *entry.or_insert_with(|| self.compile(list, call.state as usize, Some(texture)))
                });
                self.of_item.push(program);
            }
        }
        self.textures.retain(|_, levels| Arc::strong_count(levels) > 1);
        self.stencil_clears.clear();
        if list.states().iter().any(|state| state.stencil != Stencil::default()) {
            let clears = (0..).zip(list.calls().iter().map(|call| call.clear_stencil));
            self.stencil_clears.extend(clears.filter(|&(_, bits)| bits != 0));
        }
    }

    /// Adds the program of the list's state `index` with this texture, and returns its index.
    fn compile(&mut self, list: &DrawList, index: usize, texture: Option<&Arc<Texture>>) -> u32 {
        let state = &list.states()[index];
        let built_in = state.shader.is_none();
        let discards =
            !built_in || state.alpha_cutoff.is_some() || state.texel_alpha_threshold.is_some();
        let needs_alpha = discards || !state.force_opaque;
        let deferred = state.blend == Blend::Replace && !discards && state.stencil.set == 0;
        let lit = built_in && state.surface.shading != Shading::Unlit;
        let fogged = built_in && state.fogged && list.fog().is_some();
        let tracks_calls = state.stencil != Stencil::default()
            || state.depth.test == DepthTest::LessThanEarlierCalls;
        let tests = Tests::new(state);
        let (maps, more_sets) = self.bind_maps(list, state);
        let mut textures = texture.into_iter().chain(maps.iter().map(|group| &group[0].texture));
        let needs_texel_alpha = needs_alpha || state.texture_mode == TextureMode::AlphaOnly;
        let channels = if needs_texel_alpha { 4 } else { 3 };
        let program = Program {
            state: index,
            texture: texture.map(|texture| self.bind(list, texture, channels)),
            has_tangents: built_in && normal_map(state).is_some(),
            needs_uvs: !built_in || texture.is_some() || maps.iter().any(|group| group[0].set == 0),
            needs_steps: textures.any(|texture| needs_steps(texture)),
            needs_falling: texture.is_some_and(|texture| {
                [texture.min_filter, texture.mag_filter].contains(&Filter::Nearest)
            }),
            maps,
            more_sets,
            source: Source::new(list, state),
            plain: deferred && texture.is_none() && !lit && !fogged,
            deferred,
            solid: deferred && tests.are_usual(),
            tests,
            blits: texture.is_some_and(|texture| !needs_steps(texture))
                && state.texture_mode == TextureMode::Modulate
                && list.samples() == Samples::One
                && !tracks_calls
                && !(deferred
                    || discards
                    || lit
                    || fogged
                    || state.force_opaque
                    || state.depth.write),
            tracks_calls,
            lit,
            fogged,
            needs_alpha,
            needs_texel_alpha,
        };
        self.programs.push(program);
        self.programs.len() as u32 - 1
    }

    /// [`Program::maps`] and [`Program::more_sets`].
    fn bind_maps(&mut self, list: &DrawList, state: &State) -> (Vec<Vec<Binding>>, Vec<u8>) {
        let physical = state.shader.is_none() && state.surface.shading == Shading::Pbr;
        let maps = || state.pbr.iter().filter(|_| physical).flat_map(|pbr| pbr.maps());
        let mut sets: Vec<_> = maps().map(|(_, map)| map.uv_set).filter(|&set| set != 0).collect();
        sets.sort_unstable();
        sets.dedup();
        let mut groups: Vec<Vec<Binding>> = Vec::new();
        for (role, map) in maps() {
            let binding = Binding {
                set: sets.partition_point(|&set| set <= map.uv_set),
                transform: map.transform,
                role: Some(role),
                ..self.bind(list, &map.texture, if role == MapRole::Specular { 4 } else { 3 })
            };
            match groups.iter_mut().find(|group| group[0].is_aligned_with(&binding)) {
                Some(group) => group.push(binding),
                None => groups.push(vec![binding]),
            }
        }
        (groups, sets)
    }

    fn bind(&mut self, list: &DrawList, texture: &Arc<Texture>, channels: usize) -> Binding {
        let space = texture.space(list.color_space());
        let layout = [texture.wrap_u as u8, texture.wrap_v as u8, space as u8];
        let entry = self.textures.entry((Arc::as_ptr(&texture.image).addr(), layout));
        let levels = entry.or_insert_with(|| Arc::new(Levels::new(texture, space))).clone();
        let (texture, transform) = (texture.clone(), Affine2::IDENTITY);
        Binding { texture, levels, set: 0, transform, role: None, channels }
    }
}
