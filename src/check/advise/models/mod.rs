//! Advisors for models.

mod batch;
mod census;
mod instance;
mod materials;
mod merge;

use std::collections::BTreeMap;
use std::sync::Arc;

pub(super) use self::batch::batch;
pub(super) use self::instance::{instance, instance_where_best, sort_placements};
pub(super) use self::materials::{Likeness, share_materials};
pub(super) use self::merge::merge;
use crate::draw::Name;
use crate::scene::{Material, Node, identity};

/// The material of each call that a model would make alone, or `None` for a part without one.
pub(super) fn materials_of(node: &Node) -> Vec<Option<&Arc<Material>>> {
    let content = node.content(None);
    let mut looks: Vec<_> = content.placements().map(|(.., look)| look).collect();
    looks.dedup_by(|a, b| std::ptr::eq(*a, *b) && a.spans.len() == 1);
    let own = content.parts().filter_map(|(spans, _)| spans.first());
    let spans = own.chain(looks.into_iter().flat_map(|look| &look.spans));
    spans.filter(|span| span.is_visible()).map(|span| span.material.as_ref()).collect()
}

fn heading(material: Option<&Arc<Material>>) -> String {
    material.map_or_else(|| "no material".into(), |material| format!("material {}", material.name))
}

/// Names under their materials' headings, in the order in which the materials are met.
fn by_material<'a>(
    models: impl IntoIterator<Item = (&'a Name, Option<&'a Arc<Material>>)>,
) -> Vec<(String, Vec<Name>)> {
    let (mut groups, mut places) = (Vec::<(String, Vec<Name>)>::new(), BTreeMap::new());
    for (name, material) in models {
        let place = *places.entry(identity(material)).or_insert_with(|| {
            groups.push((heading(material), Vec::new()));
            groups.len() - 1
        });
        if groups[place].1.last() != Some(name) {
            groups[place].1.push(name.clone());
        }
    }
    groups
}
