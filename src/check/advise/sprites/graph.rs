//! What has to be drawn no later than what.

/// Edges, sorted by where they start.
pub(super) struct Graph {
    /// Where each vertex's edges begin in `ends`, and then their number.
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Graph {
    pub fn new(vertices: usize, edges: impl Iterator<Item = (u32, u32)>) -> Self {
        let mut edges: Vec<_> = edges.filter(|(from, to)| from != to).collect();
        edges.sort_unstable();
        edges.dedup();
        let mut starts = vec![0; vertices + 1];
        edges.iter().for_each(|&(from, _)| starts[from as usize + 1] += 1);
        (0..vertices).for_each(|vertex| starts[vertex + 1] += starts[vertex]);
        Self { starts, ends: edges.into_iter().map(|(_, to)| to).collect() }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn edges(&self) -> usize {
        self.ends.len()
    }

    pub fn after(&self, vertex: u32) -> &[u32] {
        &self.ends[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }

    /// Each vertex's strongly connected component, by Tarjan's method with a stack of its own.
    /// Edges between components lead to lower numbers.
    pub fn components(&self) -> Vec<u32> {
        const NONE: u32 = u32::MAX;
        let (mut component, mut arrival) = (vec![NONE; self.len()], vec![NONE; self.len()]);
        let (mut open, mut path) = (Vec::new(), Vec::new());
        let (mut arrivals, mut components) = (0, 0);
        for root in 0..self.len() as u32 {
            let mut next = Some(root).filter(|&root| arrival[root as usize] == NONE);
            loop {
                if let Some(vertex) = next.take() {
                    arrival[vertex as usize] = arrivals;
                    path.push((vertex, self.after(vertex).iter(), arrivals));
                    open.push(vertex);
                    arrivals += 1;
                }
                let Some((vertex, edges, lowest)) = path.last_mut() else { break };
                match edges.next().map(|&to| to as usize) {
                    Some(to) if arrival[to] == NONE => next = Some(to as u32),
                    Some(to) if component[to] == NONE => *lowest = arrival[to].min(*lowest),
                    Some(_) => {}
                    None => {
                        let (vertex, lowest) = (*vertex, *lowest);
                        path.pop();
                        if lowest == arrival[vertex as usize] {
                            let first = open.iter().rposition(|&one| one == vertex).unwrap_or(0);
                            open.drain(first..)
                                .for_each(|one| component[one as usize] = components);
                            components += 1;
                        } else if let Some((.., above)) = path.last_mut() {
                            *above = lowest.min(*above);
                        }
                    }
                }
            }
        }
        component
    }
}
