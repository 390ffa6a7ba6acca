//! The flags that size a replay's frames.

use anyhow::Result;
use model::{Between, Screen};
use tools::replay::MOST_PIXELS;
use wire::Limits;

#[derive(clap::Args)]
pub struct ScreenArgs {
    /// The frames' size in pixels, such as 1280x720 [default: 320x200, shown at 4:3]
    #[arg(long, value_name = "WxH", value_parser = pair)]
    screen: Option<[u32; 2]>,
    /// The shape at which they will be shown, such as 16:9 [default: the pixels' own]
    #[arg(long, value_name = "W:H", value_parser = pair)]
    aspect: Option<[u32; 2]>,
    /// Leave out the status bar and the messages
    #[arg(long)]
    no_hud: bool,
    /// How far through its tic each frame is drawn, from 0 to 1
    #[arg(long, value_name = "FRACTION", default_value = "1", value_parser = fraction)]
    pub between: Between,
}

impl ScreenArgs {
    pub fn screen(&self) -> Result<Screen> {
        let usual = Screen::default();
        let [width, height] = self.screen.unwrap_or([usual.width, usual.height]);
        let aspect = self.aspect.or(self.screen).unwrap_or(usual.aspect);
        let screen = Screen { width, height, aspect, hud: !self.no_hud };
        Limits { pixels: MOST_PIXELS, ..Limits::default() }.check_screen(&screen)?;
        Ok(screen)
    }
}

pub fn pair(text: &str) -> Result<[u32; 2], String> {
    let number = |text: &str| text.trim().parse::<u16>().ok().map(u32::from);
    let pair = text.split_once(['x', 'X', '×', ':']).and_then(|(a, b)| Some([number(a)?, number(b)?]));
    pair.ok_or("expected two whole numbers up to 65535, such as 1280x720 or 16:9".into())
}

fn fraction(text: &str) -> Result<Between> {
    Ok(Between::new(text.trim().parse()?)?)
}
