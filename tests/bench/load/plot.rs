//! The capacity curves as a picture.

use std::path::Path;

use plotters::prelude::*;

use crate::capacity::{Curve, TARGET_MS};

/// The top of the plot. Anything later is drawn here.
const TOP_MS: f64 = 3.0 * TARGET_MS;
/// Told apart by people with any common kind of colour blindness.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(86, 180, 233),
    RGBColor(213, 94, 0),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
];

pub fn draw(curves: &[Curve], path: &Path) -> anyhow::Result<()> {
    let most = curves.iter().flat_map(|curve| &curve.points).map(|point| point.players).max().unwrap_or(1);
    let page = SVGBackend::new(path, (760, 420)).into_drawing_area();
    page.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&page)
        .margin(20)
        .x_label_area_size(44)
        .y_label_area_size(52)
        .build_cartesian_2d(0..most, 0.0..TOP_MS)?;
    let font = ("sans-serif", 16);
    let mut axes = chart.configure_mesh();
    axes.x_desc("Players at 35 requests a second").y_desc("99th percentile, ms (cut off at the top)");
    axes.label_style(font).y_label_formatter(&|ms| format!("{ms:.0}"));
    axes.light_line_style(TRANSPARENT).bold_line_style(BLACK.mix(0.08)).draw()?;
    chart.draw_series(DashedLineSeries::new([(0, TARGET_MS), (most, TARGET_MS)], 6, 4, BLACK.into()))?;
    for (curve, colour) in curves.iter().zip(COLOURS) {
        let points = curve.points.iter().map(|point| (point.players, point.p99_ms.min(TOP_MS)));
        let pen = colour.filled().stroke_width(2);
        let line = chart.draw_series(LineSeries::new(points, pen).point_size(3))?;
        line.label(curve.name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], pen));
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperMiddle)
        .label_font(font)
        .background_style(WHITE.mix(0.8))
        .draw()?;
    Ok(page.present()?)
}
