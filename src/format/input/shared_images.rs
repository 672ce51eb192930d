//! Decoded images that one load lends to the next, for work that loads a scene many times.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hasher},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use super::image::{DecodeError, decode_image};
use crate::draw::Image;

/// By their files' lengths and hashes. It keeps none alive.
#[derive(Debug, Default)]
pub(crate) struct SharedImages(Mutex<BTreeMap<(usize, u64), Weak<Image>>>);

impl SharedImages {
    /// The image that `bytes` decode to, with whatever mipmaps it has gained.
    pub fn decode(&self, bytes: &[u8]) -> Result<Arc<Image>, DecodeError> {
        let mut hasher = DefaultHasher::new();
        hasher.write(bytes);
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = known.entry((bytes.len(), hasher.finish())).or_default();
        let image = slot.upgrade().map_or_else(|| decode_image(bytes).map(Arc::new), Ok)?;
        *slot = Arc::downgrade(&image);
        Ok(image)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::Size;
    use crate::format::output::{Compression, encode_png};

    #[test]
    fn equal_files_share_an_image_for_as_long_as_it_is_held() {
        let [dark, light] = [10, 20].map(|grey| {
            let image = Image::from_fn(Size::new(1, 1).unwrap(), |_, _| [grey; 4]);
            encode_png(&image, false, Compression::Fast)
        });
        let shared = SharedImages::default();
        let first = shared.decode(&dark).unwrap();
        assert!(Arc::ptr_eq(&first, &shared.decode(&dark).unwrap()));
        assert_eq!(shared.decode(&light).unwrap().get(0, 0), Some([20; 4]));
        assert_eq!(Arc::strong_count(&first), 1);
    }
}
