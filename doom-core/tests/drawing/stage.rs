//! One WAD with a map for each scene, since a process holds only one game's data.

use std::sync::LazyLock;

use wad::builder::{Plan, Room, Wad, picture};

use crate::IWAD;

const TORCH: i16 = 46;
const TAG: i16 = 1;
const INVULNERABILITY: i16 = 2022;
/// Things of the patch.
const GHOST: i16 = 9001;
const STRANGER: i16 = 9002;
const FACELESS: i16 = 9003;
const MIRRORED: i16 = 9004;

const PATCH: &str = "Patch File for DeHackEd v3.0\nDoom version = 2021\nPatch format = 6\n
Thing 151\nID # = 9001\nInitial frame = 1100\nBits = TRANSLUCENT\n
Thing 152\nID # = 9002\nInitial frame = 1101\n
Thing 153\nID # = 9003\nInitial frame = 1102\n
Thing 154\nID # = 9004\nInitial frame = 1103\n
Frame 1103\nSprite number = 146\nSprite subnumber = 1\nDuration = -1\n
Frame 1100\nSprite number = 145\nDuration = -1\n
Frame 1101\nSprite number = 5000\nDuration = -1\n
Frame 1102\nSprite number = 138\nDuration = -1\n
[SPRITES]\n5000 = NEWS\n";

/// The player looks east across `w`, which has the tag. The line between `c` and `d` gives it its special, and has these names
/// for its upper, lower and middle textures.
#[derive(Clone)]
struct Scene {
    plan: Plan,
    special: i16,
    names: [&'static str; 3],
    /// The middle texture of the lines between `a` and `w`, which then have the tag too.
    screen: Option<&'static str>,
}

impl Scene {
    fn new(special: i16) -> Self {
        let plan = Plan::new(&["aawwb#cd", "aawwb#e", "aawwb"]).special('c', 'd', special, TAG);
        let plan = plan.sector('w', |room| room.tag = TAG).thing(1, (0, 1), 0);
        Self { plan, special, names: ["-"; 3], screen: None }
    }

    fn with(self, change: impl FnOnce(Plan) -> Plan) -> Self {
        Self { plan: change(self.plan), ..self }
    }

    fn rooms(self, letters: &str, change: impl Fn(&mut Room)) -> Self {
        self.with(|plan| letters.chars().fold(plan, |plan, letter| plan.sector(letter, &change)))
    }

