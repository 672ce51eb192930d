//! Models, placements and meshes.

use std::collections::BTreeMap;

use glam::Affine3;
use serde_json::{Value, json};

use super::materials::Library;
use super::value::{Table, channels, number, numbers, object, placing};
use crate::draw::Topology;
use crate::format::scene_file::json::Words;
use crate::format::scene_file::spec::{material, model as spec};
use crate::scene::{Fade, Instances, Lod, Mesh, Model, Part, Scene, Style};

#[derive(Default)]
pub struct Models {
    pub meshes: Table,
    pub library: Library,
}

impl Models {
    /// The models that draw, each at the top of the tree.
    pub fn shown_in(&mut self, scene: &Scene) -> Vec<Value> {
        let (mut shown, mut worlds) = (Vec::new(), BTreeMap::new());
        for (id, model) in scene.models().filter(|(_, model)| model.visible) {
            let world = match scene.parent(id).map(|parent| worlds.get(&parent)) {
                None => model.transform.matrix(),
                Some(Some(&above)) => above * model.transform.matrix(),
                Some(None) => continue,
            };
            worlds.insert(id, world);
            if model.mesh_visible && (model.counts().triangles > 0 || model.lod.is_some()) {
                shown.push(self.model(model, world));
            }
        }
        shown
    }

    fn model(&mut self, model: &Model, world: Affine3) -> Value {
        let fade = |fade: Fade| json!({ "near": number(fade.near), "far": number(fade.far) });
        let values = json!({
            "name": model.name,
            "color": channels(model.color.to_array()),
            "auto_batch": spec::AutoBatch::word(model.auto_batch),
            "lod": model.lod.as_deref().map(|lod| self.lod(lod)),
            "fade_in": model.fade_in.map(fade),
            "fade_out": model.fade_out.map(fade),
        });
        let content = self.content(model.mesh.as_deref(), &model.instances);
        let style = Some(model.style).filter(|&style| style != Style::default()).map(style);
        object([values, content, style.unwrap_or_default(), placing(world)])
    }

    fn lod(&mut self, lod: &Lod) -> Value {
        let levels = lod.levels.iter().map(|level| {
            level.as_ref().map(|level| self.content(level.mesh.as_deref(), &level.instances))
        });
        let levels: Vec<_> = levels.collect();
        json!({ "step": number(lod.step), "bias": lod.bias, "levels": levels, "vanish": lod.vanish })
    }

    fn content(&mut self, mesh: Option<&Mesh>, instances: &Instances) -> Value {
        let mesh = mesh.map(|mesh| self.mesh(mesh));
        let placements = instances.iter().map(|placement| {
            let mut name = |own: &Option<_>| own.as_deref().map(|own| self.library.material(own));
            let material = name(&placement.material);
            let table = placement.triangle_materials.as_deref();
            let table = table.map(|table| table.iter().map(name).collect::<Vec<_>>());
            let values = json!({
                "mesh": self.mesh(&placement.mesh),
                "color": channels(placement.color.to_array()),
                "material": material,
                "triangle_materials": table,
                "allow_scale": true,
            });
            object([values, placing(placement.transform)])
        });
        let placements = (!instances.is_empty()).then(|| placements.collect::<Value>());
        object([json!({ "mesh": mesh, "instances": placements })])
    }

    fn mesh(&mut self, mesh: &Mesh) -> String {
        let parts = mesh.parts().iter().map(|own| part(own, &mut self.library));
        self.meshes.name(mesh, mesh.name(), || json!({ "parts": parts.collect::<Value>() }))
    }
}

fn style(style: Style) -> Value {
    json!({
        "cull": style.cull.and_then(material::Cull::word),
        "blend": style.blend.and_then(material::ModelBlend::word),
        "depth_test": style.depth_test,
        "depth_write": style.depth_write,
        "depth_bias": number(style.depth_bias),
        "precise_sort": style.precise_sort,
        "billboard": material::Billboard::word(style.billboard),
    })
}

fn part(part: &Part, library: &mut Library) -> Value {
    fn list<T: Copy>(values: &[T], describe: impl Fn(T) -> Value) -> Value {
        values.iter().copied().map(describe).collect()
    }
    let geometry = part.geometry();
    let (vertices, triples) = (geometry.vertices(), geometry.triangles());
    let more_uvs = geometry.more_uvs.iter().map(|set| list(set, numbers));
    let attributes = [
        ("normals", list(&vertices.normals, numbers)),
        ("tangents", list(geometry.tangents(), numbers)),
        ("uvs", list(&vertices.uvs, numbers)),
        ("more_uvs", more_uvs.collect()),
        ("colors", list(&vertices.colors, channels)),
    ];
    object([
        json!({
            "material": part.material().map(|material| library.material(material)),
            "positions": list(&vertices.positions, numbers),
        }),
        attributes.into_iter().filter(|(_, values)| *values != json!([])).collect(),
        match geometry.topology() {
            Topology::Triangles => json!({ "triangles": triples }),
            Topology::Lines => json!({ "lines": list(triples, |[from, to, _]| json!([from, to])) }),
            Topology::Points => json!({ "points": list(triples, |[at, ..]| json!(at)) }),
        },
    ])
}
