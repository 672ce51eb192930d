//! Poses the nodes of included files.

use super::budget::{Cost, geometry_bytes};
use super::builder::Builder;
use crate::format::input::Choice;
use crate::format::scene_file::json::{Offset, Result, excerpt};
use crate::format::scene_file::spec::include::Animate;
use crate::scene::{Counts, ModelId};

/// Posing this many vertices takes about as long as editing one node.
const VERTICES_PER_EDIT: u64 = 4;

impl Builder<'_> {
    pub fn animate(&mut self, spec: &Animate) -> Result<()> {
        let mut targets = Vec::new();
        match &spec.node {
            None => {
                let files = self.includes.all.iter().enumerate();
                let animated = files.filter(|(_, file)| file.file.is_animated());
                targets.extend(animated.map(|(index, _)| (index, None)));
                self.budget.spend(Cost::Edits, self.includes.all.len() as u64, spec.at)?;
                if targets.is_empty() {
                    return spec.at.fail("no model has a `file` with an animation");
                }
            }
            Some(name) => {
                for id in self.models(std::slice::from_ref(name))? {
                    let whole = self.includes.by_holder.get(&id).map(|&index| (index, None));
                    let part = self.includes.by_node.get(&id).map(|&index| (index, Some(id)));
                    targets.push(whole.or(part).ok_or_else(|| {
                        let own = excerpt(name);
                        name.at.fault(format_args!("`{own}` has no `file`, and came from none"))
                    })?);
                }
            }
        }
        let animation = spec.animation.as_ref().map(|choice| &choice.0);
        for (turn, (index, top)) in targets.into_iter().enumerate() {
            let time = spec.time + spec.stagger * turn as f32;
            if !time.is_finite() {
                return spec.at.fail("the staggered time is too large for 32 bits");
            }
            self.pose(index, top, animation, time, spec.at)?;
        }
        Ok(())
    }

    pub fn pose(
        &mut self,
        index: usize,
        top: Option<ModelId>,
        animation: Option<&Choice>,
        seconds: f32,
        at: Offset,
    ) -> Result<()> {
        let file = &mut self.includes.all[index];
        let nodes = file.nodes.models().len() as u64;
        let vertices = file.nodes.posed_vertices();
        let bytes = geometry_bytes(Counts { triangles: 2 * vertices, vertices });
        self.budget.spend(Cost::Edits, nodes + vertices / VERTICES_PER_EDIT, at)?;
        if !std::mem::replace(&mut file.posed, true) {
            self.budget.spend(Cost::Bytes, bytes, at)?;
        }
        self.includes.newly_posed_bytes += bytes;
        let animation = animation.or(file.animation.as_ref());
        let posed = file.nodes.animate(&mut self.scene, top, animation, seconds);
        self.warnings.pass_on(posed.map_err(|error| at.names_bad_file(&error))?);
        Ok(())
    }
}
