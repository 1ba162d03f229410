//! Our executors against the best peer, case by case.

use poollab_results::{Benchmark, Family, Metric, Outcome, Standing};

use super::overview::overview;
use super::{Suite, distinct};
use crate::chart::{Figure, Gallery};
use crate::palette::{Palette, usual_order};
use crate::score::Score;

#[derive(Debug)]
pub(crate) struct Scoreboard<'a> {
    /// The columns.
    pub(crate) executors: Vec<&'a str>,
    pub(crate) lines: Vec<ScoreLine<'a>>,
    pub(crate) overview: Option<Figure>,
    /// The same chart, laid out for a phone.
    pub(crate) narrow_overview: Option<Figure>,
}

#[derive(Debug)]
pub(crate) struct ScoreLine<'a> {
    pub(crate) label: String,
    pub(crate) anchor: String,
    pub(crate) metric: String,
    /// The best peer's name and figure.
    pub(crate) peer: Option<(&'a str, String)>,
    pub(super) entries: Vec<Entry<'a>>,
}

/// How one of our subjects did in one case.
#[derive(Clone, Debug)]
pub(crate) struct Entry<'a> {
    pub(super) subject: &'a str,
    pub(crate) showing: Showing,
}

#[derive(Clone, Debug)]
pub(crate) enum Showing {
    Score(Score),
    /// Its own figure, where there is no peer, or a zero to divide by.
    Figure(String),
    Failed,
}

impl<'a> Entry<'a> {
    fn of(standing: &Standing<'a>, metric: Metric) -> Option<Self> {
        let subject = &standing.measurement.subject;
        let showing = match (&standing.measurement.outcome, standing.ratio) {
            (Outcome::Failed(_), _) => Showing::Failed,
            (_, Some(ratio)) => Showing::Score(ratio.into()),
            (_, None) => Showing::Figure(metric.unit().format(standing.summary?.median)),
        };
        (subject.family == Family::Ours).then_some(Self {
            subject: &subject.name,
            showing,
        })
    }

    pub(super) fn score(&self) -> Option<Score> {
        match self.showing {
            Showing::Score(score) => Some(score),
            Showing::Figure(_) | Showing::Failed => None,
        }
    }

    pub(super) fn failed(&self) -> bool {
        matches!(self.showing, Showing::Failed)
    }

    fn executor(&self) -> &'a str {
        self.subject.split('/').next().unwrap_or(self.subject)
    }

    /// The `array` of `ctl/array`.
    pub(crate) fn variant(&self) -> Option<&'a str> {
        self.subject.split_once('/').map(|(_, variant)| variant)
    }
}

/// Each executor in its usual form, or in its variants where the case has only those. Never the
/// best of several, which would flatter us; and a failure always shows.
fn entries<'a>(standings: &[Standing<'a>], metric: Metric) -> Vec<Entry<'a>> {
    let all: Vec<_> = (standings.iter().filter_map(|own| Entry::of(own, metric))).collect();
    let stands_in = |entry: &Entry| all.iter().all(|other| other.subject != entry.executor());
    let mut shown = all.clone();
    shown.retain(|entry| entry.variant().is_none() || entry.failed() || stands_in(entry));
    shown.sort_by_key(|entry| usual_order(entry.subject));
    shown
}

impl<'a> ScoreLine<'a> {
    pub(super) fn new(case: &'a Benchmark, among: &[&Benchmark]) -> Self {
        let metric = case.workload.headline();
        let standings = case.standings(metric);
        let best = (standings.iter()).find(|s| s.measurement.subject.family != Family::Ours);
        Self {
            label: Suite::label(case, among),
            anchor: Suite::anchor(case),
            metric: metric.label(&case.workload.operation),
            peer: best.and_then(|best| {
                let figure = metric.unit().format(best.summary?.median);
                Some((best.measurement.subject.name.as_str(), figure))
            }),
            entries: entries(&standings, metric),
        }
    }

    pub(crate) fn cell(&self, executor: &str) -> Vec<&Entry<'a>> {
        let entries = self.entries.iter();
        entries.filter(|e| e.executor() == executor).collect()
    }
}

impl<'a> Scoreboard<'a> {
    /// `None` if nothing was timed.
    pub(crate) fn new(
        suites: &[Suite<'a>],
        palette: &mut Palette,
        gallery: &mut Gallery,
    ) -> Option<Self> {
        let lines: Vec<_> = (suites.iter())
            .flat_map(|suite| {
                suite
                    .cases
                    .iter()
                    .map(|case| ScoreLine::new(case, &suite.cases))
            })
            .collect();
        let executors = lines.iter().flat_map(|l| &l.entries).map(Entry::executor);
        let executors = distinct(executors);
        let chart = overview(suites, palette);
        (!lines.is_empty()).then(|| Self {
            executors,
            lines,
            overview: (chart.as_ref()).map(|chart| gallery.add("overview", chart.svg())),
            narrow_overview: chart.map(|chart| gallery.add("overview-narrow", chart.narrow_svg())),
        })
    }

    /// Whether any ratio carries a `†`.
    pub(crate) fn has_rough_guides(&self) -> bool {
        let entries = self.lines.iter().flat_map(|line| &line.entries);
        (entries.filter_map(Entry::score)).any(|score| !score.like_for_like)
    }
}
