//! A game cut down to some maps, beside the whole one.

use super::*;
use crate::dsda::random_play;
use crate::support::{freedoom1, freedoom2};

#[test]
fn a_kept_map_looks_sounds_and_plays_as_in_the_whole_game() {
    for (whole, iwad, map) in
        [(freedoom1(), "freedoom1.wad", "E2M4"), (freedoom2(), "freedoom2.wad", "MAP11")]
    {
        let loaded = Data::iwad(iwad).load().unwrap();
        let trimmed = Bundle::parse(&loaded.bundle).unwrap().only_maps(&[map]).unwrap();
        let kept = Bundle::parse(&trimmed).unwrap();
        let mut instances =
            [whole, &Game::from_bundle(&trimmed).unwrap()].map(|game| game.instance().unwrap());

        // Players who start all over the map see more of it.
        let rules = NewGame { players: 4, skill: 4, mode: model::Mode::Altdeath, ..on(map) };
        let mut start = Start::New(rules.clone());
        for (tics, view) in random_play(rules, 1, 2100).tics.chunks(3).zip((0..4).cycle()) {
            let tics = tics.iter().map(|&cmds| Tic { cmds, ..Tic::default() }).collect();
            let request = Request::new(Step { start, tics, view, ..Step::default() }, Encoding::Indexed);
            let [expected, reply] = instances.each_mut().map(|instance| instance.step(&request).unwrap());
            assert!(reply == expected, "{map} differs on tic {}", reply.outcome.tic);
            let sounds = reply.outcome.sounds.iter().map(|sound| format!("DS{}", sound.name));
            for lump in sounds.chain(reply.outcome.music.map(|music| format!("D_{}", music.name))) {
                assert!(kept.lump(&lump).is_some(), "{map} has lost {lump}");
            }
            start = Start::State(reply.outcome.state);
        }
    }
}
