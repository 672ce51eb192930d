//! Makes a scheduling problem of each scope that the survey found, and solves it.

use std::collections::BTreeMap;

use super::graph::Graph;
use super::schedule::Problem;
use super::survey::{Look, Survey};

/// The steps of beam search that one scene's scopes share, which take about a tenth of a second.
const EFFORT: usize = 40_000_000;

/// The layers of a node's two vertices, where they matter.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Layers {
    pub outer: Option<u32>,
    pub inner: Option<u32>,
}

impl Survey {
    /// For each of [`Self::nodes`]. A scope that cannot be improved is all one layer.
    pub fn layers(&self) -> Vec<Layers> {
        let vertices = 2 * self.nodes.len();
        let components = Graph::new(vertices, self.edges.iter().copied()).components();
        // Vertices that must each precede the other share a layer, and so count as one lump.
        let mut lumps = BTreeMap::<(u32, u32), (Look, u32)>::new();
        for (&vertex, &place) in &self.places {
            let Some(look) = self.nodes[vertex as usize / 2].looks[vertex as usize % 2] else {
                continue;
            };
            let key = (self.scope_of(vertex), components[vertex as usize]);
            let lump = lumps.entry(key).or_insert((look, place));
            *lump = (if lump.0 == look { look } else { Look::Loner }, lump.1.min(place));
        }
        let mut edges = BTreeMap::<u32, Vec<(u32, u32)>>::new();
        for &(from, to) in &self.edges {
            let edge = (components[from as usize], components[to as usize]);
            edges.entry(self.scope_of(from)).or_default().push(edge);
        }
        let mut by_component = vec![None; vertices];
        lumps.keys().for_each(|&(_, component)| by_component[component as usize] = Some(0));
        for (&scope, &calls) in
            self.wasteful.iter().filter(|(scope, _)| !self.frozen.contains(scope))
        {
            let own = lumps.range((scope, 0)..(scope + 1, 0));
            let (numbers, own): (Vec<_>, Vec<_>) = own.map(|(key, &lump)| (key.1, lump)).unzip();
            let number = |component| Some(numbers.binary_search(&component).ok()? as u32);
            let edges = edges.get(&scope).into_iter().flatten();
            let edges = edges.filter_map(|&(from, to)| number(from).zip(number(to)));
            let problem = self.problem(Graph::new(own.len(), edges), &own);
            let (layers, fewer) = problem.solve(EFFORT / lumps.len() * own.len());
            // Nodes that are never on the screen together make a schedule longer than any frame.
            if fewer < calls || self.frames > 1 {
                for (&component, layer) in numbers.iter().zip(layers) {
                    by_component[component as usize] = Some(layer);
                }
            }
        }
        let layer = |vertex: usize| by_component[components[vertex] as usize];
        let both = |node| Layers { outer: layer(2 * node), inner: layer(2 * node + 1) };
        (0..self.nodes.len()).map(both).collect()
    }

    fn scope_of(&self, vertex: u32) -> u32 {
        if vertex % 2 == 1 { vertex / 2 } else { self.nodes[vertex as usize / 2].scope }
    }

    fn problem(&self, graph: Graph, lumps: &[(Look, u32)]) -> Problem {
        let (mut states, mut families) = (BTreeMap::new(), BTreeMap::new());
        let mut family_of = Vec::new();
        let mut state = |look: Look| {
            let kin =
                if let Look::Steady(family, _) = look { Look::Steady(family, None) } else { look };
            *states.entry(look).or_insert_with(|| {
                let next = families.len() as u32;
                family_of.push(*families.entry(kin).or_insert(next));
                family_of.len() as u32 - 1
            })
        };
        let states = lumps.iter().map(|&(look, _)| (look != Look::Loner).then(|| state(look)));
        Problem {
            graph,
            states: states.collect(),
            places: lumps.iter().map(|&(_, place)| place).collect(),
            families: family_of,
            states_per_call: self.textures_per_call as usize,
        }
    }
}
