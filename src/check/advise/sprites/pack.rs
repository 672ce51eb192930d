//! Moves the pictures of sprites and the pages of fonts onto one sheet.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::sheet;
use super::state::{Family, States, TextureKey};
use crate::check::advise::entries::{self, Entry, SPRITES};
use crate::check::advise::{Action, Draft, Kind, Subject};
use crate::draw::{ColorSpace, Filter, Mipmaps, Name, Space};
use crate::format::input::resolve;
use crate::format::sprite_assets::{Sampling, SpriteAssets};
use crate::scene::sprite::{Content, SpriteFrame};

/// The keys of a `sprite` that say how it shows its picture, and not which picture.
const SHOWING: [&str; 3] = ["size", "flip_x", "flip_y"];
const FILTERS: [(Filter, &str); 2] = [(Filter::Nearest, "nearest"), (Filter::Bilinear, "bilinear")];

/// How a texture is drawn.
#[derive(Default)]
struct Uses {
    nodes: BTreeSet<Name>,
    families: BTreeSet<Family>,
    /// Something draws it that cannot take it from a sheet.
    stays: bool,
}

/// Something that the scene file shows: a `sprite`'s keys, or a font's page.
struct Picture {
    /// What a `sprite` would say to show it.
    source: Value,
    font: Option<String>,
    frame: SpriteFrame,
    texture: TextureKey,
}

pub(in crate::check::advise) fn pack(subject: &Subject) -> Option<(Draft, Action)> {
    entries::has_key(&subject.draft.file, SPRITES).then_some(())?;
    let mut states = States::default();
    let mut uses = uses(subject, &mut states)?;
    (uses.values().filter(|uses| !uses.stays).count() > 1).then_some(())?;
    let space = subject.reel.document().frame(None)?.scene.color_space;
    let pictures = pictures(subject.draft, space, &mut states)?;
    for picture in pictures.iter().filter(|picture| !can_move(subject.draft, picture, space)) {
        uses.entry(picture.texture).or_default().stays = true;
    }

    let (mut draft, mut groups) = (subject.draft.clone(), Vec::new());
    for (filter, filter_name) in FILTERS {
        let is_free = |picture: &&Picture| {
            picture.frame.texture.texture().min_filter == filter
                && uses.get(&picture.texture).is_some_and(|uses| !uses.stays)
        };
        let free: BTreeSet<_> = pictures.iter().filter(is_free).map(|one| one.texture).collect();
        // A texture gains only from another that is drawn with the same state.
        let mut textures_in = BTreeMap::<Family, usize>::new();
        let families = free.iter().flat_map(|texture| &uses[texture].families);
        families.for_each(|&family| *textures_in.entry(family).or_default() += 1);
        let gains = |picture: &&Picture| {
            free.contains(&picture.texture)
                && uses[&picture.texture].families.iter().any(|family| textures_in[family] > 1)
        };
        let chosen: Vec<_> = pictures.iter().filter(gains).collect();
        let frames = named(&chosen);
        let Some(sheet) = sheet::pack(&frames, space) else { continue };

        let name = draft.fresh_name("packed");
        draft.file["sheets"][&name] = json!({ "file": sheet.files[0].0, "filter": filter_name });
        draft.assets.extend(sheet.files);
        let placed = chosen.iter().zip(&frames).zip(sheet.holds).filter(|&(_, is_held)| is_held);
        let placed: Vec<_> = placed.map(|((&picture, (frame, _)), _)| (picture, frame)).collect();
        redirect(&mut draft.file, &name, &placed);
        let mut met = BTreeSet::new();
        for (picture, _) in placed.iter().filter(|(picture, _)| met.insert(picture.texture)) {
            let heading =
                format!("{} into {name} ({})", picture.frame.texture.texture().name, sheet.size);
            groups.push((heading, uses[&picture.texture].nodes.iter().cloned().collect()));
        }
    }
    let advice =
        "Pack these textures into one sheet, so that a change of picture is no change of texture.";
    Some((draft, Action::new(Kind::Pack, advice, groups)?))
}

fn uses(subject: &Subject, states: &mut States) -> Option<BTreeMap<TextureKey, Uses>> {
    let mut all = BTreeMap::<TextureKey, Uses>::new();
    subject.each_frame(&mut |scene, list| {
        let tree = &scene.sprites;
        states.sweep();
        for item in list.items().iter().filter(|item| list.state(item).space == Space::Screen) {
            let name = &list.sources[item.source as usize].object;
            let node = tree.find(name).and_then(|id| tree.get(id));
            let Some((node, texture)) = node.zip(list.texture(item)) else { continue };
            let uses = all.entry(states.texture(texture)).or_default();
            let state = node.state.and_then(|id| tree.state(id));
            // A shader of the engine's own may count on its texture coordinates.
            uses.stays |= !matches!(node.content, Content::Sprite(_) | Content::BitmapLabel(_))
                || state.is_some_and(|state| state.texture.is_some())
                || list.state(item).stands_in_for.is_some()
                || subject.spared.contains(name);
            let family = states.of((tree, node), (list, item), scene.limits.textures());
            uses.families.extend(family.map(|(family, _)| family));
            uses.nodes.insert(name.clone());
        }
    })?;
    Some(all)
}

