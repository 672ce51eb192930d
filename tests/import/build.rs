//! Small glTF and PNG files, written by the tests.

use refrast::format::{
    input::{LoadError, LoadOptions, MemoryFiles},
    model::{self, Loaded},
};
use serde_json::{Value, json};

pub const TRIANGLE: [[f32; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
pub const SQUARE: [[f32; 3]; 4] =
    [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [-1.0, 1.0, 0.0], [1.0, 1.0, 0.0]];

/// A glTF document and its one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// A file with one scene and nothing in it.
    pub fn new() -> Self {
        let json = json!({"asset": {"version": "2.0"}, "scenes": [{"nodes": []}], "buffers": [{}]});
        Self { json, buffer: Vec::new() }
    }

    /// Node 0 shows mesh 0, whose positions are accessor 0.
    pub fn of(positions: &[[f32; 3]]) -> Self {
        let mut gltf = Self::new();
        let positions = gltf.floats(positions);
        gltf.add("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}));
        gltf.root(json!({"mesh": 0}));
        gltf
    }

    /// A square that fills an orthographic camera's height, with this material.
    pub fn swatch(material: Value) -> Self {
        let mut gltf = Self::of(&SQUARE);
        gltf.primitive()["mode"] = json!(5);
        gltf.primitive()["material"] = json!(gltf.add("materials", material));
        gltf.attribute("TEXCOORD_0", &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 0.0]]);
        let lens = json!({"xmag": 1, "ymag": 1, "znear": 0, "zfar": 10});
        gltf.add("cameras", json!({"type": "orthographic", "orthographic": lens}));
        gltf.root(json!({"camera": 0, "translation": [0, 0, 5]}));
        gltf
    }

    /// Appends to a top-level array, and gives the index.
    pub fn add(&mut self, array: &str, item: Value) -> usize {
        push(&mut self.json[array], item)
    }

    /// Adds a node at the top of the first scene.
    pub fn root(&mut self, node: Value) -> usize {
        let index = self.add("nodes", node);
        push(&mut self.json["scenes"][0]["nodes"], json!(index));
        index
    }

    /// Adds a light, on a node like this.
    pub fn light(&mut self, light: Value, mut node: Value) {
        let index = push(&mut self.json["extensions"]["KHR_lights_punctual"]["lights"], light);
        node["extensions"]["KHR_lights_punctual"]["light"] = json!(index);
        self.root(node);
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute<const N: usize>(&mut self, name: &str, values: &[[f32; N]]) {
        self.primitive()["attributes"][name] = json!(self.floats(values));
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = json!(self.buffer.len());
        self.add("bufferViews", view)
    }

    pub fn accessor(&mut self, bytes: &[u8], component: u32, width: usize, count: usize) -> usize {
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        let view = self.view(bytes);
        let accessor =
            json!({"bufferView": view, "componentType": component, "type": shape, "count": count});
        self.add("accessors", accessor)
    }

    pub fn floats<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        let bytes: Vec<u8> = values.as_flattened().iter().flat_map(|x| x.to_le_bytes()).collect();
        self.accessor(&bytes, 5126, N, values.len())
    }

    pub fn indices(&mut self, indices: &[u8]) -> usize {
        self.accessor(indices, 5121, 1, indices.len())
    }

    /// Adds an embedded image, and a texture that samples its nearest texel.
    pub fn texture(&mut self, image: &[u8]) -> usize {
        let view = self.view(image);
        let source = self.add("images", json!({"bufferView": view}));
        let sampler = self.add("samplers", json!({"minFilter": 9728, "magFilter": 9728}));
        self.add("textures", json!({"source": source, "sampler": sampler}))
    }

    /// Adds a channel, with its own sampler, to the first animation.
    pub fn channel<const N: usize>(
        &mut self,
        (node, path): (usize, &str),
        interpolation: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let (input, output) = (self.floats::<1>(times.as_chunks().0), self.floats(values));
        if self.json["animations"].is_null() {
            self.add("animations", json!({}));
        }
        let animation = &mut self.json["animations"][0];
        let sampler = json!({"input": input, "output": output, "interpolation": interpolation});
        let sampler = push(&mut animation["samplers"], sampler);
        let target = json!({"node": node, "path": path});
        push(&mut animation["channels"], json!({"sampler": sampler, "target": target}));
    }

    #[track_caller]
    pub fn at(&self, seconds: f32) -> Loaded {
        self.load_with(|options| options.overrides.time_seconds = Some(seconds)).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| (bytes as u32).to_le_bytes();
        let (total, binary) = (length(28 + text.len() + self.buffer.len()), &self.buffer);
        let header = [&b"glTF\x02\0\0\0"[..], &total, &length(text.len()), b"JSON"].concat();
        [&header[..], &text, &length(binary.len()), b"BIN\0", binary].concat()
    }

    /// The JSON alone, with its buffer at `uri`.
    pub fn text(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"][0]["uri"] = json!(uri);
        format!("{json:#}")
    }

    pub fn load_with(&self, set: impl FnOnce(&mut LoadOptions)) -> Result<Loaded, LoadError> {
        let mut options = LoadOptions::with_files(MemoryFiles::default().with("a.glb", self.glb()));
        set(&mut options);
        model::load("a.glb".as_ref(), &options)
    }

    #[track_caller]
    pub fn load(&self) -> Loaded {
        self.load_with(|_| {}).unwrap()
    }

    #[track_caller]
    pub fn error(&self) -> LoadError {
        self.load_with(|_| {}).map(drop).unwrap_err()
    }
}

