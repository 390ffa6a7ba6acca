//! Which game an IWAD is, judged by its lumps and never by its name.

use crate::{Error, GameMode, GameVersion, Lump, Mission, Rules, lump_name, refuse};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Iwad {
    pub(crate) title: &'static str,
    pub(crate) rules: Rules,
    pub(crate) freedoom: bool,
    pub(crate) commercial: bool,
}

pub(crate) fn identify(lumps: &[Lump], version: Option<GameVersion>) -> Result<Iwad, Error> {
    use {GameMode::*, GameVersion::*, Mission::*};

    let has = |name: &str| {
        let name = lump_name(name);
        lumps.iter().any(|lump| lump.name == name)
    };
    for (lump, game) in [("MUS_E1M1", "Heretic"), ("WINNOWR", "Hexen"), ("ENDSTRF", "Strife")] {
        if has(lump) {
            refuse!("this is the IWAD of {game}, which needs another engine");
        }
    }
    let essentials = ["PLAYPAL", "COLORMAP", "PNAMES", "TEXTURE1", "STBAR", "F_SKY1"];
    if let Some(missing) = essentials.into_iter().find(|name| !has(name)) {
        refuse!("this is not a whole game, as it has no {missing} lump: pass a PWAD with --file, not --iwad");
    }

    let freedoom = has("FREEDOOM") || has("FREEDM");
    let (title, mode, mission, usual) = match (has("MAP01"), has("E1M1")) {
        (true, _) if has("FREEDM") => ("FreeDM", Commercial, Doom2, V1_9),
        // Before Final Doom, as Freedoom has stand-ins for its patches.
        (true, _) if freedoom => ("Freedoom: Phase 2", Commercial, Doom2, V1_9),
        (true, _) if has("REDTNT2") => ("Final DOOM: TNT Evilution", Commercial, Tnt, Final),
        (true, _) if has("CAMO1") => ("Final DOOM: The Plutonia Experiment", Commercial, Plutonia, Final),
        (true, _) => ("DOOM II: Hell on Earth", Commercial, Doom2, V1_9),
        (_, true) if has("E4M1") && freedoom => ("Freedoom: Phase 1", Retail, Doom, Ultimate),
        (_, true) if has("E4M1") => ("The Ultimate DOOM", Retail, Doom, Ultimate),
        (_, true) if has("E3M1") => ("DOOM", Registered, Doom, V1_9),
        (_, true) => ("DOOM Shareware", Shareware, Doom, V1_9),
        _ => refuse!("this is not a whole game, as it has neither E1M1 nor MAP01: pass it with --file"),
    };
    let version = version.unwrap_or(usual);
    // Older executables know neither the fourth episode nor Final Doom.
    let rules = Rules {
        mode: if mode == Retail && version == V1_9 { Registered } else { mode },
        mission: if mode == Commercial && matches!(version, V1_9 | Ultimate) { Doom2 } else { mission },
        version,
    };
    Ok(Iwad { title, rules, freedoom, commercial: !freedoom && mode != Shareware })
}