fn source_of(sprite: &Entry) -> Value {
    let own = sprite.iter().filter(|(key, _)| !SHOWING.contains(&key.as_str()));
    own.map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// Every picture that the file names. Loading a scene that shows each once says what they are.
fn pictures(draft: &Draft, space: ColorSpace, states: &mut States) -> Option<Vec<Picture>> {
    let (mut sources, mut met) = (Vec::new(), BTreeSet::new());
    for holder in [SPRITES, "steps"] {
        entries::each_key(&draft.file[holder], &mut |key, value| {
            let found = match (key, value) {
                ("sprite", Value::Object(sprite)) => (source_of(sprite), None),
                ("bitmap_label", label) => {
                    let name = label["font"].as_str().unwrap_or_default();
                    let font = &draft.file["fonts"][name];
                    let page = match font["frame"].is_string() {
                        true => json!({ "sheet": font["sheet"], "frame": font["frame"] }),
                        false => json!({ "font": name }),
                    };
                    (page, Some(name.to_owned()))
                }
                _ => return,
            };
            sources.extend(met.insert((found.0.to_string(), found.1.clone())).then_some(found));
        });
    }
    let nodes = sources.iter().map(|(source, _)| json!({ "sprite": source }));
    let space = if space == ColorSpace::Linear { "linear" } else { "gamma" };
    let mut probe = json!({ "version": 1, "color_space": space, SPRITES: Value::from_iter(nodes) });
    for table in ["textures", "sheets", "fonts"] {
        probe[table] = draft.file.get(table).cloned().unwrap_or_else(|| json!({}));
    }
    let probe = draft.open_in_its_place(&probe).ok()?;
    let tree = &probe.document().frame(None)?.scene.sprites;
    let picture = |((source, font), id)| match &tree.get(id)?.content {
        Content::Sprite(sprite) => {
            let texture = states.texture(&sprite.frame.texture.0);
            Some(Picture { source, font, frame: sprite.frame.clone(), texture })
        }
        _ => None,
    };
    sources
        .into_iter()
        .zip(tree.children(crate::scene::sprite::Parent::Root))
        .map(picture)
        .collect()
}

/// Smaller copies of a sheet would mix its frames, and a font's frame is its one whole page.
fn can_move(draft: &Draft, picture: &Picture, space: ColorSpace) -> bool {
    let texture = picture.frame.texture.texture();
    let is_one_page = |name: &String| {
        let font = &draft.file["fonts"][name];
        let path = resolve(draft.folder(), font["file"].as_str().unwrap_or_default());
        let is_alone = || {
            let mut assets = SpriteAssets::new(&draft.origin.options, space);
            let font = assets.bitmap_font(&path, Sampling::default()).ok()?;
            let on_page = assets.bitmap_font_on_frame(&path, &picture.frame).ok()?;
            let origins = |font: &crate::scene::sprite::BitmapFont| -> Vec<_> {
                font.glyphs.values().map(|glyph| glyph.frame.origin).collect()
            };
            Some(origins(&font) == origins(&on_page))
        };
        font["frame"].is_string() || (font["sheet"].is_null() && is_alone() == Some(true))
    };
    texture.mipmaps == Mipmaps::None
        && texture.min_filter == texture.mag_filter
        && picture.frame.polygon.is_none()
        && picture.font.as_ref().is_none_or(is_one_page)
}

/// The frames, each called after its old frame or its texture.
fn named(pictures: &[&Picture]) -> Vec<(String, SpriteFrame)> {
    let mut taken = BTreeMap::<String, usize>::new();
    let name = |picture: &&Picture| {
        let keys = ["frame", "texture", "sheet", "font"];
        let stem = keys.iter().find_map(|&key| picture.source[key].as_str()).unwrap_or_default();
        let mut name = stem.to_owned();
        while let Some(uses) = taken.get_mut(&name) {
            *uses += 1;
            name = format!("{name}-{uses}");
        }
        taken.insert(name.clone(), 1);
        (name, picture.frame.clone())
    };
    pictures.iter().map(name).collect()
}

/// Makes the file show each picture from its frame of `sheet`, and drops what that leaves unused.
fn redirect(file: &mut Value, sheet: &str, placed: &[(&Picture, &String)]) {
    let mut frames = BTreeMap::new();
    for &(picture, frame) in placed {
        match picture.font.as_ref().and_then(|font| file["fonts"][font].as_object_mut()) {
            Some(font) => {
                font.retain(|key, _| key == "file");
                font.extend([("sheet".into(), json!(sheet)), ("frame".into(), json!(frame))]);
            }
            None => drop(frames.insert(picture.source.to_string(), frame)),
        }
    }
    let mut show = |key: &str, value: &mut Value| {
        if let ("sprite", Value::Object(sprite)) = (key, value)
            && let Some(frame) = frames.get(&source_of(sprite).to_string())
        {
            sprite.retain(|key, _| SHOWING.contains(&key.as_str()));
            sprite.insert("frame".into(), json!(frame));
            sprite.insert("sheet".into(), json!(sheet));
        }
    };
    for holder in [SPRITES, "steps"] {
        if let Some(holder) = file.get_mut(holder) {
            entries::edit_each_key(holder, &mut show);
        }
    }

    let mut named = BTreeSet::new();
    entries::each_key(file, &mut |key, value| {
        let names_one = key == "name" || key == "sheet" || key.ends_with("texture");
        named.extend(value.as_str().filter(|_| names_one).map(str::to_owned));
    });
    // A font may find its page in any sheet, unasked.
    let fonts = file["fonts"].as_object().into_iter().flat_map(|fonts| fonts.values());
    let may_need_sheets = { fonts }.any(|font| font["sheet"].is_null());
    for (table, key) in [("textures", "texture"), ("sheets", "sheet")] {
        let old = placed.iter().filter_map(|(picture, _)| picture.source[key].as_str());
        let unused =
            old.filter(|&name| !(named.contains(name) || key == "sheet" && may_need_sheets));
        if let Some(entries) = file.get_mut(table).and_then(Value::as_object_mut) {
            unused.for_each(|name| drop(entries.remove(name)));
        }
    }
    if let Some(file) = file.as_object_mut() {
        file.retain(|_, table| *table != json!({}));
    }
}
