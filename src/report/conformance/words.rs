//! A judged frame in words.

use std::collections::BTreeSet;

use crate::{
    check::{
        backend::{
            Judged, PickReply, Symptom,
            calls::{CallCheck, CallFault},
        },
        oracle::{Decision, DeviceTraits},
    },
    draw::Provenance,
    report::{
        review::{counted, grouped},
        verdict,
    },
};

const PICKS_SHOWN: usize = 3;

pub(crate) fn symptom(symptom: Symptom) -> &'static str {
    match symptom {
        Symptom::Crash => "a crash",
        Symptom::Hang => "a hang",
        Symptom::Nonsense => "a breach of the protocol",
        Symptom::Error => "an error",
        Symptom::IllegalPixels => "illegal pixels",
        Symptom::WrongCalls(CallFault::Count) => "draw calls with wrong counts",
        Symptom::WrongCalls(CallFault::Arrangement) => "wrongly arranged draw calls",
        Symptom::WrongPicks => "wrong picks",
        Symptom::MoreCalls => "more draw calls than are needed",
        Symptom::NoCalls => "no report of its draw calls",
    }
}

/// All that is worth saying on one line. Empty for a plain pass.
pub(super) fn summary(judged: &Judged, symptoms: &[Symptom]) -> String {
    let pixels = match judged.verdict.illegal_pixels {
        _ if judged.verdict.passed() => None,
        0 => Some(verdict::summary(&judged.verdict)),
        count => Some(counted(count, "illegal pixel")),
    };
    let calls = judged.calls.as_ref().and_then(|(check, _)| match check {
        CallCheck::Same => None,
        CallCheck::Wrong { .. } => Some("wrong draw calls".to_owned()),
        CallCheck::MoreCalls { planned, found, first_cut } => Some(format!(
            "valid, but more calls: {} where {} would do ({first_cut})",
            grouped(found),
            grouped(planned)
        )),
    });
    let unreported = symptoms.contains(&Symptom::NoCalls);
    let calls = calls
        .or(unreported
            .then(|| "no draw calls were reported, and --exact-calls needs them".to_owned()));
    let wrong_picks = judged.wrong_picks.len();
    let picks = (wrong_picks > 0).then(|| counted(wrong_picks, "wrong pick"));
    let unchecked = judged.verdict.unchecked_pixels;
    let is_unsaid = unchecked > 0 && judged.verdict.decision != Decision::Inconclusive;
    let unchecked = is_unsaid.then(|| counted(unchecked, "unchecked pixel"));
    [pixels, calls, picks, unchecked].into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// Each trait that has a value, as the hello would declare it.
pub(super) fn traits(device: &DeviceTraits) -> impl Iterator<Item = String> {
    let keys = serde_json::json!(device).as_object().cloned().unwrap_or_default();
    keys.into_iter().map(|(key, value)| format!("{key} {value}"))
}

pub(super) fn details(judged: &Judged) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some((CallCheck::Wrong { detail, .. }, _)) = &judged.calls {
        lines.push(detail.clone());
    }
    lines.extend(verdict::details(&judged.verdict));
    lines.extend(judged.wrong_picks.iter().take(PICKS_SHOWN).map(|pick| {
        let allowed: BTreeSet<_> = pick.allowed.iter().map(|source| due(source.as_ref())).collect();
        let allowed = Vec::from_iter(allowed);
        let [x, y] = pick.pixel;
        format!(
            "the pick at ({x}, {y}) is {}; allowed: {}",
            found(&pick.found),
            allowed.join(", or ")
        )
    }));
    lines
}

fn due(source: Option<&Provenance>) -> String {
    found(&PickReply {
        hit: source.is_some(),
        object: source.map(|source| source.object.clone()),
        mesh: source.and_then(|source| source.mesh.clone()),
        instance: source.and_then(|source| source.instance).map(i64::from),
        triangle: source.map(|source| source.triangle),
        ..PickReply::default()
    })
}

fn found(pick: &PickReply) -> String {
    if !pick.hit {
        return "a miss".to_owned();
    }
    let parts = [
        Some(pick.object.as_ref().map_or("no object".to_owned(), |name| format!("{name:?}"))),
        pick.mesh.as_ref().map(|name| format!("mesh {name:?}")),
        pick.instance.filter(|&index| index != -1).map(|index| format!("instance {index}")),
        Some(pick.triangle.map_or("no triangle".to_owned(), |index| format!("triangle {index}"))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
