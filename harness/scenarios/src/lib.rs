//! Plays one script, step by step, on poollab's executors and on a real JDK.
//!
//! A [`Script`] is parsed once. A [`Player`] carries out each step on one [`Subject`], waits until
//! no pool thread can move, and returns a [`Frame`]. Frames are shown as a [`Table`] or a
//! [`Timeline`], and a [`Comparison`] holds two subjects to each other.
//!
//! ```
//! use poollab_scenarios::{Answer, Player, Script, Subject};
//!
//! let script: Script = "pool core=1 max=1 queue=array:1\nexecute t1..t3".parse()?;
//! let frames = Player::new(Subject::Ctl)?.play_all(&script)?;
//! assert_eq!(frames[2].row.queued, ["t2".into()]);
//! assert_eq!(frames[3].answer, Answer::Rejected);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod compare;
mod driver;
mod examples;
mod history;
mod keyword;
mod meaning;
mod player;
mod race;
mod safe;
pub mod script;
mod trace;
mod view;

pub use compare::{Comparison, Difference, Likeness};
pub use driver::{PlayError, Subject};
pub use examples::Example;
pub use keyword::Keyword;
pub use player::Player;
pub use race::Race;
pub use safe::{Departure, Reach};
pub use script::{Action, Name, Reader, Script, ScriptError, Step};
pub use trace::{Answer, Ending, Event, Frame, Loss, Row, State};
pub use view::{Table, Timeline};
