//! What a game is called: its IWAD's title, and the mods laid over it.

const MAX_NAMES: usize = 6;
const MAX_LETTERS: usize = 64;

/// Such as `Freedoom: Phase 2 with maps.wad, rules.deh`. Anyone may read it, so it shows no folder.
pub(crate) fn of<'a>(iwad: &str, mods: impl Iterator<Item = &'a String> + Clone) -> String {
    let names = mods.clone().take(MAX_NAMES).map(|path| {
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        name.chars().filter(|letter| !letter.is_control()).take(MAX_LETTERS).collect::<String>()
    });
    let names = names.collect::<Vec<_>>().join(", ");
    match mods.count() {
        0 => iwad.into(),
        1..=MAX_NAMES => format!("{iwad} with {names}"),
        count => format!("{iwad} with {names} and {} more", count - MAX_NAMES),
    }
}
