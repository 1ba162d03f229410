//! Tests of the scenario crate. Those named `live_jdk` need Java, and `just test-jdk` runs them.

mod differential;
mod examples;
mod generate;
mod language;
mod other_pools;
mod races;
mod views;

use poollab_jdk::Jdk;
use poollab_scenarios::{Comparison, Frame, Likeness, Player, Reach, Row, Subject};

/// The two pools that claim to be `ThreadPoolExecutor`.
const PORTS: [Subject; 2] = [Subject::Ctl, Subject::Condvar];

fn play(subject: Subject, script: &str) -> Vec<Frame> {
    let script = script.parse().unwrap();
    Player::new(subject).unwrap().play_all(&script).unwrap()
}

fn live_jdk(test: &str) -> Option<Player> {
    Jdk::for_test(test).map(|_| Player::new(Subject::Jdk).unwrap())
}

/// The frames as `poollab run --json` prints them.
fn json_lines(frames: &[Frame]) -> String {
    let line = |frame: &Frame| serde_json::to_string(&frame.row).unwrap() + "\n";
    frames.iter().map(line).collect()
}

/// Holds one of our traces to the JDK's, and each of its notes on Java to what Java did.
///
/// Returns the number of steps that were compared, which a SAFE clause can cut short.
fn hold_to_jdk(subject: Subject, ours: &[Frame], jdk: &[Row]) -> Result<usize, String> {
    assert_eq!(ours.len(), jdk.len());
    let mut comparison = Comparison::new(subject, Subject::Jdk);
    for (index, (frame, row)) in ours.iter().zip(jdk).enumerate() {
        let at = format!("line {} (`{}`)", frame.step.line, frame.step.text);
        match (comparison.next_recorded(frame, row), frame.departure) {
            (Likeness::Unexplained(difference), _) => return Err(format!("{at}: {difference}")),
            (Likeness::Same, Some(note))
                if note.reach == Reach::Pool || note.java_answer != frame.answer =>
            {
                return Err(format!(
                    "{at}: the JDK agrees with {subject}, despite \"{note}\""
                ));
            }
            _ if comparison.parted().is_some() => return Ok(index + 1),
            _ => {}
        }
    }
    Ok(ours.len())
}
