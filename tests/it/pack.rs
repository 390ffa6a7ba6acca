//! `edgedoom pack`. web-client/tests/browser/hosts.test.js runs the folders in their hosts.

use std::fs;
use std::path::Path;
use std::process::Command;

use http::Request;
use serde_json::Value;
use wasmparser::{Parser, Payload};

use crate::support::{Server, edgedoom, iwad, output, refusal};

#[path = "../../src/cli/source_files.rs"]
mod source_files;

fn pack(host: &str, folder: &Path, flags: &[&str]) -> Command {
    let mut command = edgedoom();
    command.args(["pack", "--host", host, "--out"]).arg(folder).args(flags);
    command
}

/// The interfaces that a component imports, without their versions.
fn interfaces(component: &[u8]) -> Vec<String> {
    let mut names = Vec::new();
    for payload in Parser::new(0).parse_all(component) {
        if let Payload::ComponentImportSection(imports) = payload.unwrap() {
            let imports = imports.into_iter().map(|import| import.unwrap().name.name);
            names.extend(imports.filter_map(|name| Some(name.split_once('@')?.0.to_owned())));
        }
    }
    names.sort();
    names
}

#[test]
fn the_iwad_is_served_by_the_runner_and_packed_only_when_asked_for() {
    let (server, whole) = (Server::start(&[]), fs::read(iwad("freedoom1.wad")).unwrap());
    let asking = Request::get(format!("{}/iwad.wad", server.url)).header("accept-encoding", "gzip");
    let served = server.send(asking.body(()).unwrap()).into_body();
    assert!(
        site::File { path: String::new(), media_type: String::new(), hash: 0, gzip: &served }
            .unpack()
            .unwrap()
            == whole
    );
    assert_eq!(server.get("/iwad.wad").status(), 406);

    let sizes = [&["--maps", "E1M1"][..], &["--maps", "E1M1", "--with-iwad"]].map(|flags| {
        let folder = tempfile::tempdir().unwrap();
        output(&mut pack("wasi-http", folder.path(), flags));
        fs::metadata(folder.path().join("edgedoom.wasm")).unwrap().len() as usize
    });
    assert!((served.len() * 3 / 4..served.len()).contains(&(sizes[1] - sizes[0])), "{sizes:?}");
}

/// wasi-http has the tightest limits, and Phase 2 is the larger game.
#[test]
fn all_of_freedoom_fits_in_a_component_of_the_proxy_world() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path().join("it's new/site");
    let report = output(&mut pack("wasi-http", &folder, &["--iwad", "freedoom2.wad", "--name", "my-doom"]));
    assert!(report.contains("32 of 32 maps") && report.contains("MiB of 50.0 MiB"), "{report}");
    let (commands, bill) = report.rsplit_once("\n\n").unwrap();
    assert!(
        bill.starts_with("1,000 visitors") && bill.contains("The cheaper mode is --engine page"),
        "{bill}"
    );
    let (cd, deploy) = commands.lines().last().unwrap().split_once(" && ").unwrap();
    assert_eq!(deploy, "spin aka deploy");
    let spin = output(Command::new("sh").args(["-c", &format!("{cd} && cat spin.toml")]));
    assert!(spin.contains("name = \"my-doom\""), "{spin}");

    let component = fs::read(folder.join("edgedoom.wasm")).unwrap();
    assert!(component.len() < 50 << 20);
    let proxy = "cli/stderr clocks/monotonic-clock http/types io/error io/poll io/streams";
    assert_eq!(
        interfaces(&component),
        proxy.split(' ').map(|name| format!("wasi:{name}")).collect::<Vec<_>>()
    );
    let notice = fs::read_to_string(folder.join("NOTICE.txt")).unwrap();
    assert!(notice.contains("Contributors to the Freedoom project") && notice.contains("source.tar.gz"));
    assert!(fs::read_to_string(folder.join("LICENSE.txt")).unwrap().contains("GNU GENERAL PUBLIC LICENSE"));

    // The source that goes with it is a whole workspace.
    output(Command::new("tar").args(["xzf", "source.tar.gz"]).current_dir(&folder));
    let source = folder.join(concat!("edgedoom-", env!("CARGO_PKG_VERSION")));
    output(
        Command::new(env!("CARGO"))
            .args(["metadata", "--no-deps", "--format-version=1"])
            .current_dir(&source),
    );
    assert_eq!(
        fs::read_to_string(source.join("host/pack/src/lib.rs")).unwrap(),
        include_str!("../../host/pack/src/lib.rs")
    );
}

