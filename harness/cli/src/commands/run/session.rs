//! One scenario, played on each chosen subject and shown in each chosen way.

use std::io::Write;
use std::path::PathBuf;
use std::{fs, iter};

use anyhow::Context;
use poollab_scenarios::{Comparison, Frame, Likeness, Player, Row, Step, Subject, Table, Timeline};

use super::Args;
use crate::exit::Outcome;
use crate::output::{Output, notify};

pub(super) struct Session {
    players: Vec<Player>,
    view: View,
    svg: Option<(PathBuf, Timeline)>,
}

enum View {
    Table(Box<Table>),
    /// With a comparison for each subject after the first, until it has differed.
    Json(Vec<Option<Comparison>>),
}

/// A line of the trace. It names its subject only when there are several.
#[derive(serde::Serialize)]
struct JsonLine<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    subject: Option<Subject>,
    #[serde(flatten)]
    row: &'a Row,
}

impl Session {
    pub(super) fn new(args: &Args, table: Table) -> anyhow::Result<Self> {
        let comparison = |&other| Some(Comparison::new(args.on[0], other));
        Ok(Self {
            players: args
                .on
                .iter()
                .copied()
                .map(Player::new)
                .collect::<Result<_, _>>()?,
            view: match args.json {
                true => View::Json(args.on[1..].iter().map(comparison).collect()),
                false => View::Table(Box::new(table)),
            },
            svg: args.svg.clone().map(|path| (path, Timeline::new(&args.on))),
        })
    }

    /// Plays the steps and shows them. If one cannot be played, those before it are still shown.
    pub(super) fn play(&mut self, steps: &[Step], out: &mut Output) -> Outcome {
        let played = steps.iter().try_for_each(|step| self.step(step, out));
        // The drawing comes first, so that a reader who leaves the table early does not cost it.
        let drawn = self.svg.iter().try_for_each(|(path, timeline)| {
            fs::write(path, timeline.to_string())
                .with_context(|| format!("cannot write {}", path.display()))
        });
        if let View::Table(table) = &mut self.view {
            table.write(out)?;
        }
        out.flush()?;
        played.and(drawn.map_err(Into::into))
    }

    pub(super) fn finish(mut self, out: &mut Output) -> Outcome {
        if let View::Table(table) = &self.view {
            let verdicts = table.verdicts();
            verdicts
                .iter()
                .try_for_each(|verdict| writeln!(out, "{verdict}"))?;
        }
        Ok(self.players.iter_mut().try_for_each(Player::end)?)
    }

    fn step(&mut self, step: &Step, out: &mut Output) -> Outcome {
        let play = |player: &mut Player| {
            let (subject, Step { line, text, .. }) = (player.subject(), step);
            let at = || format!("on {subject}, at line {line} (`{text}`)");
            player.play(step).with_context(at)
        };
        let frames: Vec<_> = self
            .players
            .iter_mut()
            .map(play)
            .collect::<Result<_, _>>()?;
        if let Some((_, timeline)) = &mut self.svg {
            timeline.push(&frames);
        }
        match &mut self.view {
            View::Table(table) => table.push(frames),
            View::Json(comparisons) => {
                for (player, frame) in iter::zip(&self.players, &frames) {
                    let subject = Some(player.subject()).filter(|_| frames.len() > 1);
                    let row = &frame.row;
                    writeln!(
                        out,
                        "{}",
                        serde_json::to_string(&JsonLine { subject, row })?
                    )?;
                }
                remark(comparisons, &frames);
            }
        }
        Ok(())
    }
}

/// Puts warnings and first differences on standard error, which keeps the trace pure JSON.
fn remark(comparisons: &mut [Option<Comparison>], frames: &[Frame]) {
    let line = frames[0].step.line;
    let say = |remark: &str| notify(format_args!("line {line}: {remark}"));
    frames
        .iter()
        .flat_map(|frame| &frame.warnings)
        .for_each(|warning| say(warning));
    for (comparison, frame) in iter::zip(comparisons, &frames[1..]) {
        let likeness = comparison.as_mut().map(|it| it.next(&frames[0], frame));
        if let Some(difference) = likeness.filter(|likeness| *likeness != Likeness::Same) {
            say(&format!("first difference: {difference}"));
            *comparison = None;
        }
    }
}
