//! A child process that answers each line with a line, and that is never trusted to.
//!
//! Each pipe has its own thread, so nothing that the child does or leaves undone can block us.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, PipeWriter, Read, Write},
    path::Path,
    process::{Child, Command, ExitStatus, Stdio},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use super::group::Scratch;

/// Room for a reply that names a million objects.
const MAX_LINE_BYTES: u64 = 64 << 20;
const KEPT_STDERR_BYTES: usize = 16 << 10;
const SHOWN_STDERR_LINES: usize = 30;
/// How long a child has to exit by itself, once its input or its output has closed.
const GRACE: Duration = Duration::from_secs(1);
/// How often to look for a death that the pipes hide, because a grandchild holds them open.
const POLL: Duration = Duration::from_millis(100);
/// Written into the child's standard error: all that came before has been read once this has.
/// No UTF-8 text holds it.
const BOOKMARK: u8 = 0xff;

/// Why no line came back.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Silence {
    #[error("ended without answering ({0})")]
    Ended(ExitStatus),
    #[error("closed its standard output without answering")]
    Closed,
    #[error("did not answer within {}s; it must flush each line, and --timeout gives it longer", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("wrote a line of more than {} MiB", MAX_LINE_BYTES >> 20)]
    Endless,
}

pub(super) struct Process {
    child: Child,
    requests: Option<Sender<Vec<u8>>>,
    replies: Receiver<Vec<u8>>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_pipe: PipeWriter,
    scratch: Scratch,
}

impl Process {
    pub fn start(program: &str, arguments: &[String]) -> io::Result<Self> {
        let scratch = Scratch::new()?;
        let ((their_input, input), (output, their_output)) = (io::pipe()?, io::pipe()?);
        let (errors, their_errors) = io::pipe()?;
        let stderr_pipe = their_errors.try_clone()?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::from(their_input));
        scratch.group.enlist(command.stdout(their_output).stderr(their_errors));
        let child = command.spawn()?;
        let stderr = Arc::default();
        keep_tail(errors, Arc::clone(&stderr));
        Ok(Self {
            child,
            requests: Some(write_lines(input)),
            replies: read_lines(output),
            stderr,
            stderr_pipe,
            scratch,
        })
    }

    /// A folder that lasts as long as the process.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// Sends one line, and returns the next line that is not blank.
    pub fn exchange(&mut self, mut line: Vec<u8>, limit: Duration) -> Result<Vec<u8>, Silence> {
        line.push(b'\n');
        // A child that no longer reads shows itself by not answering.
        let _ = self.requests.as_ref().map(|requests| requests.send(line));
        let (started, mut ended) = (Instant::now(), None);
        while let Some(left) = limit.checked_sub(started.elapsed()) {
            match self.replies.recv_timeout(left.min(POLL)) {
                Ok(line) if line.len() as u64 > MAX_LINE_BYTES => return Err(Silence::Endless),
                Ok(line) if line.trim_ascii().is_empty() => {}
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(self.await_exit().map_or(Silence::Closed, Silence::Ended));
                }
                // One more turn lets a last line arrive.
                Err(RecvTimeoutError::Timeout) => match ended {
                    Some(status) => return Err(Silence::Ended(status)),
                    None => ended = self.child.try_wait().ok().flatten(),
                },
            }
        }
        Err(Silence::TimedOut(limit))
    }

    /// Ends the process at once, and returns the last lines of its standard error.
    pub fn abort(mut self) -> Vec<String> {
        self.kill();
        self.take_stderr()
    }

    /// The last lines of its standard error since they were last taken.
    pub fn take_stderr(&mut self) -> Vec<String> {
        let tail = || self.stderr.lock().unwrap_or_else(PoisonError::into_inner);
        if self.stderr_pipe.write_all(&[BOOKMARK]).is_ok() {
            wait_until(|| tail().contains(&BOOKMARK).then_some(()));
        }
        let bytes: Vec<_> = tail().drain(..).filter(|&byte| byte != BOOKMARK).collect();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
        let shown = lines.iter().skip(lines.len().saturating_sub(SHOWN_STDERR_LINES));
        shown.map(|&line| line.to_owned()).collect()
    }

    fn await_exit(&mut self) -> Option<ExitStatus> {
        wait_until(|| self.child.try_wait().ok().flatten())
    }

    fn kill(&mut self) {
        self.scratch.group.kill();
        // These fail only if it has gone already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.requests = None;
        self.await_exit();
        self.kill();
    }
}

fn wait_until<T>(mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match ready() {
            None if started.elapsed() < GRACE => thread::sleep(Duration::from_millis(2)),
            result => return result,
        }
    }
}

fn write_lines(mut pipe: impl Write + Send + 'static) -> Sender<Vec<u8>> {
    let (sender, lines) = mpsc::channel::<Vec<u8>>();
    thread::spawn(move || lines.iter().try_for_each(|line| pipe.write_all(&line)));
    sender
}

fn read_lines(pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    // With no queue, a child that chatters waits for us and fills no memory.
    let (sender, lines) = mpsc::sync_channel(0);
    let mut pipe = BufReader::new(pipe);
    thread::spawn(move || {
        loop {
            let mut line = Vec::new();
            let read = pipe.by_ref().take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line);
            if !matches!(read, Ok(1..)) || sender.send(line).is_err() {
                return;
            }
        }
    });
    lines
}

fn keep_tail(mut pipe: impl Read + Send + 'static, tail: Arc<Mutex<VecDeque<u8>>>) {
    thread::spawn(move || {
        let mut chunk = [0; KEPT_STDERR_BYTES];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            let mut tail = tail.lock().unwrap_or_else(PoisonError::into_inner);
            tail.extend(&chunk[..length]);
            let excess = tail.len().saturating_sub(KEPT_STDERR_BYTES);
            tail.drain(..excess);
        }
    });
}
