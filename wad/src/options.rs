//! MBF's OPTIONS lump: a setting and a number on each line.

use model::{Options, Setting};

use crate::merge::Merged;
use crate::warnings::Warnings;
use crate::{dehacked, lump_name};

/// In dsda-doom only a demo's header sets these.
const OF_DEMOS: [Setting; 5] = [
    Setting::Rngseed,
    Setting::VariableFriction,
    Setting::AllowPushers,
    Setting::PlayerBobbing,
    Setting::DemoInsurance,
];

/// Only the newest lump counts.
pub(crate) fn read(merged: &Merged, warnings: &mut Warnings) -> Options {
    let mut options = Options::new();
    let Some(lump) = merged.versions(&lump_name("OPTIONS")).last() else { return options };
    let Ok(text) = dehacked::decode(lump.data) else {
        warnings.add(lump.file, "a lump that is not text is ignored", "OPTIONS");
        return options;
    };
    for line in text.lines() {
        let mut words = line.split_whitespace();
        let Some(key) = words.next().filter(|key| key.starts_with(char::is_alphabetic)) else { continue };
        let setting = Setting::ALL.iter().find(|it| it.name() == key && !OF_DEMOS.contains(it));
        match setting.zip(words.next().and_then(|word| word.parse::<i64>().ok())) {
            Some((&setting, value)) => {
                _ = options.insert(setting, value.clamp(0, setting.most().into()) as u32)
            }
            None => warnings.add(
                lump.file,
                "as in dsda-doom, these lines of OPTIONS are skipped",
                format_args!("{:.32}", key.escape_debug().to_string()),
            ),
        }
    }
    options
}
