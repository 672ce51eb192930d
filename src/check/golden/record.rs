//! A scene's `.calls.txt`: whose golden it is, under which rules it was blessed, and each frame's
//! draw calls. It is read and written a frame at a time, since it can be far longer than a scene.

use std::{
    collections::BTreeMap,
    fmt, fs,
    io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom, Write},
    path::Path,
};

use tempfile::SpooledTempFile;

use super::{
    calls::{self, quoted, unquoted},
    mismatch::{CallChanges, Fault},
    store,
};
use crate::format::{input::LoadOptions, output::spool};

/// The version of the rules that decide pixels. It rises with any release that changes one.
pub(crate) const RULES: u32 = 2;
/// The version changes whenever the same calls would read differently.
const FIRST_LINE: &str = "refrast draw calls, version 1";
/// A longer file is not held in memory, and so must be UTF-8, as it was written.
const SHORT_FILE_BYTES: u64 = 1 << 20;
/// How many changed frames are kept to show.
const MOST_FRAMES_SHOWN: usize = 8;

/// What the file says before its frames. None of it is compared.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Header {
    pub rules: u32,
    /// The scene file, from the golden's folder. Goldens of the first rules name none, and nor do
    /// those of a scene that has no file.
    pub scene: Option<String>,
}

/// A blessed file.
pub(super) struct Record {
    pub header: Header,
    frames: Vec<BlessedFrame>,
    text: Box<dyn Text>,
}

trait Text: BufRead + Seek {}
impl<T: BufRead + Seek> Text for T {}

struct BlessedFrame {
    /// `None` for lines that are no frame.
    name: Option<String>,
    start: u64,
    calls: usize,
}

impl Record {
    pub fn read(golden: &Path) -> Result<Self, Fault> {
        let unreadable = |error: io::Error| Fault::Unreadable(error.to_string());
        let text: Box<dyn Text> = match fs::metadata(golden) {
            Ok(file) if file.len() > SHORT_FILE_BYTES => {
                Box::new(BufReader::new(fs::File::open(golden).map_err(unreadable)?))
            }
            _ => Box::new(Cursor::new(store::read(golden, LoadOptions::read_text)?)),
        };
        Self::index(text).map_err(unreadable)
    }

    /// The names of the frames, in order.
    pub fn frame_names(&self) -> Vec<&str> {
        self.frames.iter().filter_map(|frame| frame.name.as_deref()).collect()
    }

    fn index(mut text: Box<dyn Text>) -> io::Result<Self> {
        let header = Header::parse(&paragraph(&mut text)?).map_err(io::Error::other)?;
        let mut frames = Vec::new();
        loop {
            let (start, part) = (text.stream_position()?, paragraph(&mut text)?);
            let Some(heading) = part.lines().next() else { break };
            let name = heading.strip_prefix("frame ").and_then(|rest| rest.rsplit_once(": calls "));
            let name = name.and_then(|(name, _)| unquoted(name));
            frames.push(BlessedFrame { name, start, calls: calls::count(&part) });
        }
        Ok(Self { header, frames, text })
    }

    fn part(&mut self, frame: usize) -> io::Result<String> {
        self.text.seek(SeekFrom::Start(self.frames[frame].start))?;
        paragraph(&mut self.text)
    }
}

/// The lines up to the next empty one, as they ended before Git or an editor had them.
fn paragraph(text: &mut dyn Text) -> io::Result<String> {
    let (mut lines, mut line) = (String::new(), String::new());
    while text.read_line(&mut line)? > 0 && (lines.is_empty() || !line.trim().is_empty()) {
        if !lines.is_empty() {
            lines.push('\n');
        }
        lines += line.trim_end();
        line.clear();
    }
    Ok(lines)
}

impl Header {
    /// Whether the goldens are those of a scene that has no file.
    pub fn is_built_in_rust(&self) -> bool {
        self.rules > 1 && self.scene.is_none()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut lines = text.trim_start_matches('\u{feff}').lines();
        if lines.next() != Some(FIRST_LINE) {
            return Err(format!("its first line is not {FIRST_LINE:?}"));
        }
        let mut header = Self { rules: 1, scene: None };
        for line in lines {
            let unknown = || format!("it has the line {line:?} before its frames");
            match line.split_once(' ') {
                Some(("rules", number)) => header.rules = number.parse().map_err(|_| unknown())?,
                Some(("scene", path)) => header.scene = Some(unquoted(path).ok_or_else(unknown)?),
                _ => return Err(unknown()),
            }
        }
        Ok(header)
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{FIRST_LINE}\nrules {}", self.rules)?;
        self.scene.iter().try_for_each(|scene| writeln!(f, "scene {}", quoted(scene)))
    }
}

