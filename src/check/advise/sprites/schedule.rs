//! Sorts nodes into as few calls as the order between overlapping ones allows.
//!
//! A call may as well take every node of its state that is ready, so a schedule is a sequence of
//! states, and the shortest one is a shortest common supersequence, which is NP-hard. Three greedy
//! rules each give one, and where the problem is small enough a beam search tries for better.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::graph::Graph;

/// The most partial schedules that the beam keeps, which makes it exact on a dozen nodes.
const WIDEST_BEAM: usize = 512;

pub(super) struct Problem {
    /// Its edges lead to lower numbers.
    pub graph: Graph,
    /// Each node's index into `families`, or `None` if it is a call of its own wherever it goes.
    pub states: Vec<Option<u32>>,
    /// Each node's place in the order as it is.
    pub places: Vec<u32>,
    /// For each state. One call can hold several states of one family.
    pub families: Vec<u32>,
    pub states_per_call: usize,
}

/// The nodes of one state that wait for nothing.
#[derive(Clone, Default)]
struct Ready {
    nodes: Vec<u32>,
    tallest: u32,
    weight: u64,
    earliest: Option<Reverse<u32>>,
}

#[derive(Clone, Copy)]
enum Rule {
    Tallest,
    Heaviest,
    Earliest,
}

/// A schedule, as far as it has got.
#[derive(Clone)]
struct Partial<'a> {
    problem: &'a Problem,
    /// The calls that the longest chain from each node needs.
    heights: &'a [u32],
    /// For each node, how many it still waits for, and then its layer.
    slots: Vec<u32>,
    ready: BTreeMap<Option<u32>, Ready>,
    /// For each state.
    left: Vec<u32>,
    weight_left: u64,
    /// A hash of the set of nodes that have a layer.
    done: u64,
    layers: u32,
    calls: usize,
}

impl Problem {
    /// Each node's layer, and the calls that they make. `effort` bounds the beam's steps.
    pub fn solve(&self, effort: usize) -> (Vec<u32>, usize) {
        let heights = self.heights();
        let start = Partial::new(self, &heights);
        let greedy = |rule| {
            let mut partial = start.clone();
            while let Some(state) = partial.best(rule, &|_| true) {
                partial.call(state, rule);
            }
            partial
        };
        let mut best = greedy(Rule::Earliest);
        for other in [Rule::Tallest, Rule::Heaviest].map(greedy) {
            best = if other.calls < best.calls { other } else { best };
        }
        let steps = (self.graph.len() + self.graph.edges()) * self.families.len() * best.calls;
        let width = (effort / steps.max(1)).min(WIDEST_BEAM);
        let best = beam(start, width, best.calls).unwrap_or(best);
        (best.slots, best.calls + self.states.iter().filter(|state| state.is_none()).count())
    }

    fn heights(&self) -> Vec<u32> {
        let mut heights = Vec::with_capacity(self.states.len());
        for (node, state) in (0..).zip(&self.states) {
            let through = |&next: &u32| {
                heights[next as usize] + u32::from(self.states[next as usize] != *state)
            };
            heights.push(self.graph.after(node).iter().map(through).max().unwrap_or(1));
        }
        heights
    }
}

