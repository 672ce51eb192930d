//! The conversation with one backend. It starts afresh after the backend breaks down.

use std::{
    fmt, fs, io,
    path::{self, Path},
    str::FromStr,
    thread,
    time::Duration,
};

use super::{
    error::{BackendError, Cause},
    process::Process,
    protocol::{self, DrawReply, DrawRequest, FrameFormat, FrameReply, Hello, Settings},
};
use crate::{
    draw::{DrawList, Image},
    format::{
        export,
        framebuffer::Layout,
        input::{LoadOptions, decode_image},
    },
    plan,
    raster::fixed,
};

/// How long a backend has, after an `error` reply, to finish saying why on standard error.
const AFTERWORD: Duration = Duration::from_millis(30);

/// A program and its arguments, split as a shell would and run without one.
#[derive(Clone, Debug)]
pub(crate) struct CommandLine {
    text: String,
    program: String,
    arguments: Vec<String>,
}

impl FromStr for CommandLine {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut words = shlex::split(text).ok_or("a quotation is left open")?.into_iter();
        let program = words.next().ok_or("it names no program")?;
        Ok(Self { text: text.to_owned(), program, arguments: words.collect() })
    }
}

impl CommandLine {
    /// The program and its arguments, any of which may name a file that it reads.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        [&self.program].into_iter().chain(&self.arguments)
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// One frame for a backend to draw.
pub(super) struct Job<'a> {
    pub name: &'a str,
    pub scene: &'a Path,
    pub frame: &'a str,
    pub planning: &'a plan::Options,
    pub fixed: Option<fixed::Options>,
    pub list: &'a DrawList,
    pub picks: &'a [[u32; 2]],
    pub settings: Settings<'a>,
}

pub(super) enum Answer {
    Drawn(Image, FrameReply),
    Skipped(String),
}

pub(crate) struct Backend {
    command: CommandLine,
    timeout: Duration,
    hello: Hello,
    process: Option<Process>,
    requests: u64,
}

impl Backend {
    /// Starts the backend and greets it. `timeout` limits the wait for each answer.
    pub fn start(command: &CommandLine, timeout: Duration) -> Result<Self, BackendError> {
        let (process, hello) = launch(command, timeout)?;
        Ok(Self { command: command.clone(), timeout, hello, process: Some(process), requests: 0 })
    }

    pub fn hello(&self) -> &Hello {
        &self.hello
    }

    pub(super) fn draw(&mut self, job: &Job<'_>) -> Result<Answer, BackendError> {
        let mut process = match self.process.take() {
            Some(process) => process,
            None => launch(&self.command, self.timeout)?.0,
        };
        self.requests += 1;
        match self.ask(&mut process, job) {
            // After these there is no telling which request its next line would answer.
            Err(cause @ (Cause::Silent { .. } | Cause::Nonsense(_))) => {
                Err(BackendError { cause, stderr: process.abort() })
            }
            Err(cause @ Cause::Reported(_)) => {
                thread::sleep(AFTERWORD);
                let stderr = self.process.insert(process).take_stderr();
                Err(BackendError { cause, stderr })
            }
            answer => {
                self.process = Some(process);
                Ok(answer?)
            }
        }
    }

    fn ask(&self, process: &mut Process, job: &Job<'_>) -> Result<Answer, Cause> {
        let files = |error: &dyn fmt::Display| Cause::Files(error.to_string());
        // A new folder each time, so that a stale frame cannot pass for this one.
        let folder = tempfile::tempdir_in(process.scratch()).map_err(|error| files(&error))?;
        export::write_scratch(job.list, folder.path()).map_err(|error| files(&error))?;
        let is_png = self.hello.format == FrameFormat::Png;
        let output = folder.path().join(if is_png { "frame.png" } else { "frame.raw" });
        let request = DrawRequest {
            id: self.requests,
            name: job.name,
            scene: &path::absolute(job.scene).map_err(|error| files(&error))?,
            frame: job.frame,
            size: [job.list.size().width(), job.list.size().height()],
            color_space: export::color_space(job.list.color_space()),
            culling: job.planning.culling,
            batching: job.planning.batching,
            fixed: job.fixed.as_ref().map(protocol::fixed_options),
            draw_list: &folder.path().join(export::MANIFEST),
            output: &output,
            picks: job.picks,
            settings: &job.settings,
        };
        let line = serde_json::to_vec(&request).map_err(|error| files(&error))?;
        let silent = |silence| Cause::Silent { silence, asked: "to draw" };
        let line = process.exchange(line, self.timeout).map_err(silent)?;
        match protocol::read_reply(&line, self.requests).map_err(Cause::Nonsense)? {
            DrawReply::Skip(skip) => Ok(Answer::Skipped(skip.reason)),
            DrawReply::Error(refusal) => Err(Cause::Reported(refusal.message)),
            DrawReply::Frame(reply) if reply.picks.len() != job.picks.len() => {
                let (asked, given) = (job.picks.len(), reply.picks.len());
                Err(Cause::Nonsense(format!("it was asked for {asked} picks and gave {given}")))
            }
            DrawReply::Frame(reply) => {
                let image = self.read_frame(&output, job, &reply).map_err(Cause::Nonsense)?;
                Ok(Answer::Drawn(image, reply))
            }
        }
    }

    fn read_frame(&self, path: &Path, job: &Job<'_>, reply: &FrameReply) -> Result<Image, String> {
        let unusable = |cause: &dyn fmt::Display| format!("its frame is unusable: {cause}");
        if !fs::metadata(path).is_ok_and(|file| file.is_file()) {
            return Err("it answered without writing a file at \"output\"".to_owned());
        }
        let bytes = LoadOptions::default().read(path).map_err(|error| unusable(&error.cause()))?;
        let size = job.list.size();
        match layout(&self.hello, job.fixed) {
            Some(layout) => Layout { stride: reply.stride, ..layout }
                .decode(&bytes, size)
                .map_err(|e| unusable(&e)),
            None => match decode_image(&bytes).map_err(|error| unusable(&error))? {
                image if image.size() == size => Ok(image),
                image => Err(format!("its frame is {}, not {size}", image.size())),
            },
        }
    }
}

/// How the backend's frames are stored, unless they are PNGs.
pub(super) fn layout(hello: &Hello, fixed: Option<fixed::Options>) -> Option<Layout> {
    let FrameFormat::Raw(format) = hello.format else { return None };
    let fixed::Options { half_width, field, .. } = fixed.unwrap_or_default();
    Some(Layout { origin: hello.origin, half_width, field, ..Layout::new(format) })
}

fn launch(command: &CommandLine, timeout: Duration) -> Result<(Process, Hello), BackendError> {
    let CommandLine { program, arguments, .. } = command;
    let mut process = Process::start(program, arguments).map_err(|cause| {
        let is_assignment = cause.kind() == io::ErrorKind::NotFound && program.contains('=');
        let hint = if is_assignment { "; no shell is used, so put `env` before it" } else { "" };
        Cause::Start { program: program.clone(), cause, hint }
    })?;
    let hello = process
        .exchange(protocol::greeting().to_string().into_bytes(), timeout)
        .map_err(|silence| Cause::Silent { silence, asked: "for its hello" })
        .and_then(|line| protocol::read_hello(&line).map_err(Cause::Nonsense));
    match hello {
        Ok(hello) => Ok((process, hello)),
        Err(cause) => Err(BackendError { cause, stderr: process.abort() }),
    }
}
