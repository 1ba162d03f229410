//! Random scenarios, over every setting and every step.
//!
//! A [`Plan`] says "finish one of the running tasks" where a script says `finish t3`. It becomes a
//! script as it is played, so most steps do something, and any part of a plan is a plan, which is
//! what lets proptest shrink it.

use poollab_scenarios::{Frame, Name, PlayError, Player, Script, Step};
use proptest::prelude::*;
use proptest::sample::{Index, select};

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pool: String,
    moves: Vec<Move>,
}

/// A step in which `{new}` stands for a fresh name and `{old}` for one picked from the group.
#[derive(Clone, Debug)]
struct Move(String, Group, Index);

#[derive(Clone, Copy, Debug)]
enum Group {
    Running,
    Queued,
    Any,
}

fn pool() -> impl Strategy<Value = String> {
    let queue = prop_oneof![
        (select(&["array", "linked", "ring"]), 1..=4).prop_map(|(kind, n)| format!("{kind}:{n}")),
        select(&["linked", "handoff", "priority"]).prop_map(str::to_owned),
    ];
    let reject = select(&["abort", "caller-runs", "discard", "discard-oldest"]);
    let timeout = select(&["off", "off", "on"]);
    (0..=3, 0..=3, queue, reject, timeout).prop_map(|(core, extra, queue, reject, timeout)| {
        let max = i32::max(core + extra, 1);
        format!("pool core={core} max={max} queue={queue} reject={reject} core-timeout={timeout}")
    })
}

/// With `faults`, also the steps after which a SAFE clause often ends the comparison.
fn step(faults: bool) -> impl Strategy<Value = Move> {
    let task = |verb: &'static str| {
        let stubborn = select(&["", "", "", " stubborn"]);
        let priority = select(&["", "", " priority=1", " priority=2", " priority=-1"]);
        (stubborn, priority).prop_map(move |(a, b)| format!("{verb} {{new}}{a}{b}"))
    };
    let one_of = |texts: &'static [&str]| select(texts).prop_map(str::to_owned);
    let size = || prop_oneof![12 => 0..=6, 1 => Just(-1)];
    let running = || prop_oneof![7 => Just(Group::Running), 1 => Just(Group::Any)];
    let anywhere = || select(&[Group::Any, Group::Any, Group::Running, Group::Queued]);
    let plain = || Just(Group::Any);
    let usual = prop_oneof![
        16 => (task("execute"), plain()),
        22 => (task("submit"), plain()),
        16 => (one_of(&["finish {old}"]), running()),
        5 => (one_of(&["panic {old}"]), running()),
        3 => (task("wait {old} for"), running()),
        10 => (one_of(&["cancel {old}", "cancel {old} interrupt"]), anywhere()),
        7 => (one_of(&["get {old}"]), anywhere()),
        9 => (one_of(&["expire", "expire", "prestart", "purge"]), plain()),
        4 => (size().prop_map(|n| format!("resize core={n}")), plain()),
        3 => (size().prop_map(|n| format!("resize max={n}")), plain()),
        2 => ((size(), size()).prop_map(|(a, b)| format!("resize core={a} max={b}")), plain()),
        2 => (one_of(&["shutdown", "shutdown", "shutdown-now"]), plain()),
    ];
    let fault = one_of(&[
        "thread-start ok",
        "thread-start ok",
        "thread-start ok",
        "thread-start fail",
        "thread-start fail",
        "thread-start throw",
        "close-from {old}",
    ]);
    let step = prop_oneof![9 => usual, u32::from(faults) => (fault, running())];
    (step, any::<Index>()).prop_map(|((text, group), index)| Move(text, group, index))
}

pub(crate) fn plan() -> impl Strategy<Value = Plan> {
    let moves = |faults| prop::collection::vec(step(faults), 0..70);
    let moves = prop_oneof![3 => moves(false), 1 => moves(true)];
    (pool(), moves).prop_map(|(pool, moves)| Plan { pool, moves })
}

impl Plan {
    /// Plays the plan, and writes what it played to `script`. Steps that would race are left out.
    pub(crate) fn play(
        &self,
        player: &mut Player,
        script: &mut String,
    ) -> Result<Vec<Frame>, PlayError> {
        *script = format!("{}\n", self.pool);
        let mut frames = vec![player.play(&last_step(script))?];
        let mut names: Vec<Name> = Vec::new();
        for Move(text, group, index) in &self.moves {
            let row = &frames[frames.len() - 1].row;
            let candidates: Vec<_> = match group {
                Group::Running => row.running.iter().collect(),
                Group::Queued => row.queued.iter().collect(),
                Group::Any => names.iter().collect(),
            };
            let mut text = text.replace("{new}", &format!("t{}", names.len() + 1));
            if !candidates.is_empty() {
                text = text.replace("{old}", candidates[index.index(candidates.len())]);
            }
            let mut step = last_step(&format!("{}\n{text}", self.pool));
            if text.contains("{old}") || player.race(&step.action).is_some() {
                continue;
            }
            step.line = frames.len() + 1;
            names.extend(step.action.new_task().map(|task| task.name.clone()));
            *script += &(text + "\n");
            frames.push(player.play(&step)?);
        }
        player.end()?;
        Ok(frames)
    }
}

fn last_step(script: &str) -> Step {
    let script: Script = script.parse().unwrap();
    script.steps().last().unwrap().clone()
}
