//! dsda-doom's picture of a scene, and how far ours is from it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use model::Size;
use wad::demo::Demo;

use crate::{IWAD, Picture, Shot, forward, stage};

/// dsda-doom's projection rounds otherwise than ours, so pictures are compared by the mean colours of squares, of
/// which a frame has this many across.
const SQUARES_ACROSS: u32 = 40;
/// Two squares differ if a channel does by more than this, of 255.
const LEEWAY: u32 = 14;

fn folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("drawing").join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

fn run(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
}

/// The folder of the camera and of the game data.
static SHARED: LazyLock<PathBuf> = LazyLock::new(|| {
    let (folder, source) = (folder("."), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/drawing/camera.c"));
    run(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(folder.join("camera.so")));
    fs::write(folder.join("scenes.wad"), stage::wad().to_bytes()).unwrap();
    folder
});

impl Shot {
    pub fn theirs(&self) -> Picture {
        let Size { width, height } = self.size;
        let folder = folder(&self.name());
        let tics = self.tics().into_iter().chain([forward(0, 1), forward(0, 1)]).map(|tic| tic.cmds);
        fs::write(folder.join("demo.lmp"), Demo::new(self.game(), tics.collect()).to_bytes().unwrap())
            .unwrap();
        let settings = format!(
            "screen_resolution \"{width}x{height}\"\nuse_fullscreen 0\nvideomode \"Software\"\nscreenblocks 11\n\
             render_wipescreen 0\nrender_stretchsky 0\nuncapped_framerate 0\nshow_messages 0\nhudadd_demoprogressbar 0\n"
        );
        fs::write(folder.join("settings.cfg"), settings).unwrap();
        _ = fs::remove_file(folder.join("frame.bin"));
        let mut command = Command::new("dsda-doom");
        command.env("PATH", env::var("PATH").unwrap_or_default() + ":/usr/games");
        command.current_dir(&folder).env("HOME", &folder).env("XDG_DATA_HOME", &folder);
        command.env("SDL_VIDEODRIVER", "dummy").env("SDL_AUDIODRIVER", "dummy");
        command.env("LD_PRELOAD", SHARED.join("camera.so")).env("TIC", self.tics().len().to_string());
        command.arg("-iwad").arg(wad::files::find(IWAD.as_ref()).unwrap());
        command.arg("-file").arg(SHARED.join("scenes.wad"));
        run(command.args(["-config", "settings.cfg", "-timedemo", "demo.lmp", "-nosound"]));
        Picture { size: self.size, pixels: fs::read(folder.join("frame.bin")).unwrap() }
    }

    /// Writes the two side by side, and gives the file.
    pub fn keep(&self, ours: &Picture, theirs: &Picture) -> PathBuf {
        let (Size { width, height }, palette) = (self.size, stage::palette());
        let colour = |x, y| {
            let pixel = [ours, theirs][(x / width) as usize].pixels[(y * width + x % width) as usize];
            let [red, green, blue] = palette[usize::from(pixel)];
            [red, green, blue, 255]
        };
        let path = folder(".").join(self.name() + ".png");
        fs::write(&path, wad::builder::png(2 * width, height, (0, 0), colour)).unwrap();
        path
    }
}

impl Picture {
    fn squares(&self) -> Vec<[u32; 3]> {
        let (side, palette) = (self.size.width / SQUARES_ACROSS, stage::palette());
        let mut sums = vec![[0; 3]; self.pixels.len() / side.pow(2) as usize];
        for (at, &pixel) in (0..).zip(&self.pixels) {
            let square = at / self.size.width / side * SQUARES_ACROSS + at % self.size.width / side;
            let levels = palette[usize::from(pixel)].map(u32::from);
            sums[square as usize].iter_mut().zip(levels).for_each(|(sum, level)| *sum += level);
        }
        sums.into_iter().map(|sum| sum.map(|level| level / side.pow(2))).collect()
    }

    /// Of the thousand squares, how many differ.
    pub fn distance(&self, other: &Self) -> usize {
        assert_eq!(self.pixels.len(), other.pixels.len());
        let differs = |(a, b): &([u32; 3], [u32; 3])| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > LEEWAY);
        self.squares().into_iter().zip(other.squares()).filter(differs).count()
    }
}
