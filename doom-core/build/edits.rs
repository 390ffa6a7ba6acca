//! Applies the tables in `edits/` to a copy of the engine.
//!
//! Every entry gives its reason, and fails the build unless it matches exactly as often as it says.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Result, files_under, tokens, write_if_changed};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    /// Engine files to compile. One that a file in `c/` includes is not listed.
    compile: Vec<String>,
    edit: Vec<Edit>,
    replace: Vec<Replace>,
}

/// Changes a run of tokens. In `replace`, `$0` stands for the run itself.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    file: String,
    why: String,
    find: String,
    replace: String,
    count: Option<usize>,
}

/// Reduces functions to their prototypes, so that ours link in their place.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Replace {
    file: String,
    why: String,
    functions: Vec<String>,
}

struct Sources(BTreeMap<String, String>);

impl Sources {
    fn read(stock: &Path) -> Result<Self> {
        let mut sources = BTreeMap::new();
        for path in files_under(stock, "c")?.into_iter().chain(files_under(stock, "h")?) {
            let name = path.strip_prefix(stock)?.to_string_lossy().into_owned();
            sources.insert(name, String::from_utf8_lossy(&fs::read(&path)?).into_owned());
        }
        Ok(Self(sources))
    }

    fn change(
        &mut self,
        file: &str,
        find: impl Fn(&str) -> Vec<Range<usize>>,
        count: usize,
        replacement: &str,
    ) -> std::result::Result<(), String> {
        let source = self.0.get_mut(file).ok_or("the engine has no such file")?;
        let spans = find(source);
        if spans.len() != count {
            return Err(format!("found {} times, not {count}", spans.len()));
        }
        for span in spans.into_iter().rev() {
            let text = replacement.replace("$0", &source[span.clone()]);
            source.replace_range(span, &text);
        }
        Ok(())
    }
}

/// Writes the edited engine to `copy`, and returns the files of it to compile.
pub fn apply(stock: &Path, copy: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Sources::read(stock)?;
    let mut compile = Vec::new();
    let mut misses = Vec::new();
    for path in files_under(Path::new("edits"), "toml")? {
        let name = path.display();
        let table: Table =
            toml::from_str(&fs::read_to_string(&path)?).map_err(|error| format!("{name}: {error}"))?;
        compile.extend(table.compile.iter().map(|file| copy.join(file)));
        for Replace { file, why, functions } in &table.replace {
            for function in functions {
                if let Err(miss) = sources.change(file, |source| tokens::bodies(source, function), 1, ";") {
                    misses.push(format!("{name}: {function} in {file}: {miss} ({why})"));
                }
            }
        }
        for Edit { file, why, find, replace, count } in &table.edit {
            let spans = |source: &str| tokens::occurrences(source, find);
            if let Err(miss) = sources.change(file, spans, count.unwrap_or(1), replace) {
                misses.push(format!("{name}: `{find}` in {file}: {miss} ({why})"));
            }
        }
    }
    if !misses.is_empty() {
        return Err(misses.join("\n").into());
    }
    fs::create_dir_all(copy)?;
    for (name, source) in &sources.0 {
        write_if_changed(&copy.join(name), source)?;
    }
    Ok(compile)
}
