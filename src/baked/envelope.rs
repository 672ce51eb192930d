//! A blob's header, which says what it is and whether it is whole.

#[cfg(feature = "hosted")]
use alloc::vec::Vec;

/// The version of the blob's format. A blob of any other is refused, and has to be baked again.
pub const VERSION: u32 = 1;

const MAGIC: [u8; 4] = *b"RFBK";
/// The magic, then as little-endian words the version, the body's length and the body's hash.
const HEADER_BYTES: usize = 16;

/// Why some bytes cannot be opened as a baked scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// They do not start as a blob does.
    #[error("this is not a baked scene")]
    NotBaked,
    /// Another version of refrast baked them.
    #[error(
        "the scene was baked in format {found}, and this refrast reads {VERSION}: bake it again"
    )]
    #[non_exhaustive]
    Version {
        /// The blob's version.
        found: u32,
    },
    /// They end too soon.
    #[error("the baked scene is cut short: it has {found} of its {needed} bytes")]
    #[non_exhaustive]
    Truncated {
        /// The least that there should be.
        needed: usize,
        /// How many there are.
        found: usize,
    },
    /// They have changed since they were baked.
    #[error("the baked scene is damaged: its checksum is wrong")]
    Checksum,
    /// Their checksum is right, but they hold what baking never writes.
    #[error("the baked scene is damaged: its {section} are not valid")]
    #[non_exhaustive]
    Invalid {
        /// The part at fault, such as `meshes`.
        section: &'static str,
    },
}

/// The 32-bit FNV-1a hash that checks a blob's bytes, and that names a frame by its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hash(u32);

impl Hash {
    /// Takes in the next byte, or the next RGB565 pixel in one step.
    #[inline(always)]
    pub fn add(&mut self, value: u16) {
        self.0 = (self.0 ^ u32::from(value)).wrapping_mul(0x0100_0193);
    }

    /// The hash of all that was added.
    pub fn value(self) -> u32 {
        self.0
    }

    fn of(bytes: &[u8]) -> u32 {
        let mut hash = Self::default();
        bytes.iter().for_each(|&byte| hash.add(byte.into()));
        hash.0
    }
}

impl Default for Hash {
    fn default() -> Self {
        Self(0x811c_9dc5)
    }
}

/// The body of a blob. Anything after it is ignored, since a partition is longer than its contents.
pub(super) fn open(bytes: &[u8]) -> Result<&[u8], Error> {
    let cut_short = |needed| Error::Truncated { needed, found: bytes.len() };
    if !bytes.starts_with(&MAGIC) {
        return Err(Error::NotBaked);
    }
    let (header, rest) = bytes.split_at_checked(HEADER_BYTES).ok_or(cut_short(HEADER_BYTES))?;
    let word = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
    let (version, length, hash) = (word(1), word(2) as usize, word(3));
    if version != VERSION {
        return Err(Error::Version { found: version });
    }
    let body = rest.get(..length).ok_or(cut_short(HEADER_BYTES.saturating_add(length)))?;
    if Hash::of(body) == hash { Ok(body) } else { Err(Error::Checksum) }
}

#[cfg(feature = "hosted")]
pub(super) fn seal(body: &[u8]) -> Vec<u8> {
    let words = [VERSION, body.len() as u32, Hash::of(body)].map(u32::to_le_bytes);
    [&MAGIC, words.as_flattened(), body].concat()
}