#[test]
fn packing_again_or_in_vain_destroys_nothing() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let read = |name| fs::read(folder.join(name)).unwrap();
    let small = ["--maps", "e1m1", "--size-limit", "40", "--source", "https://code.example/fork"];

    fs::write(folder.join("NOTICE.txt"), "mine").unwrap();
    assert!(refusal(&mut pack("wasi-http", folder, &small)).contains("NOTICE.txt is in the way"));
    assert_eq!(read("NOTICE.txt"), b"mine");
    fs::remove_file(folder.join("NOTICE.txt")).unwrap();

    fs::write(folder.join("spin.toml"), "edited").unwrap();
    assert!(output(&mut pack("wasi-http", folder, &small)).contains("1 of 36 maps"));
    assert!(read("spin.toml") == b"edited" && read("spin.toml.new").starts_with(b"spin_manifest_version"));
    assert!(String::from_utf8(read("NOTICE.txt")).unwrap().contains("https://code.example/fork"));
    let packed = read("edgedoom.wasm");

    for (flags, cause) in [
        (&["--maps", "E1M2", "--size-limit", "1"][..], "the limit is 1.0 MiB. Nothing was written"),
        (&["--maps", "E1M2", "--memory-limit", "10"], "--memory-limit"),
        (&["--maps", "E1M1,MAP01"], "MAP01"),
        (&["--maps", ""], "--maps"),
        (&["--iwad", "missing.wad"], "missing.wad"),
        (&["--name", "a\"b"], "lower-case letters"),
        (&["--max-fps", "0"], "--max-fps"),
        (&["--rooms", "https://a;b"], "a scheme and a host"),
        (&["--no-rooms", "--rooms", "https://doom.example"], "cannot be used with"),
        (&["--cpu-limit", "9"], "--cpu-limit"),
        (&["--function", "https://doom.example"], "--function is for --host static"),
    ] {
        let message = refusal(&mut pack("wasi-http", folder, flags));
        assert!(message.contains(cause), "{flags:?}: {message}");
    }
    assert!(read("edgedoom.wasm") == packed);
    output(&mut pack("wasi-http", folder, &small));
    assert!(read("edgedoom.wasm") == packed, "the same input packs to other bytes");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 5);
}