/// The file that a scene gives today, held against the blessed one as it grows.
pub(super) struct Draft {
    pub header: Header,
    pub blessed: Result<Record, Fault>,
    /// The blessed frames that have not come yet, by name.
    awaited: BTreeMap<String, usize>,
    /// The blessed frames that have, in the order that they came.
    met: Vec<usize>,
    changes: CallChanges,
    changed_frames: usize,
    text: SpooledTempFile,
}

impl Draft {
    pub fn new(header: Header, blessed: Result<Record, Fault>) -> io::Result<Self> {
        let frames = || blessed.iter().flat_map(|record| &record.frames);
        let awaited = frames().zip(0..).filter_map(|(one, at)| Some((one.name.clone()?, at)));
        let changes = CallChanges { was: frames().map(|f| f.calls).sum(), ..Default::default() };
        let (awaited, mut text) = (awaited.collect(), spool());
        text.write_all(header.to_string().as_bytes())?;
        Ok(Self { header, blessed, awaited, met: Vec::new(), changes, changed_frames: 0, text })
    }

    /// Whether the blessed file vouches for a picture of this frame, which has not come yet. One
    /// that is damaged may have vouched for any.
    pub fn awaits(&self, frame: &str) -> bool {
        match &self.blessed {
            Ok(_) => self.awaited.contains_key(frame),
            Err(fault) => !matches!(fault, Fault::Missing),
        }
    }

    /// Adds a frame's part, and says whether it is what was blessed.
    pub fn add(&mut self, frame: &str, part: &str) -> io::Result<bool> {
        self.text.write_all(format!("\n{part}\n").as_bytes())?;
        self.changes.is += calls::count(part);
        let Ok(record) = &mut self.blessed else { return Ok(false) };
        let place = self.awaited.remove(frame);
        self.met.extend(place);
        let blessed = place.map(|at| record.part(at)).transpose()?.unwrap_or_default();
        let agrees = calls::agree(&blessed, part);
        if !agrees {
            self.note_change(&blessed, part);
        }
        Ok(agrees)
    }

    /// What is wrong with the blessed file, once every frame has been added.
    pub fn fault(&mut self) -> io::Result<Option<Fault>> {
        let record = match &mut self.blessed {
            Ok(record) => record,
            Err(fault) => return Ok(Some(fault.clone())),
        };
        let name = |&at: &usize| quoted(record.frames[at].name.as_deref().unwrap_or_default());
        let listed = |frames: &[usize]| Vec::from_iter(frames.iter().map(name)).join(" ");
        let mut sorted = self.met.clone();
        sorted.sort_unstable();
        let orders = [&sorted, &self.met].map(|frames| format!("frames {}", listed(frames)));
        let gone = (0..record.frames.len()).filter(|at| sorted.binary_search(at).is_err());
        let gone: io::Result<Vec<_>> =
            gone.take(MOST_FRAMES_SHOWN).map(|at| record.part(at)).collect();
        gone?.iter().for_each(|part| self.note_change(part, ""));
        if sorted != self.met {
            self.note_change(&orders[0], &orders[1]);
        }
        Ok((self.changed_frames > 0).then(|| Fault::Calls(self.changes.clone())))
    }

    /// The whole new file.
    pub fn text(&mut self) -> io::Result<&mut dyn Read> {
        self.text.rewind()?;
        Ok(&mut self.text)
    }

    fn note_change(&mut self, blessed: &str, actual: &str) {
        self.changed_frames += 1;
        let CallChanges { expected: was, actual: is, .. } = &mut self.changes;
        for (text, part) in [(was, blessed), (is, actual)] {
            if self.changed_frames <= MOST_FRAMES_SHOWN && !part.is_empty() {
                *text += &format!("{}{part}\n", if text.is_empty() { "" } else { "\n" });
            }
        }
    }
}
