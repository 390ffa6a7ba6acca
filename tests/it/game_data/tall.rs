//! Tall patches and textures. Each is held to a picture that vanilla can draw, made of the rows that are in view.

use model::Screen;
use wad::builder::{picture, textures};

use super::*;

const WIDTH: u16 = 64;
const SIZES: [(u16, u16); 2] = [(320, 200), (400, 240)];

/// No two nearby rows are alike, nor any two that are 128 apart.
fn colour(x: u16, row: usize) -> u8 {
    ((row * 7 + usize::from(x) / 8) % 251) as u8
}

/// A patch as DeePsea writes it, of posts that are each a first row and a length. It shows the rows from `from` on.
fn patch(height: usize, origin: [i16; 2], from: usize, posts: &[(usize, usize)]) -> Vec<u8> {
    let header = [WIDTH as i16, height as i16, origin[0], origin[1]];
    let mut bytes = Vec::from_iter(header.into_iter().flat_map(i16::to_le_bytes));
    let mut columns = Vec::new();
    for x in 0..WIDTH {
        bytes.extend(((8 + 4 * usize::from(WIDTH) + columns.len()) as u32).to_le_bytes());
        let mut last = 0;
        for &(top, length) in posts {
            let first_byte = if top > 254 { top - last } else { top };
            assert!(top <= 254 || first_byte <= last.min(254), "no post can reach row {top} from {last}");
            columns.extend([first_byte as u8, length as u8, colour(x, from + top)]);
            columns.extend((top..top + length).map(|row| colour(x, from + row)));
            columns.push(colour(x, (from + top + length).saturating_sub(1)));
            last = top;
        }
        columns.push(0xff);
    }
    [bytes, columns].concat()
}

fn solid_patch() -> Vec<u8> {
    patch(600, [0, 0], 0, &[(0, 254), (254, 254), (508, 92)])
}

/// Rows 530 to 549 and 560 to 569 of 600, and the same rows in a patch that starts at row 472.
fn gapped_patches(origin: [i16; 2]) -> [Vec<u8>; 2] {
    [
        patch(600, origin, 0, &[(0, 9), (254, 0), (508, 0), (530, 20), (560, 10)]),
        patch(128, [origin[0], origin[1] - 472], 472, &[(58, 20), (88, 10)]),
    ]
}

fn with_textures(wad: Wad, list: &[(&str, i16, Vec<u8>)]) -> Wad {
    let [names, definitions] =
        textures(&Vec::from_iter(list.iter().map(|&(name, height, _)| (name, name, WIDTH as i16, height))));
    let wad = list.iter().fold(wad, |wad, (name, _, data)| wad.lump(name, data.clone()));
    wad.lump("PNAMES", names).lump("TEXTURE2", definitions)
}

fn game(wad: &Wad, maps: &[&str]) -> Game {
    let files = Files::new();
    let data = Data::iwad("freedoom2.wad").file(files.put("tall.wad", wad.to_bytes()));
    assert_eq!(data.load().unwrap().warnings, [""; 0]);
    bake(&data, maps)
}

fn frame(game: &Game, map: Option<&str>, (width, height): (u16, u16)) -> Vec<u8> {
    let screen = Screen { width: width.into(), height: height.into(), ..Screen::default() };
    let step = Step { start: Start::New(map.map(on).unwrap_or_default()), screen, ..Step::default() };
    let reply = game.instance().unwrap().step(&Request::new(step, Encoding::Indexed)).unwrap();
    reply.frame.as_ref().unwrap().image().unwrap().pixels.to_vec()
}

/// The first two maps must look alike, and not as the third does.
#[track_caller]
fn assert_alike(game: &Game, maps: [&str; 3]) {
    for size in SIZES {
        let [tall, plain, other] = maps.map(|map| frame(game, Some(map), size));
        let differing = |from: &[u8]| tall.iter().zip(from).filter(|(a, b)| a != b).count();
        assert!(differing(&plain) == 0 && differing(&other) > 1000, "{} at {size:?}", differing(&plain));
    }
}

/// So small that only the walls are seen, from 15 to 67 units above the floor.
fn closet(wall: &'static str, ceiling: i16) -> Plan {
    Plan::new(&["a"]).cell_size(96).sector('a', |it| (it.wall, it.ceiling) = (wall, ceiling)).thing(
        1,
        (0, 0),
        0,
    )
}

