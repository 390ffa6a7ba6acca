//! A replay's frames, written as they come.

use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, anyhow, ensure};
use model::{Image, Screen, TIC_RATE};

use crate::output::{Inputs, Output};

pub struct Film<'a> {
    inputs: &'a Inputs,
    screen: Screen,
    folder: Option<PathBuf>,
    animation: Option<gif::Encoder<Output>>,
    tics_a_frame: usize,
    frames: usize,
}

impl<'a> Film<'a> {
    pub fn new(
        inputs: &'a Inputs,
        screen: Screen,
        folder: Option<PathBuf>,
        animation: Option<PathBuf>,
        tics_a_frame: usize,
    ) -> Result<Self> {
        let open = |path: &Path| {
            let is_gif = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("gif"));
            let other_formats = "for other formats, give --frames to a video encoder";
            ensure!(is_gif, "{}: an animation is a GIF; {other_formats}", path.display());
            let mut gif =
                gif::Encoder::new(inputs.create(path)?, screen.width as u16, screen.height as u16, &[])
                    .map_err(once)?;
            gif.set_repeat(gif::Repeat::Infinite).map_err(once)?;
            Ok(gif)
        };
        if let Some(folder) = &folder {
            std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        }
        let animation = animation.as_deref().map(open).transpose()?;
        Ok(Self { inputs, screen, folder, animation, tics_a_frame, frames: 0 })
    }

    pub fn add(&mut self, tic: usize, image: Image) -> Result<()> {
        if let Some(folder) = &self.folder {
            let path = folder.join(format!("{tic:06}.png"));
            self.inputs.write(&path, &png(image, &self.screen)?)?;
        }
        if let Some(gif) = &mut self.animation {
            // A GIF counts in hundredths of a second. Rounding the running total keeps the game's speed.
            let hundredths = |frames: usize| {
                frames.saturating_mul(self.tics_a_frame).saturating_mul(100) / TIC_RATE as usize
            };
            let frame = gif::Frame {
                delay: (hundredths(self.frames + 1) - hundredths(self.frames)).try_into().unwrap_or(u16::MAX),
                width: image.size.width as u16,
                height: image.size.height as u16,
                palette: Some(image.palette.to_vec()),
                buffer: image.pixels.into(),
                ..gif::Frame::default()
            };
            gif.write_frame(&frame).map_err(once)?;
        }
        self.frames += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        self.animation.map_or(Ok(()), |gif| gif.into_inner().map_err(once)?.finish())
    }
}

fn png(image: Image, screen: &Screen) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut png = png::Encoder::new(&mut file, screen.width, screen.height);
    png.set_color(png::ColorType::Indexed);
    png.set_palette(&image.palette[..]);
    // Filters subtract neighbours, which means nothing for indexes.
    png.set_filter(png::Filter::NoFilter);
    // Pixels need not be square: at 320 by 200 they are a fifth taller than they are wide.
    let (across, down) = (screen.width * screen.aspect[1], screen.height * screen.aspect[0]);
    let [xppu, yppu] = [across, down].map(|count| count / num_integer::gcd(across, down));
    png.set_pixel_dims(Some(png::PixelDimensions { xppu, yppu, unit: png::Unit::Unspecified }));
    let mut writer = png.write_header()?;
    writer.write_image_data(image.pixels)?;
    writer.finish()?;
    Ok(file)
}

/// The encoder's errors have their cause both in their words and as their source.
fn once(error: impl std::fmt::Display) -> Error {
    anyhow!("{error}")
}
