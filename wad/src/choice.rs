//! Which rules a game plays by: those that the user names, else its COMPLVL's, else the earliest that will do.

use model::{Complevel, Options};

use crate::merge::Merged;
use crate::needs::Needs;
use crate::warnings::Warnings;
use crate::{GameVersion, lump_name};

pub(crate) const INSIST: &str =
    "to play it all the same, though perhaps wrongly, name the rules with --complevel";

pub(crate) struct Choice {
    /// Never [`Complevel::Vanilla`].
    pub(crate) level: Complevel,
    /// A clause that says why, unless nothing asked for any rules.
    pub(crate) cause: Option<String>,
    /// Set if the data needs rules that cannot be had.
    pub(crate) refusal: Option<String>,
}

/// `own` is the vanilla that the IWAD has.
pub(crate) fn choose(
    asked: Option<Complevel>,
    own: GameVersion,
    merged: &Merged,
    mut needs: Needs,
    options: &Options,
    warnings: &mut Warnings,
) -> Choice {
    let resolve = |level| if level == Complevel::Vanilla { own.complevel() } else { level };
    if let Some(level) = asked {
        return Choice { level: resolve(level), cause: Some("it was asked for".into()), refusal: None };
    }
    let (level, cause) = match declared(merged, warnings) {
        Some((Some(level), cause)) => (level, Some(cause)),
        Some((None, cause)) => return id24(cause),
        None => {
            if let Some(cause) = needs.id24() {
                return id24(cause.into());
            }
            note_options(&mut needs, merged, options);
            (needs.level(), needs.cause().map(String::from))
        }
    };
    Choice { level: resolve(level), cause, refusal: None }
}

fn id24(cause: String) -> Choice {
    let refusal = format!("{cause}, so it needs the rules of ID24, which edgedoom lacks: {INSIST}");
    Choice { level: Complevel::Mbf21, cause: Some(cause), refusal: Some(refusal) }
}

/// What the newest COMPLVL or GAMECONF says, and where. The level is `None` for ID24.
fn declared(merged: &Merged, warnings: &mut Warnings) -> Option<(Option<Complevel>, String)> {
    let newest = |name| merged.versions(&lump_name(name)).last();
    let Some(lump) = newest("COMPLVL") else {
        let lump = newest("GAMECONF")?;
        let bare = Vec::from_iter(lump.data.iter().copied().filter(|byte| !byte.is_ascii_whitespace()));
        let is_id24 = String::from_utf8_lossy(&bare).contains(r#""executable":"id24""#);
        return is_id24.then(|| (None, format!("{}: GAMECONF says id24", lump.file)));
    };
    let text = String::from_utf8_lossy(&lump.data[..lump.data.len().min(32)]).to_lowercase();
    let word = text.trim_matches(|letter: char| !letter.is_ascii_alphanumeric());
    let cause = format!("{}: COMPLVL says {word}", lump.file);
    match word.parse() {
        Ok(level) if word.starts_with(char::is_alphabetic) => Some((Some(level), cause)),
        _ if word == "id24" => Some((None, cause)),
        _ => {
            warnings.add(lump.file, "a COMPLVL that names no known rules is ignored", word.escape_debug());
            None
        }
    }
}

/// An OPTIONS lump that only repeats what earlier rules do anyway needs no later ones.
fn note_options(needs: &mut Needs, merged: &Merged, options: &Options) {
    let Some(lump) = merged.versions(&lump_name("OPTIONS")).last() else { return };
    for (level, next) in [
        (Complevel::Vanilla, Complevel::Boom),
        (Complevel::Boom, Complevel::Mbf),
        (Complevel::Mbf, Complevel::Mbf21),
    ] {
        let usual = model::Rules::of(level);
        let rules = if level == Complevel::Mbf { usual.with(options) } else { usual };
        let unmet = options.iter().find(|&(&setting, &value)| rules.get(setting) != value);
        if let Some((setting, value)) = unmet.filter(|_| needs.level() == level) {
            needs.note(next, format_args!("{}: OPTIONS has {} {value}", lump.file, setting.name()));
        }
    }
}