#[test]
fn plain_files_are_packed_again_among_the_user_s_own() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, outside) = (scratch.path().join("site"), scratch.path().join("outside"));
    let info = || serde_json::from_slice::<Value>(&fs::read(folder.join("v1/info")).unwrap()).unwrap();
    let place = |address: &Value| folder.join(&address.as_str().unwrap()[1..]);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("index.html"), "mine").unwrap();
    assert!(refusal(&mut pack("static", &folder, &["--maps", "E1M1"])).contains("index.html is in the way"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    fs::rename(folder.join("index.html"), folder.join("about.html")).unwrap();

    assert!(output(&mut pack("static", &folder, &["--maps", "E1M1"])).contains("the only mode"));
    let first = info();
    assert_eq!(
        (&first["settings"]["engine"], &first["settings"]["function"]),
        (&"page".into(), &Value::Null)
    );
    let bundle = &first["assets"]["bundle"];
    assert_eq!(bundle["pieces"], fs::read_dir(place(&bundle["url"])).unwrap().count());
    let lumps = place(&first["assets"]["lumps"]);
    assert!(["GENMIDI", "DSPISTOL", "D_E1M1"].iter().all(|name| lumps.join(name).exists()));

    fs::write(lumps.join("mine"), "mine").unwrap();
    fs::write(&outside, "mine").unwrap();
    let list = folder.join(".edgedoom-files");
    fs::write(&list, fs::read_to_string(&list).unwrap() + "../outside\n" + outside.to_str().unwrap())
        .unwrap();
    output(&mut pack("static", &folder, &["--maps", "E1M2", "--function", "https://doom.example/play/"]));
    assert_eq!(info()["settings"]["function"], "https://doom.example/play");
    assert!(!place(&bundle["url"]).exists() && place(&info()["assets"]["bundle"]["url"]).exists());
    assert_eq!(fs::read_dir(&lumps).unwrap().count(), 1);
    assert!(folder.join("about.html").exists() && outside.exists());

    for (flags, cause) in
        [(["--engine", "edge"], "--function"), (["--cpu-limit", "50"], "plain files run none")]
    {
        assert!(refusal(&mut pack("static", &folder, &flags)).contains(cause), "{flags:?}");
    }
}

/// A whole game that says nothing of being free.
fn unfree_iwad(folder: &Path) -> String {
    let freedm = wad::builder::Wad::parse(&fs::read(iwad("freedm.wad")).unwrap()).unwrap();
    let path = folder.join("doom2.wad");
    fs::write(&path, freedm.without("FREEDM").without("FREEDOOM").to_bytes()).unwrap();
    path.to_str().unwrap().into()
}

#[test]
fn the_runner_gives_out_only_frames_and_audio_of_an_iwad_that_is_not_known_to_be_free() {
    let scratch = tempfile::tempdir().unwrap();
    let doom2 = unfree_iwad(scratch.path());
    for (flags, is_published) in [
        (&["--iwad", &doom2, "--engine", "page"][..], false),
        (&["--iwad", "freedm.wad", "--file", &doom2], false),
        (&["--iwad", &doom2, "--publish-iwad"], true),
    ] {
        let server = Server::start(flags);
        let info: Value = serde_json::from_slice(server.get("/v1/info").body()).unwrap();
        let (assets, lumps) = (&info["assets"], info["assets"]["lumps"].as_str().unwrap());
        assert_eq!([assets["bundle"].is_object(), assets["iwad"] == "/iwad.wad"], [is_published; 2]);
        assert_eq!(server.log().contains("--publish-iwad"), !is_published);
        assert_eq!(info["settings"]["engine"], "edge");
        let status = |path: &str| {
            let request = Request::get(format!("{}{path}", server.url)).header("accept-encoding", "gzip");
            server.send(request.body(()).unwrap()).status()
        };
        let piece = lumps.replace("lumps", "bundle") + "0";
        for path in ["/iwad.wad", &piece, &format!("{lumps}PLAYPAL"), &format!("{lumps}titlepic")] {
            assert_eq!(status(path), if is_published { 200 } else { 404 }, "{flags:?}: {path}");
        }
        assert!(
            ["DSPISTOL", "d_runnin", "GENMIDI"].iter().all(|name| status(&format!("{lumps}{name}")) == 200)
        );
        assert_eq!(server.post("/v1/step", "application/json", r#"{"new": {}}"#).status(), 200);
    }
}

#[test]
fn an_iwad_that_is_not_known_to_be_free_is_packed_for_visitors_only_when_asked_for() {
    let scratch = tempfile::tempdir().unwrap();
    let (doom2, folder) = (unfree_iwad(scratch.path()), scratch.path().join("site"));
    let pack =
        |host, flags: &[&str]| pack(host, &folder, &[&["--iwad", &doom2, "--maps", "MAP01"], flags].concat());
    for (host, flags) in
        [("static", &[][..]), ("fastly", &["--with-iwad"]), ("cloudflare", &["--engine", "page"])]
    {
        assert!(refusal(&mut pack(host, flags)).contains("--publish-iwad") && !folder.exists(), "{host}");
    }
    for (flags, is_published) in [(&["--publish-iwad", "--with-iwad"][..], true), (&[], false)] {
        output(&mut pack("cloudflare", flags));
        let public = folder.join("public");
        let info: Value = serde_json::from_slice(&fs::read(public.join("v1/info")).unwrap()).unwrap();
        assert_eq!(["bundle", "iwad"].map(|name| !info["assets"][name].is_null()), [is_published; 2]);
        assert_eq!(["v1/bundle", "iwad.wad"].map(|name| public.join(name).exists()), [is_published; 2]);
        assert!(public.join(&info["assets"]["lumps"].as_str().unwrap()[1..]).join("DSPISTOL").exists());
        assert!(!fs::read_to_string(folder.join("NOTICE.txt")).unwrap().contains("Freedoom"));
    }
}

#[test]
fn a_map_that_the_host_has_no_time_for_is_refused_by_name() {
    let scratch = tempfile::tempdir().unwrap();
    let (crowd, folder) = (scratch.path().join("crowd.wad"), scratch.path().join("site"));
    fs::write(&crowd, wad::builder::Wad::new().map("E1M2", &wad::builder::Plan::crowd(12_000)).to_bytes())
        .unwrap();
    let flags = ["--file", crowd.to_str().unwrap(), "--maps", "E1M1,E1M2", "--cpu-limit", "10"];
    let message = refusal(&mut pack("wasi-http", &folder, &flags));
    assert!(message.contains("10 ms of CPU in E1M2.") && !folder.exists(), "{message}");
}

#[test]
fn the_source_is_the_project_s_own_files_with_git_or_without() {
    let own = source_files::list(env!("CARGO_MANIFEST_DIR").as_ref());
    assert!(own.contains(Path::new("doom-core/src/ffi/constants.txt")) && own.len() > 400);
    let copy = tempfile::tempdir().unwrap();
    let touch = |path: &Path| {
        fs::create_dir_all(copy.path().join(path).parent().unwrap()).unwrap();
        fs::write(copy.path().join(path), "").unwrap();
    };
    let strays = ["wad/doom2.wad", "wad/DOOM.ZIP", "web-client/run.lmp", "src/key.pem", "host/notes.txt"]
        .map(Path::new);
    own.iter().map(|path| &**path).chain(strays).for_each(touch);
    // So a build from the archive makes the same archive.
    let unpacked = source_files::list(copy.path());
    let strays = &own ^ &unpacked;
    assert!(strays.is_empty(), "source_files.rs must know the kinds of {strays:?}");

    let git = || {
        let mut command = Command::new("git");
        command.current_dir(&copy);
        command
    };
    output(git().arg("init"));
    output(git().args(["add", "--force"]).args(&own));
    ["scripts/deploy.sh", "web-client/me.png", "host/secrets.toml"]
        .map(Path::new)
        .into_iter()
        .for_each(touch);
    assert_eq!(source_files::list(copy.path()), own);
}
