//! Facts about shared, immutable values that are too slow to work out every frame.

use alloc::collections::BTreeMap;

use crate::scene::identity;
use crate::{Arc, Weak};

/// Remembers a `V` for each shared `T` and question `Q`, without keeping the `T` alive.
///
/// The weak reference stops the address from being reused, and makes `Arc::make_mut` move the
/// value before changing it, so an answer cannot go stale.
#[derive(Debug)]
pub(super) struct Memo<T, Q, V>(BTreeMap<(usize, Q), (Weak<T>, V)>);

impl<T, Q: Ord, V> Memo<T, Q, V> {
    pub fn get(&mut self, subject: &Arc<T>, question: Q, answer: impl FnOnce() -> V) -> &V {
        let entry = self.0.entry((identity(Some(subject)), question));
        &entry.or_insert_with(|| (Arc::downgrade(subject), answer())).1
    }

    /// Forgets the values that have been dropped.
    pub fn sweep(&mut self) {
        self.0.retain(|_, (subject, _)| subject.strong_count() > 0);
    }
}

impl<T, Q, V> Default for Memo<T, Q, V> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}
