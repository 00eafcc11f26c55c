//! A private X server with the viewer on it, driven by xdotool.

use crate::command_line::abtview;
use serde_json::Value;
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// It only ends a test that hangs. Gathering light takes 20 s of one core, which other tests share.
const PATIENCE: Duration = Duration::from_secs(240);

/// A process that is killed when the test ends, however it ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

type Lines = Arc<Mutex<Vec<String>>>;

pub struct Desktop {
    viewer: Option<Running>,
    _server: Running,
    folder: tempfile::TempDir,
    display: String,
    pub window: String,
    /// Pixels to a point.
    pub scale: u8,
    stdout: Lines,
    stderr: Lines,
}

fn collect(stream: impl Read + Send + 'static) -> Lines {
    let lines = Lines::default();
    let shared = lines.clone();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).for_each(|line| shared.lock().unwrap().push(line))
    });
    lines
}

pub fn on_backend<'a>(command: &'a mut Command, backend: &str) -> &'a mut Command {
    // Mesa under another name passes for a GPU.
    match backend.strip_suffix(" as a GPU") {
        Some(backend) => command.env("WGPU_BACKEND", backend).env("force_gl_renderer", "Test"),
        None => command.env("WGPU_BACKEND", backend),
    }
}

impl Desktop {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut server = Command::new("Xvfb");
        server
            .args([
                "-displayfd",
                "1",
                "-screen",
                "0",
                "800x600x24",
                "-nolisten",
                "tcp",
                "-noreset",
                "-nocursor",
                "-fbdir",
            ])
            .arg(folder.path());
        let mut server =
            Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("scripts/test installs Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self {
            viewer: None,
            _server: server,
            folder,
            display: format!(":{number}"),
            window: String::new(),
            scale: 1,
            stdout: Lines::default(),
            stderr: Lines::default(),
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn launch(&mut self, arguments: &str, backend: &str) {
        let mut command = abtview(self.folder.path(), &format!("--json --size 640x480 {arguments}"));
        on_backend(&mut command, backend);
        self.run(command);
    }

    pub fn run(&mut self, mut command: Command) {
        command.env("DISPLAY", &self.display).env("WINIT_X11_SCALE_FACTOR", self.scale.to_string());
        let mut viewer = Running(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        (self.stdout, self.stderr) =
            (collect(viewer.0.stdout.take().unwrap()), collect(viewer.0.stderr.take().unwrap()));
        self.viewer = Some(viewer);
    }

    /// Starts the viewer, and waits for its first frame.
    pub fn start(&mut self, arguments: &str, backend: &str) {
        self.launch(arguments, backend);
        self.wait_for("the first frame", || self.frame_count() > 0);
        self.window = self.input("search --name ^abtview").trim().into();
        // There is no window manager to give it the focus.
        self.input(&format!("windowfocus --sync {} mousemove 320 240", self.window));
    }

    /// A variant of the US keyboard.
    pub fn set_layout(&self, variant: &str) {
        let status = Command::new("setxkbmap").args(["-display", &self.display, "us", variant]).status();
        assert!(status.expect("it comes with Xvfb").success());
    }

    pub fn input(&self, script: &str) -> String {
        let output = Command::new("xdotool")
            .args(script.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("scripts/test installs xdotool");
        assert!(output.status.success(), "xdotool {script}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn wait_for(&self, what: &str, mut is_so: impl FnMut() -> bool) {
        let started = Instant::now();
        while !is_so() {
            assert!(
                started.elapsed() < PATIENCE,
                "no sign of {what}; the viewer said {:?}",
                self.stderr.lock().unwrap()
            );
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    /// Waits for a message that has not been waited for before.
    pub fn wait_for_message(&self, part: &str) -> String {
        let mut message = None;
        self.wait_for(part, || {
            let mut lines = self.stderr.lock().unwrap();
            message = lines.iter().position(|line| line.contains(part)).map(|index| lines.remove(index));
            message.is_some()
        });
        message.unwrap()
    }

    pub fn frame_count(&self) -> usize {
        self.stdout.lock().unwrap().len()
    }

    pub fn frames(&self) -> Vec<Value> {
        self.stdout.lock().unwrap().iter().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn frame(&self) -> Value {
        serde_json::from_str(self.stdout.lock().unwrap().last().unwrap()).unwrap()
    }

    /// Waits until the viewer has drawn nothing for a while, and returns its last frame.
    pub fn settle(&self) -> Value {
        self.wait_for("rest", || {
            let before = self.frame_count();
            std::thread::sleep(Duration::from_millis(700));
            self.frame_count() == before
        });
        self.frame()
    }

    /// Gives input that must cause a frame, and returns the frame at which the viewer comes to rest.
    pub fn after(&self, script: &str) -> Value {
        let before = self.frame_count();
        self.input(script);
        self.wait_for(script, || self.frame_count() > before);
        self.settle()
    }

    /// What is on the screen, as bytes to compare.
    pub fn picture(&self) -> Vec<u8> {
        std::fs::read(self.path("Xvfb_screen0")).unwrap()
    }

    /// The window's pixels, from the end of the server's dump of its screen.
    pub fn window_pixels(&self) -> image::RgbImage {
        let dump = self.picture();
        let screen = dump[dump.len() - 800 * 600 * 4..].as_chunks::<4>().0;
        image::RgbImage::from_fn(640, 480, |x, y| {
            [2, 1, 0].map(|channel| screen[(y * 800 + x) as usize][channel]).into()
        })
    }

    /// The clock ticks of CPU time that the viewer has used.
    pub fn cpu_ticks(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/stat", self.viewer.as_ref().unwrap().0.id())).unwrap();
        status.split(' ').skip(13).take(2).map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// What the viewer has in memory.
    pub fn megabytes(&self) -> u64 {
        let pages = std::fs::read_to_string(format!("/proc/{}/statm", self.viewer.as_ref().unwrap().0.id())).unwrap();
        pages.split(' ').nth(1).unwrap().parse::<u64>().unwrap() / 256
    }

    /// Lets the viewer take only so many more megabytes of address space, which a software adapter's memory is.
    pub fn limit_memory(&self, megabytes: u64) {
        let viewer = self.viewer.as_ref().unwrap().0.id();
        let pages = std::fs::read_to_string(format!("/proc/{viewer}/statm")).unwrap();
        let limit = pages.split(' ').next().unwrap().parse::<u64>().unwrap() * 4096 + (megabytes << 20);
        let status = Command::new("prlimit").args([format!("--pid={viewer}"), format!("--as={limit}")]).status();
        assert!(status.unwrap().success());
    }

    pub fn quit_with(&mut self, script: &str) {
        self.end_with(script, 0);
    }

    pub fn end_with(&mut self, script: &str, status: i32) {
        self.input(script);
        let mut viewer = self.viewer.take().unwrap();
        self.wait_for("the exit", || viewer.0.try_wait().unwrap().is_some());
        assert_eq!(viewer.0.wait().unwrap().code(), Some(status), "{:?}", self.stderr.lock().unwrap());
    }
}
