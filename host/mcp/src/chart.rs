//! The explored map, drawn in letters.

use model::{ExploredLine, FeatureKind, Pose};

use crate::table::Moment;

const MOST_COLUMNS: i32 = 100;
const MOST_ROWS: i32 = 60;
const SMALLEST_CELL: i32 = 32;
const LEGEND: &str = "@ you, # wall, : ledge, D door, S switch, L lift, T teleporter, X exit, K key, ~ harmful floor, ? unexplored edge. A blank is open or unexplored.";

/// With a `radius` it shows only that far around the player, and so more finely.
pub fn draw(now: &Moment, player: Pose, radius: Option<i32>) -> String {
    let lines = now.memory.explored();
    let here = [player.x, player.y];
    let extent = |axis: usize| {
        let ends = lines.iter().flat_map(|line| [line.from[axis], line.to[axis]]);
        let (least, most) =
            ends.fold((here[axis], here[axis]), |(least, most), end| (least.min(end), most.max(end)));
        radius.map_or((least, most), |radius| (least.max(here[axis] - radius), most.min(here[axis] + radius)))
    };
    let ((west, east), (south, north)) = (extent(0), extent(1));
    let needed = ((east - west) / MOST_COLUMNS).max((north - south) / MOST_ROWS);
    let cell = (needed / SMALLEST_CELL + 1) * SMALLEST_CELL;

    let mut rows =
        vec![vec![' '; ((east - west) / cell + 1) as usize]; ((north - south) / cell + 1) as usize];
    let mut mark = |[x, y]: [i32; 2], letter| {
        if (west..=east).contains(&x) && (south..=north).contains(&y) {
            rows[((north - y) / cell) as usize][((x - west) / cell) as usize] = letter;
        }
    };
    now.memory.harmful_floors().for_each(|point| mark(point.map(|it| it as i32), '~'));
    let mut lines = Vec::from_iter(&lines);
    // The most telling is drawn last.
    lines.sort_by_key(|line| (line.feature.map(std::cmp::Reverse), line.blocks));
    for line @ ExploredLine { from, to, .. } in lines {
        let steps = 2 * (to[0] - from[0]).abs().max((to[1] - from[1]).abs()) / cell + 1;
        for step in 0..=steps {
            mark([0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * step / steps), letter(line));
        }
    }
    for (kind, letter) in [("unexplored", '?'), ("key", 'K')] {
        now.places.iter().filter(|it| it.kind == kind).for_each(|it| mark([it.x, it.y], letter));
    }
    mark(here, '@');

    let rows = Vec::from_iter(rows.iter().map(|row| String::from_iter(row).trim_end().to_owned()));
    format!(
        "North is up, and a letter is {cell} units. The top left is at {west}, {north}. You are at {}, {}, facing {} \
         degrees (0 is east, 90 north).\n{LEGEND}\n{}",
        player.x,
        player.y,
        player.angle,
        rows.join("\n")
    )
}

fn letter(line: &ExploredLine) -> char {
    match line.feature {
        Some(FeatureKind::Exit) => 'X',
        Some(FeatureKind::Door) => 'D',
        Some(FeatureKind::Switch) => 'S',
        Some(FeatureKind::Lift) => 'L',
        Some(FeatureKind::Teleporter) => 'T',
        None if line.blocks => '#',
        None => ':',
    }
}
