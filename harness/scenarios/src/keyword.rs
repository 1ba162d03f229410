//! Enums whose values are words of the language or of the trace.

/// Declares an enum and the one word that each value is read and written as.
macro_rules! keywords {
    ($(#[$doc:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_doc:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        $vis enum $name {
            $($(#[$variant_doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $crate::keyword::Keyword for $name {
            const ALL: &[Self] = &[$(Self::$variant),+];

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad($crate::keyword::Keyword::word(*self))
            }
        }
    };
}
pub(crate) use keywords;

/// One of a fixed set of words.
pub trait Keyword: Copy + 'static {
    /// Every value, in the order that messages list them.
    const ALL: &[Self];

    /// How the value is spelled.
    fn word(self) -> &'static str;

    /// The value with this spelling, in any letter case.
    fn from_word(word: &str) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|value| value.word().eq_ignore_ascii_case(word))
    }

    /// Every spelling, for a message.
    fn choices() -> String {
        let words: Vec<_> = Self::ALL.iter().map(|value| value.word()).collect();
        words.join(", ")
    }
}
