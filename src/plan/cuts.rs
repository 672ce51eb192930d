//! The pieces of spans that cannot be drawn whole. Each is cut once, not once a frame.

use alloc::vec::Vec;

use super::memo::Memo;
use crate::Arc;
use crate::draw::Geometry;
use crate::scene::{Cutter, Limits, Piece, Span};

#[derive(Debug, Default)]
pub(super) struct Cuts {
    known: Memo<Geometry, ([u32; 4], bool), Arc<[Piece]>>,
    cutter: Cutter,
}

impl Cuts {
    pub fn sweep(&mut self) {
        self.known.sweep();
    }

    /// The pieces of a span that is over a limit or, with batching off, has been merged from
    /// several sources. `None` for a span that is drawn as it is.
    #[inline(always)]
    pub fn of(&mut self, span: &Span, limits: Limits, batching: bool) -> Option<Arc<[Piece]>> {
        let unmerge = !batching && !span.geometry.origins.is_empty();
        let whole = !unmerge && limits.passed_by(span.piece.counts()).is_none();
        (!whole).then(|| self.cut(span, limits, unmerge))
    }

    #[cold]
    fn cut(&mut self, span: &Span, limits: Limits, unmerge: bool) -> Arc<[Piece]> {
        let (mut start, end) = (span.piece.triangles.start, span.piece.triangles.end);
        let question = ([start, end, limits.triangles(), limits.vertices()], unmerge);
        let pieces = self.known.get(&span.geometry, question, || {
            let origins = if unmerge { &span.geometry.origins[..] } else { &[] };
            let mut pieces = Vec::new();
            for next in origins.iter().map(|origin| origin.start).chain([end]) {
                self.cutter.cut(&span.geometry, start..next, limits, &mut pieces);
                start = next;
            }
            pieces.into()
        });
        pieces.clone()
    }
}