/// A schedule of fewer than `to_beat` calls, if it finds one.
fn beam(start: Partial<'_>, width: usize, to_beat: usize) -> Option<Partial<'_>> {
    let mut kept = vec![start];
    for _ in (1..to_beat).take_while(|_| width > 0) {
        let (mut next, mut met) = (Vec::new(), BTreeSet::new());
        for partial in &kept {
            let finishing = partial.finishing(&|_| true);
            let states = partial.ready.keys().flatten();
            for &state in states.filter(|&&state| finishing.is_none_or(|only| only == state)) {
                let mut longer = partial.clone();
                longer.call(state, Rule::Tallest);
                if longer.ready.is_empty() {
                    return Some(longer);
                }
                next.extend(met.insert(longer.done).then_some(longer));
            }
        }
        next.sort_by_cached_key(Partial::outlook);
        next.truncate(width);
        kept = next;
    }
    None
}

impl<'a> Partial<'a> {
    fn new(problem: &'a Problem, heights: &'a [u32]) -> Self {
        let (mut slots, mut left) = (vec![0; heights.len()], vec![0; problem.families.len()]);
        let nodes = 0..heights.len() as u32;
        let ends = nodes.clone().flat_map(|node| problem.graph.after(node));
        ends.for_each(|&node| slots[node as usize] += 1);
        problem.states.iter().flatten().for_each(|&state| left[state as usize] += 1);
        let weight_left = heights.iter().map(|&height| weight(height)).sum();
        let (ready, done, layers, calls) = Default::default();
        let mut new =
            Self { problem, heights, slots, ready, left, weight_left, done, layers, calls };
        for node in nodes {
            if new.slots[node as usize] == 0 {
                new.make_ready(node);
            }
        }
        new.take_loners();
        new
    }

    /// Lower is better.
    fn outlook(&self) -> (u32, u64) {
        let states = self.left.iter().filter(|&&left| left > 0).count();
        let tallest = self.ready.values().map(|ready| ready.tallest).max().unwrap_or(0);
        (tallest.max(states.div_ceil(self.problem.states_per_call) as u32), self.weight_left)
    }

    fn allowed(&self, allows: &dyn Fn(u32) -> bool) -> impl Iterator<Item = (u32, &Ready)> {
        let all = self.ready.iter().filter_map(|(state, ready)| Some(((*state)?, ready)));
        all.filter(|&(state, _)| allows(state))
    }

    /// A state whose nodes are all ready. It needs one more call whatever is done, so it can go now.
    fn finishing(&self, allows: &dyn Fn(u32) -> bool) -> Option<u32> {
        let is_whole =
            |&(state, ready): &(u32, &Ready)| ready.nodes.len() as u32 == self.left[state as usize];
        let whole = self.allowed(allows).filter(is_whole);
        whole.max_by_key(|(_, ready)| ready.earliest).map(|(state, _)| state)
    }

    fn best(&self, rule: Rule, allows: &dyn Fn(u32) -> bool) -> Option<u32> {
        let merit = |(_, ready): &(u32, &Ready)| match rule {
            Rule::Tallest => (ready.tallest, ready.weight, ready.earliest),
            Rule::Heaviest => (0, ready.weight, ready.earliest),
            Rule::Earliest => (0, 0, ready.earliest),
        };
        // Going by the order as it is gives the least change where that is good enough.
        let finishing = self.finishing(allows).filter(|_| !matches!(rule, Rule::Earliest));
        finishing.or_else(|| self.allowed(allows).max_by_key(merit).map(|(state, _)| state))
    }

    /// Makes a layer of one call, which begins with `first` and goes on by `rule`.
    fn call(&mut self, first: u32, rule: Rule) {
        let Problem { families, states_per_call, .. } = self.problem;
        let (mut held, mut next) = (BTreeSet::new(), Some(first));
        while let Some(state) = next {
            held.insert(state);
            self.take(Some(state));
            let fits = |other: u32| families[other as usize] == families[first as usize];
            next = held.iter().copied().find(|&state| self.ready.contains_key(&Some(state)));
            if next.is_none() && held.len() < *states_per_call {
                next = self.best(rule, &fits);
            }
        }
        (self.layers, self.calls) = (self.layers + 1, self.calls + 1);
        self.take_loners();
    }

    /// They cost the same anywhere between calls, and others may wait for them.
    fn take_loners(&mut self) {
        if self.ready.contains_key(&None) {
            self.take(None);
            self.layers += 1;
        }
    }

    /// Gives the present layer to every node of a state that is ready, or becomes so.
    fn take(&mut self, state: Option<u32>) {
        while let Some(ready) = self.ready.remove(&state) {
            for node in ready.nodes {
                self.slots[node as usize] = self.layers;
                self.weight_left -= weight(self.heights[node as usize]);
                self.done = self.done.wrapping_add(scrambled(node));
                state.inspect(|&state| self.left[state as usize] -= 1);
                for &next in self.problem.graph.after(node) {
                    self.slots[next as usize] -= 1;
                    if self.slots[next as usize] == 0 {
                        self.make_ready(next);
                    }
                }
            }
        }
    }

    fn make_ready(&mut self, node: u32) {
        let (at, problem) = (node as usize, self.problem);
        let ready = self.ready.entry(problem.states[at]).or_default();
        ready.nodes.push(node);
        ready.tallest = ready.tallest.max(self.heights[at]);
        ready.weight += weight(self.heights[at]);
        ready.earliest = ready.earliest.max(Some(Reverse(problem.places[at])));
    }
}

/// Long chains count for more, since they decide how short a schedule can be.
fn weight(height: u32) -> u64 {
    u64::from(height).pow(2)
}

fn scrambled(node: u32) -> u64 {
    let spread = (u64::from(node) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (spread ^ spread >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(31)
}
