//! What the page says of its game before any script runs: its name, and the preview of a link to it.

use serde_json::Value;

use crate::{INDEX, Settings};

/// The picture in a link's preview, where no function is there to draw it.
pub const PREVIEW: &str = "preview.png";
const MANIFEST: &str = "manifest.webmanifest";
const UNNAMED: &str = "<title>edgedoom</title>";
/// How the picture's tag begins while its address is relative. No one's words can hold this, as it has quotes.
const RELATIVE: &str = r#"property="og:image" content="v1/"#;
/// Open Graph's usual shape, from its usual size down.
const SIZES: [(u32, u32); 3] = [(1200, 630), (640, 336), (320, 168)];
/// The work of a pixel in a PNG, and as much again for a crowded view.
const WORK_A_PIXEL: u32 = 6;

/// The file with the game's name in it, if it is one that has that.
pub(crate) fn named(path: &str, bytes: &[u8], settings: &Settings) -> Option<Vec<u8>> {
    let title = settings.cover.title.as_deref()?;
    match path {
        INDEX => Some(String::from_utf8_lossy(bytes).replacen(UNNAMED, &tags(title, settings), 1).into()),
        MANIFEST => {
            let mut manifest: serde_json::Map<String, Value> = serde_json::from_slice(bytes).ok()?;
            manifest.insert("name".into(), title.into());
            serde_json::to_vec(&manifest).ok()
        }
        _ => None,
    }
}

fn tags(title: &str, settings: &Settings) -> String {
    let cover = &settings.cover;
    let credit = cover.author.as_ref().map(|author| format!("By {author}. ")).unwrap_or_default();
    let home = cover.url.as_ref().map(|url| format!("{url}/"));
    let picture = preview_route(settings).map(|route| match settings.plain_files {
        true => PREVIEW.into(),
        false => route[1..].to_owned(),
    });
    let picture = picture.map(|path| home.clone().unwrap_or_default() + &path);
    let tags = [
        (r#"name="author""#, cover.author.clone()),
        (r#"property="og:type""#, Some("website".into())),
        (r#"property="og:title""#, Some(title.into())),
        (r#"property="og:description""#, Some(format!("{credit}Play it in your browser."))),
        (r#"property="og:url""#, home),
        (r#"property="og:image""#, picture),
        (r#"name="twitter:card""#, Some("summary_large_image".into())),
    ];
    let tag =
        |(key, text): (_, Option<String>)| Some(format!("<meta {key} content=\"{}\">", escaped(&text?)));
    let title = format!("<title>{} · edgedoom</title>", escaped(title));
    Vec::from_iter([title].into_iter().chain(tags.into_iter().filter_map(tag))).join("\n  ")
}

/// The route that draws the preview's picture, as large as the limits allow.
pub fn preview_route(settings: &Settings) -> Option<String> {
    let (map, limits) = (settings.cover.map.as_ref()?, settings.limits);
    let fits = |(width, height): &(u32, u32)| width * height <= limits.pixels.min(limits.work / WORK_A_PIXEL);
    let (width, height) = SIZES.into_iter().find(fits).unwrap_or(SIZES[2]);
    Some(format!("/v1/frame?map={map}&width={width}&height={height}&aspect=40,21&hud=false"))
}

/// The page with its picture's address made whole, if that is still to do. `home` has no closing slash.
pub fn with_home(page: &str, home: &str) -> Option<String> {
    let whole = RELATIVE.replace("v1/", &format!("{}/v1/", escaped(home)));
    page.contains(RELATIVE).then(|| page.replacen(RELATIVE, &whole, 1))
}

/// For an element's text, or an attribute in double quotes.
fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
