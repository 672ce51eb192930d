//! Says what a file is, when it is not what it was given as.

use std::path::Path;

use crate::format::input::{ErrorKind, LoadError, identify, unmarked};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Sheet,
    Font,
    Map,
    Tileset,
    Other(&'static str),
}

/// Words that give a text format away. The first match counts.
const MARKS: &[(&str, Kind)] = &[
    (
        "com.badlogic.gdx.",
        Kind::Other("a libGDX skin, whose frames are in the .atlas file beside it"),
    ),
    (
        "<struct type=\"Settings\"",
        Kind::Other("a TexturePacker project, which has to be published"),
    ),
    ("<sprite n=", Kind::Other("TexturePacker's generic XML")),
    (":format=40", Kind::Other("TexturePacker's sheet for Unity")),
    ("<spriter_data", Kind::Other("a Spriter animation")),
    ("\"bones\"", Kind::Other("a Spine or DragonBones skeleton")),
    ("\"ldtk", Kind::Other("an LDtk project")),
    ("LDtk", Kind::Other("an LDtk project")),
    ("\"ogmoVersion\"", Kind::Other("an Ogmo level")),
    ("\"showAdjacentMaps\"", Kind::Other("a Tiled world")),
    ("[gd_", Kind::Other("a Godot resource")),
    ("tag:unity3d.com", Kind::Other("a Unity asset")),
    ("<key>maxParticles</key>", Kind::Other("a Particle Designer effect")),
    ("<key>animations</key>", Kind::Other("a Cocos2D list of animations")),
    ("tiledversion = ", Kind::Other("a Tiled map exported as Lua")),
    ("background-position", Kind::Other("a CSS sprite sheet")),
    ("<XnaContent", Kind::Other("an XNA font description")),
    ("\"xadvance\"", Kind::Other("a bitmap font in JSON")),
    ("<map", Kind::Map),
    ("\"orientation\"", Kind::Map),
    ("\"tilesets\"", Kind::Map),
    ("<tileset", Kind::Tileset),
    ("\"tilewidth\"", Kind::Tileset),
    ("lineHeight=", Kind::Font),
    ("<key>frames</key>", Kind::Sheet),
    ("<SubTexture", Kind::Sheet),
    ("\"frames\"", Kind::Sheet),
    (" xy:", Kind::Sheet),
    ("bounds:", Kind::Sheet),
];

/// How much of a file is searched for them.
const MARKED_BYTES: usize = 1 << 16;

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Sheet => "a sprite sheet",
            Self::Font => "a BMFont file",
            Self::Map => "a Tiled map",
            Self::Tileset => "a Tiled tileset",
            Self::Other(name) => name,
        }
    }

    fn of(bytes: &[u8]) -> Option<Self> {
        let start = unmarked(&bytes[..bytes.len().min(MARKED_BYTES)]);
        let holds = |mark: &str| start.windows(mark.len()).any(|at| at == mark.as_bytes());
        match identify(bytes) {
            Some(name) => Some(Self::Other(name)),
            None if bytes.starts_with(b"BMF") => Some(Self::Font),
            None => MARKS.iter().find(|(mark, _)| holds(mark)).map(|&(_, kind)| kind),
        }
    }

    /// `error`, from parsing `file` as this kind, or a better one if it is of another.
    pub fn explain(self, file: &Path, bytes: &[u8], error: LoadError) -> LoadError {
        let found = Self::of(bytes).filter(|&found| found != self);
        let Some(found) = found.filter(|_| error.kind() == ErrorKind::Invalid) else {
            return error;
        };
        let cause = format!("this is {}, not {}", found.name(), self.name());
        match found {
            Self::Other(_) => {
                LoadError::new(ErrorKind::Unsupported, file, cause + " that refrast reads")
            }
            _ => LoadError::invalid(file, cause),
        }
    }
}

/// What to say of a file that was given as a scene, if it is of some other known kind.
pub(crate) fn not_a_scene(bytes: &[u8]) -> Option<String> {
    let kind = Kind::of(bytes)?;
    let key = match kind {
        Kind::Sheet => "sheets",
        Kind::Font => "fonts",
        Kind::Map | Kind::Tileset => "tile_map",
        Kind::Other(name) => return Some(format!("this is {name}, not a scene")),
    };
    Some(format!(
        "this is {}, not a scene; a scene file shows it through `{key}`, and a corpus keeps it in \
         a folder named `assets`",
        kind.name()
    ))
}