fn push(array: &mut Value, item: Value) -> usize {
    if array.is_null() {
        *array = json!([]);
    }
    let items = array.as_array_mut().unwrap();
    items.push(item);
    items.len() - 1
}

/// Loads the first of some files in memory.
pub fn load_files(files: &[(&str, &[u8])]) -> Result<Loaded, LoadError> {
    let memory = files.iter().fold(MemoryFiles::default(), |all, (name, b)| all.with(name, *b));
    model::load(files[0].0.as_ref(), &LoadOptions::with_files(memory))
}

/// A PNG's header fields.
#[derive(Clone, Copy)]
pub struct Png {
    pub size: [u32; 2],
    pub depth: u8,
    pub color_type: u8,
    pub interlaced: bool,
}

impl Png {
    /// An 8-bit RGBA image.
    pub fn rgba<const W: usize>(rows: &[[[u8; 4]; W]]) -> Vec<u8> {
        let size = [W as u32, rows.len() as u32];
        let rows: Vec<&[u8]> = rows.iter().map(|row| row.as_flattened()).collect();
        Self { size, depth: 8, color_type: 6, interlaced: false }.encode(&[], &rows)
    }

    /// The file, with `chunks` before its uncompressed `rows`.
    pub fn encode(self, chunks: &[(&[u8; 4], &[u8])], rows: &[&[u8]]) -> Vec<u8> {
        let sides = self.size.map(u32::to_be_bytes).concat();
        let header = [&sides[..], &[self.depth, self.color_type, 0, 0, self.interlaced.into()]];
        let raw: Vec<u8> = rows.iter().flat_map(|row| [&[0][..], row].concat()).collect();
        let (low, high) = raw.iter().fold((1, 0), |(low, high), &byte| {
            let low = (low + u32::from(byte)) % 65_521;
            (low, (high + low) % 65_521)
        });
        let lengths = [raw.len() as u16, !(raw.len() as u16)].map(u16::to_le_bytes).concat();
        let zlib = [&[0x78, 1, 1][..], &lengths, &raw, &(high << 16 | low).to_be_bytes()].concat();
        let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
        file.extend(chunk(b"IHDR", &header.concat()));
        file.extend(chunks.iter().flat_map(|(kind, data)| chunk(kind, data)));
        [file, chunk(b"IDAT", &zlib), chunk(b"IEND", &[])].concat()
    }
}

fn chunk(kind: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let body = [kind, data].concat();
    let crc = body.iter().fold(!0_u32, |crc, &byte| {
        (0..8).fold(crc ^ u32::from(byte), |crc, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1)))
    });
    [&(data.len() as u32).to_be_bytes()[..], &body, &(!crc).to_be_bytes()].concat()
}
