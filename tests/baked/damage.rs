//! No change to a blob makes opening or drawing it panic.

use refrast::baked::{BakedScene, Error, Hash};
use refrast::raster::fixed::{Convention, Options, Parts};

use crate::support::*;

const HEADER_BYTES: usize = 16;

fn blob(depth: &str, convention: Convention) -> Vec<u8> {
    let (mut keys, mut options) = (busy(depth), Options::default());
    (keys["size"], options.convention) = (serde_json::json!([16, 12]), convention);
    bake(&load(keys), &options).bytes().to_vec()
}

fn refusal(bytes: &[u8]) -> Option<Error> {
    BakedScene::open(bytes, Parts::ALL).err()
}

#[test]
fn each_kind_of_damage_has_its_error() {
    let whole = blob("per_pixel", Convention::Standard);
    assert_eq!(refusal(b""), Some(Error::NotBaked));
    assert_eq!(refusal(b"{\"version\": 1}"), Some(Error::NotBaked));
    for length in (4..whole.len()).step_by(97) {
        let refusal = refusal(&whole[..length]);
        assert!(matches!(refusal, Some(Error::Truncated { found, .. }) if found == length));
    }
    for at in (0..whole.len()).filter(|at| *at < 64 || at % 53 == 0) {
        let mut damaged = whole.clone();
        damaged[at] ^= 1 << (at % 8);
        match (at, refusal(&damaged).unwrap()) {
            (0..4, Error::NotBaked) | (4..8, Error::Version { .. }) => {}
            (8..12, Error::Truncated { .. }) | (8.., Error::Checksum) => {}
            (_, other) => panic!("byte {at}: {other}"),
        }
    }
}

#[test]
fn a_blob_opens_at_any_address_and_inside_a_longer_partition() {
    let whole = blob("per_pixel", Convention::Standard);
    let flash = [&[0], &whole[..], &[0xff; 100]].concat();
    let [moved, plain] = [&flash[1..], &whole]
        .map(|bytes| draw_baked(&mut BakedScene::open(bytes, Parts::ALL).unwrap()).unwrap());
    assert!(moved == plain);
}

#[test]
fn damage_behind_a_right_checksum_is_refused_or_drawn() {
    let (mut seed, mut refused, mut drawn) = (7_u32, 0, 0);
    let mut random = move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as usize
    };
    for (depth, convention) in
        [("between_calls", Convention::Standard), ("painter", Convention::Jet)]
    {
        let whole = blob(depth, convention);
        for _ in 0..400 {
            let mut damaged = whole.clone();
            let at = HEADER_BYTES + random() % (whole.len() - HEADER_BYTES);
            damaged[at] = [0, 1, 0x7f, 0x80, 0xff, random() as u8][random() % 6];
            let mut hash = Hash::default();
            damaged[HEADER_BYTES..].iter().for_each(|&byte| hash.add(byte.into()));
            damaged[12..HEADER_BYTES].copy_from_slice(&hash.value().to_le_bytes());
            match BakedScene::open(&damaged, Parts::ALL) {
                Ok(mut scene) => drawn += usize::from(draw_baked(&mut scene).is_ok()),
                Err(Error::Invalid { .. }) => refused += 1,
                Err(other) => panic!("byte {at}: {other}"),
            }
        }
    }
    assert!(refused > 100 && drawn > 100, "{refused} refused, {drawn} drawn");
}
