use poollab_reports::Report;
use poollab_results::{Benchmark, Family, Outcome, Results, RunId};
use pulldown_cmark::{Event, Options, Parser, Tag};
use scraper::{ElementRef, Html, Selector};

use crate::sample::{self, flood, timed};
use crate::{AWKWARD, file};

fn page(results: &Results) -> Html {
    Html::parse_document(file(&Report::new(results), "index.html"))
}

fn page_of(case: Benchmark) -> Html {
    page(&Results {
        benchmarks: vec![case],
        ..Results::default()
    })
}

fn select<'a>(page: &'a Html, selector: &str) -> Vec<ElementRef<'a>> {
    page.select(&Selector::parse(selector).unwrap()).collect()
}

/// The words of each element that matches.
fn texts(page: &Html, selector: &str) -> Vec<String> {
    let words = |element: ElementRef| {
        let words: Vec<_> = element.text().flat_map(str::split_whitespace).collect();
        words.join(" ")
    };
    select(page, selector).into_iter().map(words).collect()
}

#[test]
fn the_scoreboard_shows_wins_draws_and_losses_against_the_best_peer() {
    let page = page_of(flood(
        1,
        vec![
            timed("rayon", Family::RustPeer, 200),
            timed("condvar", Family::Ours, 400),
            timed("ctl", Family::Ours, 100),
            timed("jdk/array", Family::Jdk, 100),
            timed("stealing", Family::Ours, 25),
        ],
    ));
    assert_eq!(
        texts(&page, ".scoreboard tr"),
        [
            "case stealing ctl condvar best peer",
            "flood ▲ 4.0× ≈ 1.0× ▼ 0.25× jdk/array time per task 100 ns"
        ]
    );
    assert_eq!(
        texts(&page, ".card")[2],
        "condvar cases vs the best peer 0 ahead 0 level 1 behind"
    );
    assert!(texts(&page, "#speed")[0].contains("We wrote both the benchmarks and our own pools"));
}

#[test]
fn a_faster_variant_does_not_stand_in_for_its_executor_but_a_failed_one_shows() {
    let mut failed = timed("ctl/linked", Family::Ours, 1);
    failed.outcome = Outcome::Failed("a task was rejected".into());
    let page = page_of(flood(
        1,
        vec![
            timed("ctl", Family::Ours, 200),
            timed("ctl/array", Family::Ours, 50),
            failed,
            timed("rayon", Family::RustPeer, 100),
        ],
    ));
    assert_eq!(
        texts(&page, ".scoreboard .number")[1],
        "▼ 0.50× ✗ failed linked"
    );
    assert_eq!(
        texts(&page, ".notice"),
        ["ctl/linked failed: a task was rejected"]
    );
}

#[test]
fn a_ratio_across_runs_is_marked() {
    let mut earlier = timed("rayon", Family::RustPeer, 100);
    earlier.run = RunId(0);
    let page = page_of(flood(1, vec![timed("ctl", Family::Ours, 50), earlier]));
    assert_eq!(texts(&page, ".score"), ["▲ 2.0×†"]);
    assert!(texts(&page, "#speed")[0].contains("† marks"));
}

#[test]
fn a_case_lists_spread_cpu_and_what_could_not_be_read() {
    let page = page_of(flood(1, vec![timed("ctl", Family::Ours, 100)]));
    assert_eq!(
        texts(&page, ".case tbody tr"),
        ["ctl unbounded 100 ns 96 ns – 104 ns 200 ns 192 ns – 208 ns unavailable 5 of 5"]
    );
    assert_eq!(texts(&page, ".scoreboard td"), ["100 ns", "none ran it"]);
}

#[test]
fn a_failure_in_someone_elses_pool_is_a_difference() {
    let page = page(&Results {
        conformance: Some(sample::conformance("why")),
        ..Results::default()
    });
    assert_eq!(texts(&page, ".matrix td"), ["✓", "✗ fail", "", "≠", "–"]);
    assert_eq!(
        texts(&page, ".matrix .detail"),
        [
            "condvar, fail: why",
            "rayon, differs: why",
            "why, unsupported: why"
        ]
    );
    assert_eq!(texts(&page, ".card h3"), ["ctl", "condvar", "per-task"]);
    assert_eq!(texts(&page, ".card .fail"), ["1 fail"]);
}

#[test]
fn a_pass_on_part_of_a_clause_is_marked() {
    let mut conformance = sample::conformance("why");
    conformance.clauses[0].cells[0].detail = Some("has no hooks".into());
    let page = page(&Results {
        conformance: Some(conformance),
        ..Results::default()
    });
    assert_eq!(texts(&page, ".matrix .pass"), ["✓*"]);
    assert_eq!(texts(&page, ".detail")[0], "ctl, pass: has no hooks");
}

#[test]
fn empty_results_name_the_command_to_run() {
    let page = page(&Results::default());
    assert!(texts(&page, "#speed")[0].contains("run poollab compare"));
    assert!(texts(&page, "#conformance")[0].contains("run poollab compare"));
}

#[test]
fn the_page_needs_no_other_file_and_its_links_lead_somewhere() {
    for results in [Results::default(), sample::everything("plain")] {
        let page = page(&results);
        assert_eq!(select(&page, "[src], link, script").len(), 0);
        for link in select(&page, "[href]") {
            let target = link.attr("href").unwrap();
            assert_eq!(select(&page, target).len(), 1, "{target}");
        }
    }
}

#[test]
fn text_stays_text_in_the_page() {
    let awkward = page(&sample::everything(AWKWARD));
    let plain = page(&sample::everything("plain/text"));
    let elements = |page| select(page, ":not(svg *)").len();
    assert_eq!(elements(&awkward), elements(&plain));
    assert_eq!(select(&awkward, "img").len(), 0);
    assert_eq!(texts(&awkward, ".verdict"), [AWKWARD]);
}

#[test]
fn text_stays_text_in_the_book() {
    let report = Report::with_book_page(&sample::everything(AWKWARD));
    let markdown = file(&report, "book.md");
    assert!(!markdown.contains("{{#include b"));
    let mut text = String::new();
    let (mut rows, mut cells) = (0, 0);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Text(piece) => text += &piece,
            Event::Start(Tag::TableRow) => rows += 1,
            Event::Start(Tag::TableCell) => cells += 1,
            Event::Html(html) | Event::InlineHtml(html) => assert!(!html.contains("<img")),
            _ => {}
        }
    }
    assert!(text.contains(&format!("{AWKWARD}: time per {AWKWARD} 100 ns")));
    // Three cases in five columns and five pools in six, each under a row of headings.
    assert_eq!((rows, cells), (3 + 5, 4 * 5 + 6 * 6));
}
