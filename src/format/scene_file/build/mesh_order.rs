//! The order in which meshes are built. That of a JSON object's keys cannot be relied on, since
//! many tools sort them.

use std::collections::BTreeMap;

use crate::format::scene_file::json::{Named, Result, excerpt};
use crate::format::scene_file::spec::mesh::{Mesh, Source};
use crate::format::scene_file::spec::value::Ref;

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Untouched,
    Waiting,
    Done,
}

/// The meshes in the file's order, but each after those that it is made from.
pub fn sources_first(Named(meshes): &Named<Mesh>) -> Result<Vec<&(Ref, Mesh)>> {
    let indices: BTreeMap<&str, usize> =
        meshes.iter().enumerate().map(|(index, (name, _))| (name.as_str(), index)).collect();
    let (mut order, mut progress) = (Vec::new(), vec![Progress::Untouched; meshes.len()]);
    // Each mesh is met twice: to list its sources, and then once they are done.
    let mut stack: Vec<_> = (0..meshes.len()).rev().map(|index| (index, false)).collect();
    while let Some((index, sources_are_done)) = stack.pop() {
        if sources_are_done {
            progress[index] = Progress::Done;
            order.push(&meshes[index]);
        } else if progress[index] == Progress::Untouched {
            progress[index] = Progress::Waiting;
            stack.push((index, true));
            let mut names = Vec::new();
            list_sources(&meshes[index].1, &mut names);
            for name in names {
                // Building reports a name that is unknown.
                let Some(&source) = indices.get(name.as_str()) else { continue };
                if progress[source] == Progress::Waiting {
                    let own = excerpt(name);
                    return name.at.fail(format_args!("the mesh `{own}` is made from itself"));
                }
                stack.push((source, false));
            }
        }
    }
    Ok(order)
}

/// The reader's limit on nesting bounds the recursion.
fn list_sources<'a>(mesh: &'a Mesh, names: &mut Vec<&'a Ref>) {
    match &mesh.source {
        Some(Source::Mesh(name)) => names.push(name),
        Some(Source::Parts(parts)) => parts.iter().for_each(|part| list_sources(part, names)),
        _ => {}
    }
}
