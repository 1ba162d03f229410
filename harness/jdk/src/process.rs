//! A child process that does not outlive its owner.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

/// Waits are counted in ticks, so time spent suspended (Ctrl-Z, a closed lid) is not a hang.
const TICK: Duration = Duration::from_millis(100);

/// A running program with its three streams. Dropping it kills and reaps the program.
#[derive(Debug)]
pub(crate) struct Process {
    child: Child,
    ended: Option<ExitStatus>,
    stdin: ChildStdin,
    stdout: Receiver<String>,
    stderr: Receiver<String>,
    /// Keeps the spawning thread alive: see [`die_with_parent`].
    _parent: Sender<()>,
}

impl Process {
    pub(crate) fn spawn(mut command: Command) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(target_os = "linux")]
        die_with_parent(&mut command);

        let (spawned, outcome) = mpsc::channel();
        let (parent, released) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let _ = spawned.send(command.spawn());
            let _ = released.recv();
        })?;
        let mut child = outcome.recv().map_err(io::Error::other)??;

        let (out, stdout) = mpsc::channel();
        let (err, stderr) = mpsc::channel();
        let mut process = Self {
            stdin: child.stdin.take().expect("stdin is piped"),
            child,
            ended: None,
            stdout,
            stderr,
            _parent: parent,
        };
        forward_lines(process.child.stdout.take().expect("stdout is piped"), out)?;
        forward_lines(process.child.stderr.take().expect("stderr is piped"), err)?;
        Ok(process)
    }

    pub(crate) fn write_line(&mut self, line: &str) -> io::Result<()> {
        self.stdin.write_all(format!("{line}\n").as_bytes())
    }

    pub(crate) fn read_line(&self, limit: Duration) -> Result<String, RecvTimeoutError> {
        let mut left = limit;
        loop {
            match self.stdout.recv_timeout(left.min(TICK)) {
                Err(RecvTimeoutError::Timeout) if left > TICK => left -= TICK,
                outcome => return outcome,
            }
        }
    }

    /// Ends the program if it still runs, and returns its status and its standard error.
    pub(crate) fn end(&mut self) -> (Option<ExitStatus>, Vec<String>) {
        // A program that is on its way out closes this stream last; let it say why it left.
        let grace = || self.stderr.recv_timeout(TICK * 5).ok();
        let stderr = std::iter::from_fn(grace).take(1000).collect();
        self.kill();
        (self.ended, stderr)
    }

    fn kill(&mut self) {
        if self.ended.is_some() {
            return;
        }
        // `java` is often a wrapper script, so the whole group goes.
        #[cfg(unix)]
        if let Ok(group) = libc::pid_t::try_from(self.child.id()) {
            // SAFETY: `killpg` touches no memory. The child leads this group and has not been
            // reaped, so the id cannot have passed to another process.
            unsafe { libc::killpg(group, libc::SIGKILL) };
        }
        let _ = self.child.kill();
        self.ended = self.child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn forward_lines(stream: impl Read + Send + 'static, lines: Sender<String>) -> io::Result<()> {
    let forward = move || {
        for line in BufReader::new(stream).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            if lines.send(line.trim_end_matches('\r').to_owned()).is_err() {
                break;
            }
        }
    };
    thread::Builder::new().spawn(forward).map(drop)
}

/// Has the kernel kill the child if we die without running destructors. The signal is tied to the
/// *thread* that spawned the child, which is why each child gets a thread of its own.
#[cfg(target_os = "linux")]
fn die_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the hook makes one system call and allocates nothing, so it may run after `fork`.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
}
