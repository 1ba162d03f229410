use std::path::Path;

use poollab_reports::Report;
use poollab_results::{Estimate, Outcome, Sample};
use roxmltree::{Document, Node};

use crate::{AWKWARD, file, sample};

fn charts(report: &Report) -> impl Iterator<Item = (&Path, Document<'_>)> {
    let charts = (report.files().iter()).filter(|(path, _)| path.starts_with("charts"));
    charts.map(|(path, svg)| (path.as_path(), Document::parse(svg).unwrap()))
}

fn labels<'a>(chart: &'a Document) -> impl Iterator<Item = (&'a str, Node<'a, 'a>)> {
    let nodes = chart.descendants().filter(|n| n.has_tag_name("text"));
    nodes.map(|node| (node.text().unwrap().trim(), node))
}

fn number(node: Node, attribute: &str) -> i32 {
    node.attribute(attribute).unwrap().parse().unwrap()
}

#[test]
fn there_is_a_chart_for_each_case_sweep_and_experiment() {
    let report = Report::new(&sample::everything("x"));
    let names = charts(&report).map(|(path, _)| path.file_stem().unwrap().to_str().unwrap());
    assert_eq!(
        names.collect::<Vec<_>>(),
        [
            "experiment-x-1",
            "experiment-x-2",
            "experiment-x-3",
            "overview-narrow",
            "overview",
            "x-2-workers-by-producers",
            "x-workers-2-producers-1-time",
            "x-workers-2-producers-2-time",
            "x-workers-2-producers-4-time",
        ]
    );
}

#[test]
fn a_marker_stands_at_its_value_on_the_axis() {
    let report = Report::new(&sample::everything("x"));
    // With one producer, `stealing` takes 20 ns and the best peer 100. Its markers are circles.
    for (name, tick, nth) in [
        ("x-workers-2-producers-1-time", "20 ns", 0),
        ("overview", "5×", 2),
    ] {
        let chart = Document::parse(file(&report, &format!("charts/{name}.svg"))).unwrap();
        let (_, tick) = labels(&chart).find(|&(text, _)| text == tick).unwrap();
        let mut circles = chart.descendants().filter(|n| n.has_tag_name("circle"));
        let paint =
            |n: &Node| [n.attribute("fill"), n.attribute("stroke")].contains(&Some("#E05A00"));
        let marker = circles.by_ref().filter(paint).nth(nth).unwrap();
        assert_eq!(number(marker, "cx"), number(tick, "x"), "{name}");
    }
}

#[test]
fn an_outside_subject_has_one_colour_throughout() {
    let report = Report::new(&sample::everything("mine"));
    for (path, chart) in
        charts(&report).filter(|(path, _)| !path.to_string_lossy().contains("overview"))
    {
        // It is the second subject that poollab does not know, so it has the second spare colour.
        let in_colour = |node: Node| node.attribute("fill") == Some("#2E9BD6");
        assert!(chart.descendants().any(in_colour), "{path:?}");
        assert!(labels(&chart).any(|(text, _)| text == "mine"), "{path:?}");
    }
}

#[test]
fn text_stays_text_and_names_stay_in_the_directory() {
    for text in [AWKWARD, "订单", "bell\u{7}", ""] {
        let report = Report::new(&sample::everything(text));
        assert_eq!(charts(&report).count(), 9);
        for (path, chart) in charts(&report) {
            assert_eq!(path.components().count(), 2, "{path:?}");
            assert!(!chart.descendants().any(|node| node.has_tag_name("img")));
        }
    }
    let report = Report::new(&sample::everything(AWKWARD));
    let chart = Document::parse(file(
        &report,
        "charts/experiment-img-src-x-a-include-b-1.svg",
    ));
    assert!(labels(&chart.unwrap()).any(|(text, _)| text == AWKWARD));
}

#[test]
fn extreme_values_are_drawn_inside_the_chart() {
    for (nanoseconds, value) in [(0, 0.0), (0, -1.0), (1, 1e-300), (u64::MAX, f64::MAX)] {
        let mut results = sample::everything("x");
        results.benchmarks[0].measurements[0].outcome = Outcome::Samples(vec![Sample {
            operations: 1,
            wall_ns: nanoseconds,
            ..Sample::default()
        }]);
        for chart in &mut results.experiments[0].charts {
            chart.series[0].points[0].y = Estimate::exact(value);
            chart.series[1].points.clear();
        }
        let report = Report::new(&results);
        for (path, chart) in charts(&report) {
            let root = chart.root_element();
            for circle in chart.descendants().filter(|n| n.has_tag_name("circle")) {
                assert!(
                    (0..number(root, "width")).contains(&number(circle, "cx")),
                    "{path:?}"
                );
                assert!(
                    (0..number(root, "height")).contains(&number(circle, "cy")),
                    "{path:?}"
                );
            }
        }
    }
}