    fn naming(self, names: [&'static str; 3]) -> Self {
        Self { names, ..self }
    }

    /// With the player's room tagged too.
    fn all_round(self) -> Self {
        self.rooms("a", |room| room.tag = TAG)
    }

    /// A false floor and ceiling at these heights, with torches that reach through both.
    fn levels(floor: i16, ceiling: i16) -> Self {
        let control = |room: &mut Room| {
            *room = Room { floor, ceiling, floor_flat: "CHECKS", ceiling_flat: "FLAT14", light: 176, ..*room }
        };
        let scene = Self::new(242).rooms("c", control).rooms("w", |room| room.floor_flat = "FLAT1");
        scene.with(|plan| plan.thing_at(TORCH, (270, -160), 0).thing_at(STRANGER, (280, -250), 0))
    }

    fn thing(kind: i16) -> Self {
        Self::new(0).with(|plan| plan.thing(kind, (1, 1), 0))
    }

    fn add_to(&self, wad: Wad, name: &str) -> Wad {
        let mut wad = wad.map(name, &self.plan);
        let mut lines = wad.get_mut("LINEDEFS").unwrap().clone();
        let sides = wad.get_mut("SIDEDEFS").unwrap().as_chunks_mut::<30>().0;
        for line in lines.as_chunks_mut::<14>().0 {
            let word = |at: usize| i16::from_le_bytes([line[2 * at], line[2 * at + 1]]);
            let (front, back) = (word(5) as usize, word(6));
            let sectors = [front, back as usize].map(|side| sides.get(side).map(|side| side[28]));
            if word(3) != 0 && word(3) == self.special {
                sides[front][4..28].copy_from_slice(self.names.map(wad::lump_name).as_flattened());
            } else if let (Some(screen), [Some(0), Some(5)]) = (self.screen, sectors) {
                sides[front][20..28].copy_from_slice(&wad::lump_name(screen));
                line[8] = TAG as u8;
            }
        }
        *wad.get_mut("LINEDEFS").unwrap() = lines;
        wad
    }
}

fn scenes() -> Vec<(&'static str, Scene)> {
    let dark = |special| Scene::new(special).all_round().rooms("c", |room| room.light = 48);
    let figure = |plan: Plan| plan.thing(STRANGER, (1, 1), 0);
    let scrolling = |special| {
        let scene = Scene::new(special).all_round();
        scene.rooms("aw", |room| (room.floor_flat, room.ceiling_flat) = ("CHECKS", "CHECKS"))
    };
    let screened = |special| Scene { screen: Some("FIREBLU1"), ..Scene::new(special) };
    let screened = |special| screened(special).with(|plan| plan.thing(STRANGER, (2, 1), 0));
    let open = |special| {
        let sky = |room: &mut Room| (room.ceiling, room.ceiling_flat) = (72, "F_SKY1");
        Scene::new(special).all_round().rooms("awb", sky).naming(["BIGDOOR1", "-", "-"])
    };
    let tinted = |floor, ceiling| Scene::levels(floor, ceiling).all_round().naming(["RED", "BLUE", "GREEN"]);
    // Its flat reaches the horizon, where any pattern would be noise.
    let wrapping = |room: &mut Room| (room.floor_flat, room.ceiling_flat) = ("FLAT14", "F_SKY1");
    let door = |special| {
        Scene::new(0).rooms("w", |room| room.ceiling = 0).with(|it| it.special('a', 'w', special, 0))
    };
    vec![
        ("plain", Scene::new(0)),
        ("deep water", Scene::levels(0, 128).rooms("w", |room| room.floor = -40)),
        ("false floor", Scene::levels(24, 80)),
        ("hidden bridge", Scene::levels(-64, 128)),
        ("under water", Scene::levels(60, 128).all_round()),
        ("over the ceiling", Scene::levels(-8, 24).all_round()),
        ("wrapped in water", Scene::levels(46, 128).all_round().rooms("c", wrapping)),
        ("tinted below", tinted(60, 128)),
        ("tinted between", tinted(0, 128)),
        ("tinted above", tinted(-8, 24)),
        ("dark floor", dark(213).with(figure)),
        ("dark ceiling", dark(261).with(figure)),
        ("still flats", scrolling(0)),
        ("moving floor", scrolling(251)),
        ("moving ceiling", scrolling(250)),
        ("sliding floor", scrolling(0).with(|plan| plan.special('c', 'e', 251, TAG))),
        ("screen", screened(0)),
        ("glass", screened(260)),
        ("own glass", screened(260).naming(["-", "-", "DARKEN"])),
        ("ghost", Scene::thing(GHOST)),
        ("stranger", Scene::thing(STRANGER)),
        ("mirrored", Scene::thing(MIRRORED)),
        ("faceless", Scene::thing(FACELESS)),
        (
            "short walls",
            Scene::new(0).rooms("awb", |room| room.wall = "EXITSIGN").rooms("b", |it| it.wall = "DOOR3"),
        ),
        ("sky", open(0)),
        ("own sky", open(271)),
        ("flipped sky", open(272)),
        ("invulnerable", open(0).with(|plan| plan.thing(INVULNERABILITY, (0, 1), 0))),
        ("blue door", door(26)),
        ("red door", door(0x3800 | 4 << 6 | 7)),
        ("yellow door", door(34)),
        ("door", door(1)),
        ("exit", Scene::new(0).with(|plan| plan.special('a', 'w', 52, 0))),
        ("tunes", Scene::new(0).with(|plan| plan.thing(14101, (2, 0), 0).thing(14100, (4, 0), 0))),
    ]
}

pub fn map_of(scene: &str) -> String {
    format!("MAP{:02}", 1 + scenes().iter().position(|(name, _)| *name == scene).expect(scene))
}

fn from_iwad(name: &str) -> Vec<u8> {
    static WAD: LazyLock<Wad> = LazyLock::new(|| {
        Wad::parse(&std::fs::read(wad::files::find(IWAD.as_ref()).unwrap()).unwrap()).unwrap()
    });
    WAD.lumps.iter().find(|(its, _)| *its == wad::lump_name(name)).unwrap().1.clone()
}

pub fn palette() -> Vec<[u8; 3]> {
    from_iwad("PLAYPAL").as_chunks().0[..256].to_vec()
}

/// A picture for wide screens: the middle 320 columns have one colour, and those to the left and right others.
fn wide(height: u8, origin: (i16, i16)) -> Vec<u8> {
    picture(426, height, origin, |x, _| [176, 112, 200][usize::from(x >= 53) + usize::from(x >= 373)])
}

pub fn wad() -> Wad {
    let palette = palette();
    // A range of the palette, from bright to dark, stands for all colours.
    let tint = |first: u8, count: u32| {
        let shade = |&colour: &u8| palette[usize::from(colour)].map(u32::from).iter().sum::<u32>();
        Vec::from_iter(from_iwad("COLORMAP").iter().map(|it| first + ((765 - shade(it)) * count / 766) as u8))
    };
    let darken = (0..=u16::MAX).map(|pair| if pair >> 8 < 128 { 4 } else { pair as u8 / 2 });
    let checks = (0..64 * 64).map(|at| [92, 102, 134, 98][at / 32 % 2 + at / (64 * 32) * 2]);
    let figure = picture(48, 100, (24, 100), |x, y| [112, 231][usize::from(x / 24 + u16::from(y / 25)) % 2]);
    let wad = scenes().iter().fold(Wad::new(), |wad, (name, scene)| scene.add_to(wad, &map_of(name)));
    wad.lump("DEHACKED", PATCH)
        .lump("MUSINFO", format!("{}\n1 D_DOOM\n", map_of("tunes")))
        .lump("DARKEN", Vec::from_iter(darken))
        .lump("TITLEPIC", wide(200, (0, 0)))
        .lump("INTERPIC", wide(200, (0, 0)))
        .lump("STBAR", wide(32, (0, 0)))
        .marker("C_START")
        .lump("RED", tint(176, 16))
        .lump("GREEN", tint(112, 16))
        .lump("BLUE", tint(192, 16))
        .marker("C_END")
        .marker("FF_START")
        .lump("CHECKS", Vec::from_iter(checks))
        .marker("FF_END")
        .marker("SS_START")
        .lump("SP00A0", figure.clone())
        .lump("SP01A0B0", picture(48, 100, (8, 100), |x, _| [112, 231][usize::from(x / 24)]))
        .lump("NEWSA0", figure)
        .lump("PUNGA0", wide(40, (53, -140)))
        .marker("SS_END")
}
