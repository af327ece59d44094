//! The templates that exist, and which of them make up a reminder.

use crate::advice::reminder::{Form, Reminder};
use crate::advice::{Notice, Stance};

macro_rules! templates {
    ($($variant:ident = $file:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Template { $($variant),* }

        impl Template {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn file_name(self) -> &'static str {
                match self { $(Self::$variant => $file),* }
            }

            pub fn built_in(self) -> &'static str {
                match self {
                    $(Self::$variant => include_str!(concat!("../../../templates/", $file))),*
                }
            }
        }
    };
}

templates! {
    Reminder = "reminder.md.j2",
    Conserve = "conserve.md.j2",
    Exhausted = "exhausted.md.j2",
    Followup = "followup.md.j2",
    Footer = "footer.md.j2",
    Budget = "budget.md.j2",
    Notice = "notice.md.j2",
    Alert = "alert.md.j2",
    Tip = "tip.md.j2",
    Custom = "custom.md.j2",
    StatusLine = "statusline.txt.j2",
    Blocked = "blocked.txt.j2",
    Instructions = "instructions.md.j2",
}

impl Template {
    /// Whether this template is rendered as a part of the reminder.
    pub fn is_part_of(self, reminder: &Reminder) -> bool {
        match self {
            Self::Conserve | Self::Exhausted => {
                reminder.modes.stance.map(Self::of_stance) == Some(self)
            }
            Self::Notice | Self::Alert => reminder.notice.map(Self::of_notice) == Some(self),
            Self::Followup => reminder.modes.followup,
            Self::Budget => reminder.budget.is_some(),
            Self::Tip => reminder.tip.is_some(),
            Self::Footer => reminder.with_footer,
            Self::Custom => reminder.form != Form::Extras,
            Self::Reminder | Self::StatusLine | Self::Blocked | Self::Instructions => false,
        }
    }

    fn of_stance(stance: Stance) -> Self {
        match stance {
            Stance::SaveRequests | Stance::SaveTokens | Stance::SaveEither => Self::Conserve,
            Stance::OrgPays | Stance::UserPays => Self::Exhausted,
        }
    }

    /// The kinds in `notice.md.j2` are fixed: a user's own copy would have no words for a new one.
    fn of_notice(notice: Notice) -> Self {
        match notice {
            Notice::SignIn
            | Notice::TrackingFailed
            | Notice::CapNear
            | Notice::OnDemand
            | Notice::NamedPoolEmpty
            | Notice::Update => Self::Notice,
            Notice::SettingsDamaged | Notice::BudgetUnknown | Notice::TeamCapNear => Self::Alert,
        }
    }

    /// The file's name without its endings.
    pub fn name(self) -> &'static str {
        self.file_name().split('.').next().unwrap_or_default()
    }

    pub fn named(file_name: &str) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|template| template.file_name() == file_name)
    }
}
