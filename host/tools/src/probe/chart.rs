//! A report on many players as a picture, second by second.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use plotters::coord::Shift;
use plotters::coord::ranged1d::ValueFormatter;
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use runtime::Data;

use super::many::{CrowdReport, SecondReport};
use crate::demo_file;
use crate::output::{Inputs, Output};

const FONT: (&str, i32) = ("sans-serif", 17);
/// Told apart by people with any common kind of colour blindness.
const BLUE: RGBColor = RGBColor(0, 114, 178);
const ORANGE: RGBColor = RGBColor(213, 94, 0);
const GREEN: RGBColor = RGBColor(0, 158, 115);
/// Where the axis of times begins.
const LEAST_MS: f64 = 0.1;

/// A name, a colour, and a value for each second that has one.
type Line<'a> = (&'a str, RGBColor, &'a dyn Fn(&SecondReport) -> Option<f64>);

/// An SVG file. It is opened before the players start, so that no measurement is lost to a wrong name.
pub struct Chart(Output);

impl Chart {
    pub fn create(path: &Path, data: &Data, demo: Option<&str>) -> Result<Self> {
        let is_svg = path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("svg"));
        ensure!(is_svg, "--chart writes SVG, so name the file {}", path.with_extension("svg").display());
        let demo = demo.and_then(|name| demo_file::file_of(Path::new(name)));
        Inputs::new(demo.as_deref(), &data.read()?).create(path).map(Self)
    }

    pub fn draw(mut self, report: &CrowdReport) -> Result<()> {
        let mut svg = String::new();
        draw(report, &SVGBackend::with_string(&mut svg, (900, 600)).into_drawing_area())?;
        self.0.write_all(svg.as_bytes())?;
        self.0.finish()
    }
}

fn draw(report: &CrowdReport, page: &DrawingArea<SVGBackend, Shift>) -> Result<()> {
    let CrowdReport { players, players_at_full_speed: held, protocol, by_second, .. } = report;
    page.fill(&WHITE)?;
    let title = format!("{held} of {players} players at full speed, over {protocol}");
    let (upper, lower) = page.margin(12, 0, 0, 0).titled(&title, (FONT.0, 24))?.split_vertically(310);

    let slowest =
        by_second.iter().filter_map(|second| second.latency_ms).map(|it| it.p99).fold(10.0, f64::max);
    let times = (LEAST_MS..10_f64.powf(slowest.log10().ceil())).log_scale();
    let lines: [Line; 3] = [
        ("Latency, p99", ORANGE, &|second| Some(second.latency_ms?.p99.max(LEAST_MS))),
        ("Latency, median", BLUE, &|second| Some(second.latency_ms?.p50.max(LEAST_MS))),
        ("Function, median", GREEN, &|second| Some(second.function_ms?.p50.max(LEAST_MS))),
    ];
    panel(&upper, by_second, "Milliseconds", times, &lines)?;
    let lines: [Line; 2] = [
        ("Frames", BLUE, &|second| Some(second.frames_per_second)),
        ("Errors", ORANGE, &|second| Some(second.errors as f64 / f64::from(*players))),
    ];
    panel(&lower, by_second, "For each player", 0.0..40.0, &lines)?;
    Ok(page.present()?)
}

fn panel<Y>(
    area: &DrawingArea<SVGBackend, Shift>,
    seconds: &[SecondReport],
    unit: &str,
    range: Y,
    lines: &[Line],
) -> Result<()>
where
    Y: plotters::coord::ranged1d::AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>,
{
    let (plot, key) = area.split_horizontally(730);
    let mut chart = ChartBuilder::on(&plot);
    chart.margin(14).x_label_area_size(44).y_label_area_size(64);
    let mut chart = chart.build_cartesian_2d(RangedCoordf64::from(0.0..seconds.len() as f64), range)?;
    let plain = |value: &f64| ((value * 10.0).round() / 10.0).to_string();
    let mut axes = chart.configure_mesh();
    axes.x_desc("Seconds").y_desc(unit).label_style(FONT).x_label_formatter(&plain).y_label_formatter(&plain);
    axes.y_labels(6).light_line_style(TRANSPARENT).bold_line_style(BLACK.mix(0.08)).draw()?;
    let lines = lines.iter().filter(|(.., value)| seconds.iter().any(|second| value(second).is_some()));
    for ((name, colour, value), y) in lines.zip((24..).step_by(24)) {
        let points =
            seconds.iter().zip(0..).filter_map(|(second, at)| Some((f64::from(at) + 0.5, value(second)?)));
        let pen = colour.filled().stroke_width(2);
        chart.draw_series(LineSeries::new(points, pen).point_size(if seconds.len() <= 60 {
            3
        } else {
            0
        }))?;
        key.draw(&PathElement::new([(0, y), (20, y)], pen))?;
        key.draw(&Text::new(*name, (26, y - 6), FONT))?;
    }
    Ok(())
}
