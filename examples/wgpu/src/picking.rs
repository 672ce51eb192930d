//! Finds the triangle that is seen at a pixel, as its place in the drawing order.
//!
//! A pass of its own draws each triangle's number. A fragment without alpha is seen only if it adds
//! colour, and some blend modes weigh that by the target's colour, which the pass does not have.
//! Where the answer turns on this, the picture is drawn again up to that triangle.

use anyhow::Result;

use crate::{
    batcher::Run,
    device::Gpu,
    export::{DrawList, Factor},
    renderer::{self, Pass},
    upload::Uploaded,
};

/// The weights under which every such fragment is seen.
pub const HOPEFUL: [f32; 3] = [1.0; 3];

/// `uploaded` has the weights [`HOPEFUL`].
pub fn ordinals(
    gpu: &mut Gpu,
    list: &DrawList,
    uploaded: &Uploaded,
    runs: &[Run],
    pixels: &[[usize; 2]],
) -> Result<Vec<Option<u32>>> {
    let hopeful = renderer::draw(gpu, list, uploaded, runs, Pass::Pick)?;
    let is_doubtful = list.states.iter().any(|state| state.blend.source_factor().reads_target());
    let sure = is_doubtful.then(|| redraw(gpu, list, runs, [0.0; 3], Pass::Pick)).transpose()?;
    let one = |&[x, y]: &[usize; 2]| {
        let at = y * list.size[0] as usize + x;
        match ordinal(&hopeful, at) {
            last if sure.as_ref().is_none_or(|sure| ordinal(sure, at) == last) => Ok(last),
            last => settle(gpu, list, runs, at, last),
        }
    };
    pixels.iter().map(one).collect()
}

/// The pick at pixel `at`, given that no triangle after `last` can be.
fn settle(
    gpu: &mut Gpu,
    list: &DrawList,
    runs: &[Run],
    at: usize,
    mut last: Option<u32>,
) -> Result<Option<u32>> {
    while let Some(place) = last {
        let (before, through) = (first(runs, place), first(runs, place + 1));
        let call = &list.calls[through[through.len() - 1].call];
        let factor = list.states[call.state].blend.source_factor();
        if !factor.reads_target() {
            break;
        }
        let [r, g, b, a] = redraw(gpu, list, &before, HOPEFUL, Pass::Color)?.as_chunks().0[at];
        let weights = match factor {
            Factor::DestinationColor => [r, g, b],
            Factor::OneMinusDestinationColor => [!r, !g, !b],
            Factor::DestinationAlpha => [a; 3],
            _ => [!a; 3],
        };
        if ordinal(&redraw(gpu, list, &through, weights.map(f32::from), Pass::Pick)?, at) == last {
            break;
        }
        last = ordinal(&redraw(gpu, list, &before, HOPEFUL, Pass::Pick)?, at);
    }
    Ok(last)
}

fn redraw(
    gpu: &mut Gpu,
    list: &DrawList,
    runs: &[Run],
    weights: [f32; 3],
    pass: Pass,
) -> Result<Vec<u8>> {
    let uploaded = Uploaded::new(gpu, list, runs, weights)?;
    renderer::draw(gpu, list, &uploaded, runs, pass)
}

fn ordinal(numbers: &[u8], at: usize) -> Option<u32> {
    let [r, g, b, _] = numbers.as_chunks().0[at];
    u32::from_le_bytes([r, g, b, 0]).checked_sub(1)
}

fn first(runs: &[Run], mut triangles: u32) -> Vec<Run> {
    let cut = |run: &Run| {
        let count = run.count.min(triangles);
        triangles -= count;
        (count > 0).then_some(Run { count, ..*run })
    };
    runs.iter().map_while(cut).collect()
}
