//! The licences and the source code. They lie in the folder and are served too, as the page hands the
//! engine to every visitor, who is then owed both.

use anyhow::Result;

use crate::folder::File;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const ARCHIVE: &str = "source.tar.gz";

/// Unless the settings say where the source is, it is one of the files, and they then point to it.
pub fn files(
    settings: &mut site::Settings,
    freedoom: bool,
    files_of_source: &[(&str, &[u8])],
) -> Result<Vec<File>> {
    let mut files = vec![File::new("LICENSE.txt", include_str!("../../../LICENSE"))];
    let source = settings.source.clone().unwrap_or(format!("{ARCHIVE}, beside this file"));
    if settings.source.is_none() {
        settings.source = Some(format!("/{ARCHIVE}"));
        files.push(File::new(ARCHIVE, archive(files_of_source)?));
    }
    let mut notice =
        include_str!("../notices/program.txt").replace("{version}", VERSION).replace("{source}", &source);
    if freedoom {
        notice += concat!("\n", include_str!("../notices/freedoom.txt"));
    }
    files.push(File::new("NOTICE.txt", notice));
    Ok(files)
}

fn archive(source: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    let mut archive = tar::Builder::new(Vec::new());
    for &(path, bytes) in source {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(if bytes.starts_with(b"#!/") { 0o755 } else { 0o644 });
        // Fixed, so that the same input packs to the same bytes. Some tools take 0 for a fault.
        header.set_mtime(1_000_000_000);
        archive.append_data(&mut header, format!("edgedoom-{VERSION}/{path}"), bytes)?;
    }
    Ok(site::gzip(&archive.into_inner()?, 9))
}
