//! Runs each job in a process of its own.

pub mod protocol;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;

use serde::Serialize;

use protocol::{Event, Problem, Request};

/// The hidden subcommand that calls [`work`](crate::work).
pub const WORKER_COMMAND: &str = "worker";

/// Of what a worker that has crashed has said.
const MOST_LAST_WORDS: u64 = 2000;

pub struct Workers {
    program: PathBuf,
    root: Option<PathBuf>,
    cache: Option<PathBuf>,
}

/// Dropping this cancels the job. A check then still tells the verdicts that it has.
pub struct Running {
    _input: mpsc::Sender<()>,
}

impl Workers {
    pub fn new(root: Option<PathBuf>, cache: Option<PathBuf>) -> io::Result<Self> {
        Ok(Self { program: std::env::current_exe()?, root, cache })
    }

    /// `listen` is given each [`Event`], on another thread. The last is never one of progress, whatever
    /// becomes of the worker.
    pub fn start(
        &self,
        order: impl Serialize,
        mut listen: impl FnMut(Event) + Send + 'static,
    ) -> Running {
        let (input, cancelled) = mpsc::channel();
        let request = Request { root: self.root.clone(), cache: self.cache.clone(), order };
        let request = serde_json::to_string(&request).map_err(io::Error::from);
        let mut command = Command::new(&self.program);
        command
            .arg(WORKER_COMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        self.root.iter().for_each(|root| _ = command.current_dir(root));
        thread::spawn(move || {
            let last = request
                .and_then(|request| follow(command.spawn()?, request, cancelled, &mut listen));
            listen(last.unwrap_or_else(|cause| {
                Event::Failed(Problem::error(format!("cannot run the job: {cause}")))
            }));
        });
        Running { _input: input }
    }
}

fn follow(
    mut child: Child,
    request: String,
    cancelled: mpsc::Receiver<()>,
    listen: &mut impl FnMut(Event),
) -> io::Result<Event> {
    let (Some(mut input), Some(output), Some(mut errors)) =
        (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        unreachable!("they are piped")
    };
    // A worker that cannot be written to has ended, which its status will tell.
    thread::spawn(move || writeln!(input, "{request}").map(|()| cancelled.recv()));
    let last_words = thread::spawn(move || {
        let mut words = Vec::new();
        errors
            .by_ref()
            .take(MOST_LAST_WORDS)
            .read_to_end(&mut words)
            .and_then(|_| io::copy(&mut errors, &mut io::sink()))
            .ok();
        String::from_utf8_lossy(&words).trim().to_owned()
    });
    let mut last = None;
    for line in BufReader::new(output).lines().map_while(Result::ok) {
        match serde_json::from_str(&line) {
            Ok(progress @ Event::Progress { .. }) => listen(progress),
            other => last = last.or(other.ok()),
        }
    }
    let status = child.wait()?;
    Ok(last.unwrap_or_else(|| {
        let help = last_words.join().ok().filter(|it| !it.is_empty());
        Event::Failed(Problem {
            help,
            ..Problem::error(format!("the job has ended without a result ({status})"))
        })
    }))
}
