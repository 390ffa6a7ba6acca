//! A demo that a user names, and the game that it asks for.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use model::Complevel;
use runtime::{Data, user_file};
use wad::demo::Tape;
use wad::{Bundle, Loaded, Sources};

use crate::output::Inputs;

pub struct Opened {
    pub tape: Tape,
    pub loaded: Loaded,
    pub inputs: Inputs,
}

/// A file comes before a lump of the same name, and as in vanilla it may be named without `.lmp`.
pub fn file_of(name: &Path) -> Option<PathBuf> {
    let files = [name.to_owned(), name.with_added_extension("lmp"), name.with_added_extension("LMP")];
    files.into_iter().find(|file| file == "-" || file.exists() && !file.is_dir())
}

pub fn read(name: &Path, bundle: &Bundle) -> Result<Vec<u8>> {
    if let Some(file) = file_of(name) {
        return user_file::read(&file);
    }
    match name.to_str().filter(|name| name.len() <= 8).and_then(|name| bundle.lump(name)) {
        Some(lump) => Ok(lump.to_vec()),
        None => bail!("{}: there is no such file, and no such lump in the game data", name.display()),
    }
}

/// Loads the game as a demo's header and footer have it, where the flags leave that open.
pub fn open(name: &Path, data: &Data) -> Result<Opened> {
    let named = || name.display().to_string();
    let file = file_of(name);
    let (sources, loaded, tape);
    if let Some(file) = &file {
        let mut own = Tape::read(user_file::read(file)?, data.complevel).with_context(named)?;
        sources = follow_footer(&mut own, data).read()?;
        loaded = wad::load_for_demo(&sources, own.game.complevel.unwrap_or(Complevel::Vanilla))?;
        Data::report(&sources, &loaded);
        tape = own;
    } else {
        sources = data.read()?;
        loaded = wad::load(&sources)?;
        Data::report(&sources, &loaded);
        tape =
            Tape::read(read(name, &Bundle::parse(&loaded.bundle)?)?, data.complevel).with_context(named)?;
    }
    let bundle = Bundle::parse(&loaded.bundle)?;
    let tape = tape.of_game(bundle.rules.mode).with_context(named)?;
    tape.check_fits(&bundle).with_context(named)?;
    // A lump is of the game that it came with, whatever that was called.
    if file.is_some() {
        check_iwad(&tape, &sources, &loaded, &bundle.title).with_context(named)?;
    }
    Ok(Opened { inputs: Inputs::new(file.as_deref(), &sources), tape, loaded })
}

fn follow_footer(tape: &mut Tape, data: &Data) -> Data {
    let mut data = data.clone();
    let own_iwad = tape.footer.iwad().filter(|name| name.to_lowercase().ends_with(".wad"));
    data.iwad = data.iwad.or_else(|| wad::files::find(Path::new(own_iwad?)).ok());
    if let Some(version) = tape.version {
        let names_a_release = |level: Complevel| level != Complevel::Vanilla && !level.is_later();
        if !data.complevel.is_some_and(names_a_release) {
            data.gameversion.get_or_insert(version);
        }
        tape.game.complevel = Some(Complevel::Vanilla);
    }
    data
}

/// A PWAD's map plays the same over a stand-in for its IWAD. The IWAD's own maps have no stand-in.
fn check_iwad(tape: &Tape, sources: &Sources, loaded: &Loaded, title: &str) -> Result<()> {
    let Some(wanted) = tape.footer.iwad().filter(|_| tape.footer.names_other_iwad(title)) else {
        return Ok(());
    };
    let is_named_so =
        Path::new(&sources.iwad.name).file_name().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
    let map = tape.game.map.as_deref().unwrap_or_default();
    ensure!(
        is_named_so || loaded.maps.iter().any(|own| own.name == map && own.file != sources.iwad.name),
        "{}, and {map} of {title} is another map: name the demo's own WADs with --iwad and --file",
        tape.footer.describe().unwrap_or_default()
    );
    Ok(())
}
