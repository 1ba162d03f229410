//! One case's results, for a terminal.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use poollab_results::{Benchmark, Measurement, Metric, Outcome, Ratio, Standing, Unit};

pub(crate) fn write(out: &mut dyn Write, benchmark: &Benchmark) -> io::Result<()> {
    let workload = &benchmark.workload;
    let headline = workload.headline();
    let mut others = workload.metrics[1..].to_vec();
    others.extend(
        [Metric::Cpu, Metric::Memory]
            .iter()
            .filter(|m| !workload.metrics.contains(m)),
    );
    let label = |metric: &Metric| metric.label(&workload.operation);

    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    let first = [
        "subject".into(),
        label(&headline),
        "quartiles".into(),
        "vs best peer".into(),
    ];
    let last = [format!("{}s", workload.operation)];
    table.set_header(
        first
            .into_iter()
            .chain(others.iter().map(label))
            .chain(last),
    );

    let standings = benchmark.standings(headline);
    for Standing {
        measurement,
        summary,
        ratio,
    } in &standings
    {
        let Some(sample) = measurement.samples().last() else {
            continue;
        };
        let show = |value| headline.unit().format(value);
        let mut row = vec![
            measurement.subject.name.clone(),
            or_dash(summary.map(|s| show(s.median))),
            or_dash(summary.map(|s| format!("{} to {}", show(s.q1), show(s.q3)))),
            or_dash(ratio.map(show_ratio)),
        ];
        row.extend(
            others
                .iter()
                .map(|&metric| or_dash(median(benchmark, measurement, metric))),
        );
        row.push(Unit::Count.format(sample.operations as f64));
        table.add_row(row);
    }
    for column in table.column_iter_mut().skip(1) {
        column.set_cell_alignment(CellAlignment::Right);
    }

    writeln!(out, "{}: {}", workload.id(), workload.description)?;
    writeln!(out, "{}", table.trim_fmt())?;
    for Measurement {
        subject, outcome, ..
    } in &benchmark.measurements
    {
        if let Outcome::Failed(why) = outcome {
            writeln!(out, " {} FAILED: {why}", subject.name)?;
        }
    }
    let mut ratios = standings.iter().filter_map(|standing| standing.ratio);
    if let Some(mode) = benchmark.cross_core_mode() {
        let rough = ratios.any(|ratio| !ratio.like_for_like);
        let legend = if rough {
            "; ~ marks a ratio to or from other samples"
        } else {
            ""
        };
        let (low, high) = mode.into_inner();
        writeln!(
            out,
            " (samples with cores {low} to {high} ns apart{legend})"
        )?;
    }
    writeln!(out)
}

fn median(benchmark: &Benchmark, of: &Measurement, metric: Metric) -> Option<String> {
    let standings = benchmark.standings(metric);
    let own = standings
        .iter()
        .find(|standing| standing.measurement.subject == of.subject)?;
    Some(metric.unit().format(own.summary?.median))
}

fn show_ratio(ratio: Ratio) -> String {
    let rough = if ratio.like_for_like { "" } else { "~" };
    format!("{rough}{}", Unit::Ratio.format(ratio.times.value))
}

fn or_dash(cell: Option<String>) -> String {
    cell.unwrap_or_else(|| "-".into())
}
