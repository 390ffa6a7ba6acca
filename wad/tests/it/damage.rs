use crate::*;

#[test]
fn a_damaged_game_is_refused_by_name_or_loads_and_trims() {
    let patch = "Thing 2\nBits = SOLID\nText 4 4\nTROOé\nx\n[STRINGS]\nA = b\\\nc\n[PARS]\npar 1 1 1\n";
    let game = iwad(&["MAP01"]).lump("DEHACKED", patch);
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    const ROUNDS: usize = 400;
    for _ in 0..ROUNDS {
        let mut wad = game.clone();
        for _ in 0..random.usize(1..12) {
            let (name, data) = random.choice(&mut wad.lumps).unwrap();
            let at = random.usize(..=data.len());
            match (random.u8(..8), data.get_mut(at)) {
                (0, _) => data.truncate(at),
                (1, _) => name[random.usize(..8)] = random.u8(..),
                (2, Some(byte)) => *byte = 0xff,
                (_, Some(byte)) => *byte = random.u8(..),
                (_, None) => {}
            }
        }
        match wad::load(&sources(&wad, &[])) {
            Ok(loaded) => {
                Bundle::parse(&bundle(&loaded).only_maps(&["MAP01"]).unwrap()).unwrap();
                accepted += 1;
            }
            Err(error) => assert!(error.0.starts_with("game.wad: "), "{error}"),
        }
    }
    assert!((ROUNDS / 10..ROUNDS * 9 / 10).contains(&accepted), "{accepted} of {ROUNDS} were accepted");
}
