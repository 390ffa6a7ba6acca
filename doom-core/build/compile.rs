//! Finds a C compiler for the target, and compiles only what has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, thread};

use crate::Result;

const NO_CLANG: &str = "\
no C compiler for WebAssembly was found. Install clang and wasi-libc (Debian and Ubuntu: `apt install \
clang-19 llvm-19 wasi-libc`), or unpack the WASI SDK and set WASI_SDK_PATH to its folder.";

pub struct Compiler {
    build: cc::Build,
    objects: PathBuf,
}

impl Compiler {
    pub fn find(engine: &Path, out: &Path) -> Result<Self> {
        let mut build = cc::Build::new();
        if env::var("CARGO_CFG_TARGET_ARCH")? == "wasm32" {
            aim_at_wasm(&mut build)?;
        }
        build.include(engine).include("c").warnings(false).std("gnu11");
        // The engine counts on wrapping arithmetic, and reads its data through whatever type suits it.
        build.flags(["-include", "c/edgedoom.h", "-fwrapv", "-fno-strict-aliasing", "-fsigned-char"]);
        // Fused multiplications would round otherwise on one processor than on another.
        build.flags(["-ffp-contract=off", "-fno-math-errno"]);
        build.flag("-Werror=implicit-function-declaration");

        if env::var_os("CARGO_FEATURE_SANITIZE").is_some() {
            build.flags(["-g", "-O1", "-fsanitize=address,bounds,null", "-fno-sanitize-recover=all"]);
            println!("cargo::rustc-link-lib=asan\ncargo::rustc-link-lib=ubsan");
        }

        let mut flags = DefaultHasher::new();
        format!("{:?}", build.try_get_compiler()?.to_command()).hash(&mut flags);
        let objects = out.join(format!("objects-{:x}", flags.finish()));
        fs::create_dir_all(&objects)?;
        Ok(Self { build, objects })
    }

    pub fn object(&self, source: &Path) -> Result<PathBuf> {
        let object = self.object_path(source);
        let rule = object.with_extension("d");
        if is_newer_than_inputs(&object, &rule) == Some(true) {
            return Ok(object);
        }
        let mut command = self.build.try_get_compiler()?.to_command();
        let output =
            command.args(["-MMD", "-MF"]).arg(rule).arg("-c").arg(source).arg("-o").arg(&object).output()?;
        if !output.status.success() {
            return Err(format!("{}:\n{}", source.display(), String::from_utf8_lossy(&output.stderr)).into());
        }
        Ok(object)
    }

    fn object_path(&self, source: &Path) -> PathBuf {
        let name =
            |path: Option<&Path>| path.and_then(Path::file_stem).unwrap_or_default().display().to_string();
        self.objects.join(format!("{}-{}.o", name(source.parent()), name(Some(source))))
    }

    pub fn library(&self, sources: &[PathBuf], name: &str) -> Result<()> {
        let jobs: usize = env::var("NUM_JOBS")?.parse()?;
        let compile = |share: &[PathBuf]| -> Vec<String> {
            share
                .iter()
                .filter_map(|source| self.object(source).err())
                .map(|error| error.to_string())
                .collect()
        };
        let errors: Vec<String> = thread::scope(|scope| {
            let shares = sources.chunks(sources.len().div_ceil(jobs));
            let workers: Vec<_> = shares.map(|share| scope.spawn(move || compile(share))).collect();
            workers.into_iter().flat_map(|worker| worker.join().expect("compiling does not panic")).collect()
        });
        if !errors.is_empty() {
            return Err(errors.join("\n").into());
        }
        let objects: Vec<_> = sources.iter().map(|source| self.object_path(source)).collect();
        Ok(self.build.clone().objects(objects).try_compile(name)?)
    }

    /// The files that were read to compile a source, itself among them.
    pub fn inputs(&self, source: &Path) -> Option<Vec<PathBuf>> {
        inputs(&self.object_path(source).with_extension("d"))
    }
}

/// The files in a make rule that the compiler wrote.
fn inputs(rule: &Path) -> Option<Vec<PathBuf>> {
    let rule = fs::read_to_string(rule).ok()?.replace("\\ ", "\0");
    let words = rule.split_once(": ")?.1.split_whitespace().filter(|word| *word != "\\");
    Some(words.map(|word| word.replace('\0', " ").into()).collect())
}

/// Any doubt means compiling again.
fn is_newer_than_inputs(object: &Path, rule: &Path) -> Option<bool> {
    let date = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    let built = date(object)?;
    Some(inputs(rule)?.iter().all(|file| date(file).is_some_and(|changed| changed < built)))
}

fn aim_at_wasm(build: &mut cc::Build) -> Result<()> {
    println!("cargo::rerun-if-env-changed=WASI_SDK_PATH");
    let ask = |clang: &Path, question: &str| {
        let answer = Command::new(clang).arg(question).output().ok()?;
        Some(String::from_utf8_lossy(&answer.stdout).trim().to_owned())
    };
    let knows_wasm =
        |clang: &PathBuf| ask(clang, "-print-targets").is_some_and(|targets| targets.contains("wasm32"));
    let clang = if let Some(sdk) = env::var_os("WASI_SDK_PATH") {
        let clang = Path::new(&sdk).join("bin/clang");
        if !knows_wasm(&clang) {
            return Err(format!("{} does not run: {NO_CLANG}", clang.display()).into());
        }
        clang
    } else {
        let headers = [
            "/usr/include/wasm32-wasi",
            "/usr/share/wasi-sysroot/include/wasm32-wasi",
            "/usr/wasm32-wasi/include",
        ];
        let headers = headers.into_iter().find(|folder| Path::new(folder).join("stdio.h").exists());
        build.flags(["-nostdlibinc", "-isystem", headers.ok_or(NO_CLANG)?]);
        let names = ["clang-19".to_owned(), "clang".to_owned()].into_iter();
        let names = names.chain((16..30).rev().map(|version| format!("clang-{version}")));
        names.map(PathBuf::from).find(knows_wasm).ok_or(NO_CLANG)?
    };
    // The system's `ar` cannot index WebAssembly objects.
    build.archiver(ask(&clang, "-print-prog-name=llvm-ar").ok_or(NO_CLANG)?);
    build.compiler(clang).flags(["-msimd128", "-mbulk-memory", "-msign-ext", "-mnontrapping-fptoint"]);
    Ok(())
}
