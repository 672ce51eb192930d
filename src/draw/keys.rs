//! Sorting by keys that are a rank above an index, and so all differ.

/// On a small chip the standard library's sort would take 5 KiB of flash.
#[inline]
pub(crate) fn sort_keys(keys: &mut [u64]) {
    if cfg!(target_os = "none") { shell_sort(keys) } else { keys.sort_unstable() }
}

#[inline(never)]
fn shell_sort(keys: &mut [u64]) {
    let mut gap = keys.len();
    while gap > 1 {
        gap = (gap * 3 / 7) | 1;
        for next in gap..keys.len() {
            let (key, mut at) = (keys[next], next);
            while at >= gap && keys[at - gap] > key {
                keys[at] = keys[at - gap];
                at -= gap;
            }
            keys[at] = key;
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_small_sort_gives_the_usual_order() {
        for count in (0..40).chain([1000]) {
            let scrambled = (0..count).map(|n: u64| n.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            let mut keys: Vec<u64> = scrambled.collect();
            let mut sorted = keys.clone();
            sorted.sort_unstable();
            super::shell_sort(&mut keys);
            assert_eq!(keys, sorted);
        }
    }
}
