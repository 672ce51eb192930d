//! The faults that are suspected, the likelier first.

mod missing;
mod neighbours;
mod picture;
mod state;
mod vertices;

use super::{
    cover::Cover,
    drawing::Pixel,
    edit::Scope,
    evidence::{Evidence, Standing},
    hypothesis::Hypothesis,
};
use crate::draw::DrawList;

/// A fault that any call, or all of them, may have: its kind, its words and its edit.
type Slip = (&'static str, &'static str, fn(&mut DrawList, &Scope) -> bool);

/// The kinds whose edits change how texels read.
pub(super) const OF_TEXELS: [&str; 5] =
    ["texture_not_decoded", "data_decoded", "mipmapped", "normal_map_flipped", "channels_swapped"];

/// What lies over the illegal pixels, each the most first.
struct Suspects<'a> {
    list: &'a DrawList,
    cover: Cover,
    calls: Vec<Scope>,
    items: Vec<Scope>,
    quads: Vec<Scope>,
}

pub(super) fn all(evidence: &Evidence<'_>, now: &Standing, screened: &[Pixel]) -> Vec<Hypothesis> {
    let list = &now.drawing.list;
    let sources: Vec<_> = screened.iter().filter_map(|&pixel| now.drawing.source(pixel)).collect();
    let cover = Cover::new(list, &sources);
    let suspects = Suspects {
        list,
        calls: cover.suspects(4, |hit| Scope::Call(list.items()[hit.item as usize].call)),
        items: cover.suspects(5, |hit| Scope::Item(hit.item)),
        quads: cover.suspects(6, |hit| Scope::quad(list, hit.item, hit.triangle)),
        cover,
    };
    let mut all = missing::objects(evidence, now, &suspects);
    all.extend(picture::shifts(evidence, now));
    all.extend(suspects.each(state::TEXTURES));
    all.extend(neighbours::all(&suspects));
    all.extend(suspects.each(state::PIPELINE));
    all.extend(suspects.each(vertices::SLIPS));
    all.extend(missing::triangles(evidence, now, &suspects));
    all.extend(picture::rasterizing(&suspects));
    all.extend(picture::gains(evidence, now, &suspects));
    all.extend(picture::encodings());
    all
}

impl Suspects<'_> {
    /// Each slip in the whole frame, and in each suspect call.
    fn each(&self, slips: &[Slip]) -> Vec<Hypothesis> {
        // Where both fit, the call is named. Where there is one, it is the frame.
        let whole = (self.list.calls().len() > 1).then_some(&Scope::All);
        let scoped = |&(kind, words, edit): &Slip| {
            let scopes = self.calls.iter().chain(whole);
            scopes.map(move |scope| Hypothesis::within(self.list, scope, (kind, words), edit))
        };
        slips.iter().flat_map(scoped).collect()
    }
}