#[test]
fn a_wall_shows_every_row_and_repeats_after_the_last() {
    // A wall hangs from the ceiling, so these show rows 233 to 285, 533 to 585, and 574 round to 26.
    for ceiling in [300, 600, 641] {
        let part = picture(WIDTH, 128, (0, 0), |x, y| colour(x, (ceiling - 128 + usize::from(y)) % 600));
        let wad = Wad::new().map("MAP01", &closet("TALL", ceiling as i16)).map("MAP02", &closet("PART", 128));
        let wad = wad.map("MAP06", &closet("TALL", 128));
        let wad = with_textures(wad, &[("TALL", 600, solid_patch()), ("PART", 128, part)]);
        assert_alike(&game(&wad, &MAPS[..3]), ["MAP01", "MAP02", "MAP06"]);
    }
}

#[test]
fn a_see_through_wall_keeps_its_gaps() {
    let mut wad = Wad::new();
    for (name, middle, ceiling) in [("MAP01", "TALL", 600), ("MAP02", "PART", 128), ("MAP06", "-", 128)] {
        // The walls behind it hang from a multiple of 128 in each map.
        let plan = Plan::new(&["ab"]).cell_size(64).sector('a', |it| it.ceiling = ceiling);
        wad = wad.map(name, &plan.sector('b', |it| it.ceiling = 640).thing_at(1, (36, -32), 0));
        let sides = wad.get_mut("SIDEDEFS").unwrap().as_chunks_mut::<30>().0;
        for side in sides.iter_mut().filter(|side| side[20] == b'-') {
            side[20..28].copy_from_slice(&wad::lump_name(middle));
        }
    }
    let [tall, part] = gapped_patches([0, 0]);
    let wad = with_textures(wad, &[("TALL", 600, tall), ("PART", 128, part)]);
    assert_alike(&game(&wad, &MAPS[..3]), ["MAP01", "MAP02", "MAP06"]);
}

#[test]
fn a_sprite_may_be_tall_or_have_long_posts() {
    let [tall, part] = gapped_patches([32, 590]);
    // Only the rows after its 128th are in view.
    let long = patch(240, [32, 230], 0, &[(0, 240)]);
    let short = patch(100, [32, 90], 140, &[(0, 100)]);
    // These are a lamp, a candelabra, a pillar and a column.
    let sprites = [(2028, "COLUA0", tall), (35, "CBRAA0", part), (30, "COL1A0", long), (48, "ELECA0", short)];
    let wad = MAPS.iter().zip(sprites).fold(Wad::new(), |wad, (map, (kind, name, data))| {
        wad.map(map, &closet("STARTAN3", 128).thing_at(kind, (88, -48), 0)).lump(name, data)
    });
    let game = game(&wad, &MAPS);
    assert_alike(&game, ["MAP01", "MAP02", "MAP06"]);
    assert_alike(&game, ["MAP06", "MAP07", "MAP01"]);
}

#[test]
fn a_sky_goes_on_below_its_128th_row() {
    let open = Plan::new(&["aaaaaaaa"]).cell_size(1024).sector('a', |it| it.floor_flat = "F_SKY1");
    let wad = Wad::new()
        .map("MAP01", &open.thing(1, (0, 0), 0))
        .lump("UMAPINFO", "map MAP01 { skytexture = \"TALL\" }");
    let sky = picture(WIDTH, 200, (0, 0), |_, y| if y < 128 { 100 } else { 200 });
    let game = game(&with_textures(wad, &[("TALL", 200, sky)]), &["MAP01"]);
    for size @ (width, height) in SIZES {
        let pixels = frame(&game, Some("MAP01"), size);
        let at = |percent: usize| pixels[usize::from(height) * percent / 100 * usize::from(width)];
        assert_eq!([at(50), at(75)], [100, 200], "at {size:?}");
    }
}

#[test]
fn a_flat_picture_may_be_tall() {
    let [tall, part] =
        gapped_patches([0, 500]).map(|data| game(&Wad::new().lump("TITLEPIC", data), &["MAP01"]));
    for size in SIZES {
        let shown = frame(&tall, None, size);
        assert!(shown == frame(&part, None, size) && shown.contains(&colour(0, 569)), "at {size:?}");
    }
}
