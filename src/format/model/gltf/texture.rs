//! glTF textures: images, each decoded once, and samplers.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    fmt::Display,
    sync::Arc,
};

use super::{
    file::File,
    json::{self, Int},
    uri::Target,
};
use crate::{
    draw::{Filter, Image, Mipmaps, Size, Texels, Texture, Wrap},
    format::{
        input::{ErrorKind, LoadError, measure_image},
        model::context::image_bytes,
    },
};

#[derive(Default)]
pub(super) struct Textures {
    /// By index, and whether it holds data.
    textures: BTreeMap<(Int, bool), Option<Arc<Texture>>>,
    images: BTreeMap<Int, Option<Arc<Image>>>,
}

impl Textures {
    /// The texture, or `None` with a warning if it has no image in a format that is read.
    pub fn get(
        &mut self,
        file: &File,
        index: Int,
        texels: Texels,
        at: impl Display,
    ) -> Result<Option<Arc<Texture>>, LoadError> {
        let key = (index, texels == Texels::Data);
        if !self.textures.contains_key(&key) {
            let json = file.item(&file.json.textures, "texture", index, at)?;
            let texture = self.convert(file, json, index)?;
            self.textures
                .insert(key, texture.map(|texture| Arc::new(Texture { texels, ..texture })));
        }
        Ok(self.textures[&key].clone())
    }

    /// The same for any texture but the base colour's. Models are often shipped without those that
    /// their engine does not use, so a missing file is a warning too.
    pub fn get_map(
        &mut self,
        file: &File,
        index: Int,
        texels: Texels,
        at: impl Display + Copy,
    ) -> Result<Option<Arc<Texture>>, LoadError> {
        self.get(file, index, texels, at).or_else(|error| {
            if error.kind() != ErrorKind::Unreadable {
                return Err(error);
            }
            file.warn(at, format_args!("the texture is left out: {}", error.cause()));
            Ok(None)
        })
    }

    fn convert(
        &mut self,
        file: &File,
        json: &json::Texture,
        index: Int,
    ) -> Result<Option<Texture>, LoadError> {
        let at = format_args!("textures[{index}]");
        let Some(source) = json.image() else {
            file.warn(at, "a texture without a PNG, JPEG or WebP image is left out");
            return Ok(None);
        };
        let source_json = file.item(&file.json.images, "image", source, at)?;
        let image = match self.images.entry(source) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(image(file, source_json, source)?),
        };
        let Some(image) = image.clone() else { return Ok(None) };
        let uri = source_json.uri.as_ref().filter(|uri| !uri.contains(':'));
        let name = json.name.as_ref().or(source_json.name.as_ref()).or(uri).cloned();
        let name = name.unwrap_or_else(|| format!("texture#{index}"));
        let mut texture = Texture::new(name, image, Filter::Bilinear, Wrap::Repeat);
        let sampler = match json.sampler {
            Some(sampler) => *file.item(&file.json.samplers, "sampler", sampler, at)?,
            None => json::Sampler::default(),
        };
        set_sampler(&mut texture, sampler).map_err(|code| {
            file.invalid(
                format_args!("samplers[{}]", json.sampler.unwrap_or_default()),
                format_args!("{code} is not a filter or a wrap mode"),
            )
        })?;
        Ok(Some(texture))
    }
}

/// Refuses textures that pass the limit on decoded bytes together, from their headers alone.
/// Decoding them in turn would find that out only after spending all that the limit allows.
pub(super) fn check_total_size(
    file: &File,
    textures: impl Iterator<Item = Int>,
) -> Result<(), LoadError> {
    let json = &file.json;
    let images: BTreeSet<Int> =
        textures.filter_map(|texture| json.textures.get(texture.get())?.image()).collect();
    if images.len() as u64 * image_bytes(Size::MAX_PIXELS) <= file.context.bytes_left() {
        return Ok(());
    }
    let mut files = BTreeSet::new();
    // Whatever is wrong with an image is reported if it comes to be used.
    let size = |index: Int| {
        let image = json.images.get(index.get())?;
        let bytes: Cow<[u8]> = match image.uri.as_ref().map(|uri| file.target(uri, "")) {
            None => file.view(image.buffer_view?, "").ok()?.0.into(),
            Some(Ok(Target::Data(bytes))) => bytes.into(),
            Some(Ok(Target::File(path))) if files.insert(path.clone()) => {
                file.context.read_linked(&path).ok()?.into()
            }
            Some(_) => return None,
        };
        measure_image(&file.path, &bytes).ok()
    };
    let bytes: u64 =
        images.into_iter().filter_map(size).map(|size| image_bytes(size.pixels())).sum();
    file.context.check_room(bytes, &file.path, "images")
}

/// The codes are OpenGL's. The error is one that is not known.
fn set_sampler(texture: &mut Texture, json: json::Sampler) -> Result<(), Int> {
    let filter = |code: Option<Int>| match code {
        Some(Int(9728 | 9984 | 9986)) => Ok(Filter::Nearest),
        None | Some(Int(0 | 9729 | 9985 | 9987)) => Ok(Filter::Bilinear),
        Some(other) => Err(other),
    };
    let wrap = |code: Option<Int>| match code {
        None | Some(Int(10497)) => Ok(Wrap::Repeat),
        Some(Int(33071)) => Ok(Wrap::Clamp),
        Some(Int(33648)) => Ok(Wrap::Mirror),
        Some(other) => Err(other),
    };
    (texture.min_filter, texture.mag_filter) = (filter(json.min_filter)?, filter(json.mag_filter)?);
    (texture.wrap_u, texture.wrap_v) = (wrap(json.wrap_s)?, wrap(json.wrap_t)?);
    texture.mipmaps = match json.min_filter {
        Some(Int(9728 | 9729)) => Mipmaps::None,
        Some(Int(9984 | 9985)) => Mipmaps::Nearest,
        _ => Mipmaps::Linear,
    };
    texture.mipmaps_optional = texture.mipmaps != Mipmaps::None;
    Ok(())
}

fn image(file: &File, json: &json::Image, index: Int) -> Result<Option<Arc<Image>>, LoadError> {
    let at = format_args!("images[{index}]");
    let embedded = |bytes: &[u8]| {
        file.context.decode_image(bytes, &file.path).map_err(|error| error.at(at.to_string()))
    };
    // Where Tetra3D's add-on writes both, the embedded image is a white placeholder.
    let image = match (&json.uri, json.buffer_view) {
        (Some(uri), view) => match (file.target(uri, at)?, view) {
            (Target::Data(bytes), _) => embedded(&bytes),
            (Target::File(path), Some(view)) if !file.context.can_read(&path) => {
                let message =
                    "is missing or outside the model's folder, so the embedded image stands in";
                file.warn(at, format_args!("{uri} {message}"));
                embedded(file.view(view, at)?.0)
            }
            (Target::File(path), _) => (file.context.read_image(&path))
                .map_err(|error| error.within(&file.path, at.to_string())),
        },
        (None, Some(view)) => embedded(file.view(view, at)?.0),
        (None, None) => Err(file.invalid(at, "it has neither a uri nor a buffer view")),
    };
    match image {
        Err(error) if error.kind() == ErrorKind::Unsupported => {
            file.warn(at, format_args!("the texture is left out: {}", error.cause()));
            Ok(None)
        }
        image => image.map(Some),
    }
}
