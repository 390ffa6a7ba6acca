//! What the commands write replaces a file only when it is whole, and never an input.

use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const RUN: &str = r#"{"new": {"map": "E1M1", "record": true}, "tics": [{"repeat": 9}]}"#;

fn names(folder: &Folder) -> Vec<String> {
    let entries =
        fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    std::collections::BTreeSet::from_iter(entries).into_iter().collect()
}

#[test]
fn no_output_replaces_an_input() {
    let demo = Demo::new(e1m1(), alone(Cmd::default(), 3)).to_bytes().unwrap();
    let archive = wad::builder::zip(&[("mod.wad", &Wad::new().to_bytes())], true);
    let folder = Folder::new();
    let inputs = [("run.json", RUN.as_bytes()), ("run", &demo), ("000001.png", &demo), ("mod.zip", &archive)];
    inputs.iter().for_each(|(name, bytes)| _ = folder.put(name, bytes));
    symlink("run.json", folder.path("link")).unwrap();
    for line in [
        "export run.json --out run.json",
        "export run.json --out link",
        "export run.json --file mod.zip --out ./mod.zip",
        "replay run --animation run",
        "replay run --trace run",
        "replay 000001.png --frames .",
    ] {
        folder.assert_refused(line, &["one of the inputs"]);
    }
    for (name, bytes) in inputs {
        assert_eq!(fs::read(folder.path(name)).unwrap(), bytes, "{name}");
    }
}

#[test]
fn a_write_that_fails_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    // This bakes the game, which could not be done within the limit below.
    output(&mut folder.command("replay DEMO1 --trace /dev/null"));
    for (flags, name) in [("--animation", "old.gif"), ("--trace", "old.txt"), ("--frames", ".")] {
        let old = if name == "." { "000001.png" } else { name };
        folder.put(old, "old");
        let inner = folder.command(&format!("replay DEMO1 {flags} {name}"));
        // As on a full disk, a write fails once its file has a few KB.
        let mut limited = Command::new("sh");
        limited.args(["-c", r#"trap "" XFSZ; ulimit -f 4; exec "$@""#, "sh"]).arg(inner.get_program());
        limited
            .args(inner.get_args())
            .envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let message = refusal(limited.current_dir(&folder.0));
        assert!(message.contains(old), "{message}");
        assert_eq!(
            (fs::read_to_string(folder.path(old)).unwrap(), names(&folder)),
            ("old".into(), vec![old.into()])
        );
        fs::remove_file(folder.path(old)).unwrap();
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_the_links_to_it() {
    let folder = Folder::new();
    folder.put("run.json", RUN).put("old.lmp", "old");
    fs::set_permissions(folder.path("old.lmp"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("old.lmp", folder.path("link")).unwrap();
    output(&mut folder.command("export run.json --out link"));
    assert_eq!(fs::read(folder.path("old.lmp")).unwrap().len(), 13 + 9 * 4 + 1);
    assert_eq!(fs::metadata(folder.path("old.lmp")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(names(&folder), ["link", "old.lmp", "run.json"]);
}
