//! What each tile draws of one chunk.

/// One triangle, or consecutive specks.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub program: u32,
    pub call: u32,
    /// An index into the chunk's `specks` or, if there are none, its `triangles`.
    pub first: u16,
    pub specks: u16,
}

/// An entry among those of all a wave's chunks for one tile.
#[derive(Clone, Copy)]
pub(super) struct Job {
    pub chunk: u32,
    pub entry: Entry,
    /// Where its triangle or its first speck lies, for it to be asked for in good time.
    pub address: usize,
}

/// The bins lie end to end in one array, so that going from tile to tile reads it in order.
#[derive(Default)]
pub(super) struct Bins {
    unsorted: Vec<(u32, Entry)>,
    entries: Vec<Entry>,
    /// Where each tile's entries start, and then where the last tile's end.
    starts: Vec<u32>,
}

impl Bins {
    pub fn add(&mut self, tile: usize, entry: Entry) {
        self.unsorted.push((tile as u32, entry));
    }

    /// Replaces the bins with what has been added since the last sort, keeping each tile's order.
    pub fn sort(&mut self, tiles: usize) {
        self.starts.clear();
        self.starts.resize(tiles + 1, 0);
        self.unsorted.iter().for_each(|&(tile, _)| self.starts[tile as usize] += 1);
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        self.entries.resize(self.unsorted.len(), Entry::default());
        for (tile, entry) in self.unsorted.drain(..).rev() {
            let start = &mut self.starts[tile as usize];
            *start -= 1;
            self.entries[*start as usize] = entry;
        }
    }

    #[inline]
    pub fn of(&self, tile: usize) -> &[Entry] {
        &self.entries[self.starts[tile] as usize..self.starts[tile + 1] as usize]
    }
}
