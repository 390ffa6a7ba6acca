//! Baking: everything that is the same for all requests.

use std::ffi::CStr;

use model::{Complevel, Error, Rules};
use wad::demo::Demo;
use wad::{Bundle, Extent, GameMode, GameVersion, Mission};

use crate::dehacked::Decimals;
use crate::ffi::*;
use crate::level::{self, Map};
use crate::pace::Pace;
use crate::platform::journal::{self, JOURNAL};
use crate::platform::{lumps, palette, strings, zone};
use crate::{dehacked, extensions, names, render, seam};

pub struct Data {
    pub bundle: &'static Bundle<'static>,
    pub maps: Vec<Map>,
    /// DEMO1 to DEMO4, where they can be played. Vanilla's data has only vanilla's.
    pub demos: [Option<Demo>; 4],
    pub pace: Pace,
    pub decimals: Decimals,
}

impl Data {
    pub fn bake(bundle: &'static [u8], progress: &mut dyn FnMut(&str, usize, usize)) -> Result<Self, Error> {
        let bundle = Bundle::parse(bundle).map_err(|error| Error::Malformed(error.to_string()))?;
        let bundle: &'static Bundle = Box::leak(Box::new(bundle));
        if bundle.maps.is_empty() {
            return Err(Error::Malformed("the game data has no maps".into()));
        }
        let stages = bundle.maps.len() + 1;
        progress("textures and tables", 0, stages);
        set_rules(&bundle.rules);
        lumps::install(&bundle.lumps);
        let later_tables = seam::build_tables(&bundle.later);
        names::learn(&bundle.later);
        let decimals = dehacked::apply(&bundle.patch);
        let pace = Pace::remember();
        let lump = |name: &'static CStr| bundle.lump(&strings::patched(name).as_c_str().to_string_lossy());
        palette::install(lump(c"PLAYPAL").unwrap_or_default()).map_err(Error::Malformed)?;

        render::init(bundle);
        skyflatnum.set(R_FlatNumForName(strings::patched(c"F_SKY1")));
        ed_class_actions();
        P_Init();
        render::bake_later_sprites(bundle);
        HU_Init();
        M_Init();
        extensions::apply(bundle);
        ed_status_bar_init();
        ed_automap_init();

        // States are coded against a map's records, and the habits of their things.
        let mut report = |done: usize| progress(&bundle.maps[done].name, done + 1, stages);
        let maps = decimals.skipped(&pace, || level::bake(bundle, &mut report))?;
        seam::install(bundle, later_tables, &maps);
        let demos = [c"demo1", c"demo2", c"demo3", c"demo4"].map(|name| {
            let demo = Demo::of_title(lump(name)?, bundle.rules.mode)?;
            let is_later = demo.game.complevel.is_some_and(Complevel::is_later);
            let has_map = maps.iter().any(|map| Some(&map.name) == demo.game.map.as_ref());
            (has_map && (!is_later || bundle.complevel.is_later())).then_some(demo)
        });
        // A usual request then finds all the slots that it needs.
        zone::reset();
        zone::first_slots(2048).for_each(drop);
        zone::reset();
        JOURNAL.is_baking.set(false);
        progress("done", stages, stages);
        Ok(Self { bundle, maps, demos, pace, decimals })
    }

    /// The rules of the data's own version of vanilla, which are those of format 1.
    pub fn vanilla(&self) -> Rules {
        Rules::of(self.bundle.rules.version.complevel())
    }

    /// The engine's number for the executable whose habits go with these rules.
    pub fn version_under(&self, rules: Rules) -> i32 {
        match rules.complevel {
            level if level == self.vanilla().complevel || level.is_later() => {
                version_number(self.bundle.rules.version)
            }
            Complevel::Ultimate => exe_ultimate,
            Complevel::Final => exe_final,
            _ => exe_doom_1_9,
        }
    }

    pub fn map(&self, episode: i32, number: i32) -> Option<&Map> {
        let is_wanted =
            |map: &&Map| map.number == number && (map.episode == episode || gamemode.get() == commercial);
        let map = self.maps.iter().find(is_wanted);
        if map.is_none() {
            self.need_whole_game();
        }
        map
    }

    /// Call it wherever the game goes on in another way for want of a map. An opening then refuses the step, so
    /// that every reply that it gives is the whole game's.
    pub fn need_whole_game(&self) {
        if self.bundle.extent == Extent::Opening {
            journal::fault("it needs game data that has not been loaded yet");
        }
    }

    pub fn map_named(&self, name: &str) -> Result<&Map, Error> {
        self.maps.iter().find(|map| map.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<&str> = self.maps.iter().map(|map| map.name.as_str()).collect();
            let name: String = name.chars().take(32).collect();
            Error::Malformed(format!("unknown map {name:?}: this game has {}", names.join(", ")))
        })
    }
}

fn set_rules(rules: &wad::Rules) {
    gamemode.set(match rules.mode {
        GameMode::Shareware => shareware,
        GameMode::Registered => registered,
        GameMode::Commercial => commercial,
        GameMode::Retail => retail,
    });
    gamemission.set(match rules.mission {
        Mission::Doom => doom,
        Mission::Doom2 => doom2,
        Mission::Tnt => pack_tnt,
        Mission::Plutonia => pack_plut,
    });
    gameversion.set(version_number(rules.version));
}

fn version_number(version: GameVersion) -> i32 {
    match version {
        GameVersion::V1_9 => exe_doom_1_9,
        GameVersion::Ultimate => exe_ultimate,
        GameVersion::Final => exe_final,
        GameVersion::Final2 => exe_final2,
    }
}
