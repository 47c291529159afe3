//! The child process and its pipes.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use hence_logic::Budget;

use super::Program;

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// This much fits into any pipe. More is written by another thread, since the solver may fill the
/// other pipe with errors meanwhile.
const SURELY_WRITTEN: usize = 4096;

/// What a program prints beyond this is not read.
const MOST_OUTPUT: u64 = 1 << 20;

impl Program {
    /// Runs it on a file with `input` in it, and returns what it has printed when it ends, or when
    /// the budget does.
    pub fn run(&self, input: &str, budget: &Budget) -> io::Result<String> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(input.as_bytes())?;
        let mut program = self.clone();
        program.arguments.push(file.path().to_string_lossy().into());
        let (mut process, mut output) = (Process::start(&program, budget)?, Vec::new());
        process.limit_memory(budget.memory_limit());
        (&mut process.output).take(MOST_OUTPUT).read_to_end(&mut output)?;
        Ok(String::from_utf8_lossy(&output).into())
    }
}

pub(super) struct Process {
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    id: u32,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// Dropping the sender tells the watchdog to end the child.
    watchdog: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Process {
    pub fn start(program: &Program, budget: &Budget) -> io::Result<Self> {
        let mut command = Command::new(&program.path);
        command.args(&program.arguments);
        if program.is_z3 && budget.memory_limit() < usize::MAX {
            command.arg(format!("-memory:{}", (budget.memory_limit() >> 20).max(64)));
        }
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        isolate(&mut command);

        let (pipes, started) = mpsc::channel();
        let (leash, released) = mpsc::channel::<()>();
        let budget = budget.clone();
        let watchdog = thread::Builder::new().spawn(move || {
            let mut child = match command.spawn() {
                Ok(child) => child,
                Err(cause) => return drop(pipes.send(Err(cause))),
            };
            drop(pipes.send(Ok((child.id(), child.stdin.take().zip(child.stdout.take())))));
            while budget.poll().is_ok()
                && released.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout)
            {
            }
            end(child);
        })?;
        let (id, pipes) = started.recv().map_err(io::Error::other)??;
        let (input, output) = pipes.expect("both are piped");
        Ok(Self { id, input, output: BufReader::new(output), watchdog: Some((leash, watchdog)) })
    }

    /// For a program that has no flag for this. Only Linux can do it from outside.
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    fn limit_memory(&self, bytes: usize) {
        #[cfg(target_os = "linux")]
        if let Some(child) = rustix::process::Pid::from_raw(self.id as i32) {
            use rustix::process::{Resource, Rlimit, prlimit};
            let most = Some(bytes as u64);
            // This fails if it has ended, or has a lower limit already.
            let _ = prlimit(Some(child), Resource::Data, Rlimit { current: most, maximum: most });
        }
    }

    /// Sends commands, and reads `count` responses. An error of the solver ends the reading.
    pub fn exchange(&mut self, commands: &str, count: usize) -> io::Result<Vec<String>> {
        let Self { input, output, watchdog, .. } = self;
        let mut read = || {
            let responses: io::Result<Vec<_>> = (0..count).map(|_| response(output)).collect();
            if responses.is_err() {
                *watchdog = None;
            }
            responses
        };
        // A failure to write shows in the reading, with the solver's last words if it had any.
        let mut write = || drop(input.write_all(commands.as_bytes()));
        if commands.len() <= SURELY_WRITTEN {
            write();
            return read();
        }
        thread::scope(|scope| {
            scope.spawn(write);
            read()
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some((leash, watchdog)) = self.watchdog.take() {
            drop(leash);
            drop(watchdog.join());
        }
    }
}

/// Whole lines, until their brackets are balanced.
fn response(output: &mut impl BufRead) -> io::Result<String> {
    let (mut text, mut depth, mut quote) = (String::new(), 0, None);
    while depth > 0 || quote.is_some() || text.trim().is_empty() {
        let start = text.len();
        if output.read_line(&mut text)? == 0 {
            return Err(io::Error::other("it ended without an answer"));
        }
        if text.trim_start().starts_with("(error") {
            return Err(io::Error::other(text.trim().to_owned()));
        }
        for byte in text[start..].bytes() {
            match (quote, byte) {
                (None, b'"' | b'|') => quote = Some(byte),
                (None, b'(') => depth += 1,
                (None, b')') => depth -= 1,
                _ if quote == Some(byte) => quote = None,
                _ => {}
            }
        }
    }
    text.truncate(text.trim_end().len());
    Ok(text)
}

/// Gives the child a process group, so that Ctrl-C passes it by and its own children can be ended
/// with it. On Linux it also dies with the watchdog, even if Hence is killed.
#[allow(unsafe_code)]
fn isolate(command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    #[cfg(target_os = "linux")]
    // SAFETY: the closure makes one system call and allocates nothing, which is allowed after a fork.
    unsafe {
        use rustix::process::{Signal, set_parent_process_death_signal};
        std::os::unix::process::CommandExt::pre_exec(command, || {
            Ok(set_parent_process_death_signal(Some(Signal::KILL))?)
        });
    }
}

fn end(mut child: Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    }
    drop(child.kill());
    drop(child.wait());
}
