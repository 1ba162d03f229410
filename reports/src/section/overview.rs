//! The one chart that sums up a run: our ratios in the main cases.

use poollab_results::Unit;

use super::scoreboard::ScoreLine;
use super::{Suite, distinct};
use crate::chart::{Axis, Dot, Dots, Heading, Row};
use crate::palette::Palette;

/// The axis ends here, lest one outlier squash all the rest.
const WORST_DRAWN: f64 = 0.1;

/// `None` if no main case has a ratio.
pub(super) fn overview(suites: &[Suite], palette: &mut Palette) -> Option<Dots> {
    let mut lines = Vec::new();
    for suite in suites {
        let mut main = suite.cases.clone();
        main.retain(|case| case.workload.main);
        lines.extend(main.iter().map(|case| ScoreLine::new(case, &main)));
    }
    let mut rows: Vec<_> = lines.iter().map(|line| row(line, palette)).collect();
    rows.retain(|row| !row.dots.is_empty());

    let entries = lines.iter().flat_map(|line| &line.entries);
    let scored = entries.filter_map(|entry| Some((entry.subject, entry.score()?.times.value)));
    let (subjects, ratios): (Vec<_>, Vec<_>) = scored.unzip();
    let mut key = "Right of the line we are ahead; in the tinted part we lose. \
                   Marker: the ratio of the medians. Bar: the range that the quartiles allow."
        .to_owned();
    if ratios.iter().any(|&ratio| ratio < WORST_DRAWN) {
        key += " A loss that is off the scale is drawn at the left edge.";
    }
    let shown = ratios.iter().map(|ratio| ratio.max(WORST_DRAWN));
    let shown: Vec<_> = shown.chain([0.5, 2.0]).collect();
    (!rows.is_empty()).then(|| Dots {
        heading: Heading {
            title: "poollab against the best peer, on the main workloads".into(),
            key,
        },
        axis: Axis::log("times as good as the best peer", Unit::Ratio, &shown),
        rows,
        legend: (distinct(subjects).into_iter())
            .map(|subject| (subject.to_owned(), palette.style(subject)))
            .collect(),
        par: Some(1.0),
    })
}

fn row(line: &ScoreLine, palette: &mut Palette) -> Row {
    let dots = line.entries.iter().filter_map(|entry| {
        let score = entry.score()?;
        Some(Dot {
            style: palette.style(entry.subject),
            estimate: score.times,
            extremes: None,
            label: Some(score.figure()),
        })
    });
    Row {
        label: line.label.clone(),
        note: (line.peer.as_ref()).map(|(name, _)| format!("vs {name}")),
        dots: dots.collect(),
        ..Row::default()
    }
}
