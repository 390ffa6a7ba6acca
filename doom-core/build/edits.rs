//! Applies the tables in `edits/` to a copy of the engine.
//!
//! Every entry gives its reason, and fails the build unless it matches exactly as often as it says. The reason
//! is also left in the copy, as a comment at each change.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Result, files_in, tokens, write_if_changed};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    /// Engine files to compile. One that a file in `c/` includes is not listed.
    compile: Vec<String>,
    edit: Vec<Edit>,
    remove: Vec<Remove>,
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
    #[serde(default)]
    also: Vec<Also>,
}

/// Another place that changes for the same reason. Its texts are the edit's, where it gives none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Also {
    file: Option<String>,
    find: Option<String>,
    replace: Option<String>,
    count: Option<usize>,
}

/// Takes out an `if` or a `for` with its body, given how it begins.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Remove {
    file: String,
    why: String,
    statement: String,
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

/// Gives the places in a source that an anchor names.
type Find = fn(&str, &str) -> Vec<Range<usize>>;

struct Sources(BTreeMap<String, String>);

impl Sources {
    fn read(stock: &Path) -> Result<Self> {
        let mut sources = BTreeMap::new();
        for path in files_in(stock, "c")?.into_iter().chain(files_in(stock, "h")?) {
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
        why: &str,
    ) -> std::result::Result<(), String> {
        let source = self.0.get_mut(file).ok_or("the engine has no such file")?;
        let spans = find(source);
        if spans.len() != count {
            return Err(format!("found {} times, not {count}", spans.len()));
        }
        for span in spans.into_iter().rev() {
            let text = replacement.replace("$0", &source[span.clone()]);
            source.replace_range(span, &format!("/* edgedoom: {why} */ {text}"));
        }
        Ok(())
    }
}

/// Writes the edited engine to `copy`, and returns the files of it to compile.
pub fn apply(stock: &Path, copy: &Path) -> Result<Vec<PathBuf>> {
    let mut sources = Sources::read(stock)?;
    let mut compile = Vec::new();
    let mut misses = Vec::new();
    for path in files_in("edits", "toml")? {
        let name = path.display();
        let table: Table =
            toml::from_str(&fs::read_to_string(&path)?).map_err(|error| format!("{name}: {error}"))?;
        compile.extend(table.compile.iter().map(|file| copy.join(file)));
        let mut change = |file: &str, what: &str, find: Find, count: Option<usize>, text: &str, why: &str| {
            if let Err(miss) =
                sources.change(file, |source| find(source, what), count.unwrap_or(1), text, why)
            {
                misses.push(format!("{name}: `{what}` in {file}: {miss} ({why})"));
            }
        };
        for Replace { file, why, functions } in &table.replace {
            functions.iter().for_each(|function| change(file, function, tokens::bodies, None, ";", why));
        }
        for Remove { file, why, statement, count } in &table.remove {
            change(file, statement, tokens::statements, *count, "", why);
        }
        for Edit { file, why, find, replace, count, also } in &table.edit {
            change(file, find, tokens::occurrences, *count, replace, why);
            for other in also {
                let [file, find, replace] =
                    [(&other.file, file), (&other.find, find), (&other.replace, replace)]
                        .map(|(own, edits)| own.as_ref().unwrap_or(edits));
                change(file, find, tokens::occurrences, other.count, replace, why);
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
