use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use poollab_reports::Report;
use poollab_results::{FILE_NAME, Results};
use walkdir::WalkDir;

#[test]
fn the_published_report_is_what_the_published_results_give() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("reference");
    let report = Report::with_book_page(&Results::load(&dir.join(FILE_NAME)).unwrap());

    let entries = WalkDir::new(&dir).into_iter().map(Result::unwrap);
    let published = (entries.filter(|entry| entry.file_type().is_file()))
        .map(|entry| entry.path().strip_prefix(&dir).unwrap().to_owned())
        .filter(|name| name.extension().is_some() && name != FILE_NAME);
    let mut stale: BTreeSet<_> = published.chain(report.files().keys().cloned()).collect();
    stale.retain(|name| {
        fs::read_to_string(dir.join(name)).ok().as_ref() != report.files().get(name)
    });
    assert!(
        stale.is_empty(),
        "out of date; run `just republish`: {stale:#?}"
    );
}
