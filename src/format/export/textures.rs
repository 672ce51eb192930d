//! The textures of an export, and the images that they share.

use std::{collections::BTreeMap, ptr};

use serde_json::{Value, json};

use crate::draw::{ColorSpace, Filter, Image, Mipmaps, Texture, Wrap};

/// Numbered by first use. Addresses only find repeats.
pub(super) struct Textures<'a> {
    pub records: Vec<Value>,
    pub images: Vec<&'a Image>,
    space: ColorSpace,
    numbers: BTreeMap<*const Texture, usize>,
    image_numbers: BTreeMap<*const Image, usize>,
}

impl<'a> Textures<'a> {
    pub fn new(space: ColorSpace) -> Self {
        let (records, images, numbers, image_numbers) = Default::default();
        Self { records, images, space, numbers, image_numbers }
    }

    /// The texture's index in `records`.
    pub fn number(&mut self, texture: &'a Texture) -> usize {
        if let Some(&number) = self.numbers.get(&ptr::from_ref(texture)) {
            return number;
        }
        let smaller = texture.levels(self.space).skip(1);
        let base = self.level(&texture.image);
        let record = json!({
            "name": texture.name,
            "image": base["image"],
            "size": base["size"],
            "srgb": texture.space(self.space) == ColorSpace::Linear,
            "min_filter": filter(texture.min_filter),
            "mag_filter": filter(texture.mag_filter),
            "wrap_u": wrap(texture.wrap_u),
            "wrap_v": wrap(texture.wrap_v),
            "mipmaps": match texture.mipmaps {
                Mipmaps::None => "none",
                Mipmaps::Nearest => "nearest",
                Mipmaps::Linear => "linear",
            },
            "levels": smaller.map(|image| self.level(image)).collect::<Value>(),
            "mipmaps_dropped": texture.mipmaps_dropped,
        });
        self.numbers.insert(ptr::from_ref(texture), self.records.len());
        self.records.push(record);
        self.records.len() - 1
    }

    fn level(&mut self, image: &'a Image) -> Value {
        let number = self.image_numbers.entry(ptr::from_ref(image)).or_insert_with(|| {
            self.images.push(image);
            self.images.len() - 1
        });
        let size = image.size();
        json!({ "image": image_file(*number), "size": [size.width(), size.height()] })
    }
}

pub(super) fn image_file(index: usize) -> String {
    format!("image-{index}.png")
}

fn filter(filter: Filter) -> &'static str {
    match filter {
        Filter::Nearest => "nearest",
        Filter::Bilinear => "bilinear",
    }
}

fn wrap(wrap: Wrap) -> &'static str {
    match wrap {
        Wrap::Repeat => "repeat",
        Wrap::Clamp => "clamp",
        Wrap::Mirror => "mirror",
    }
}
