//! What a resource can be, and what can be done to it.

/// Of a group's members, the one with the greatest role speaks for the group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Running in any role. In a constraint it means that the role plays no part.
    #[default]
    Started,
    Stopped,
    Unpromoted,
    Promoted,
}

impl Role {
    /// Whether a constraint that names this role is about a resource in the role `actual`.
    pub fn covers(self, actual: Self) -> bool {
        self == Self::Started || self == actual
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Task {
    #[default]
    Start,
    Stop,
    Promote,
    Demote,
}

impl Task {
    pub fn inverse(self) -> Self {
        match self {
            Self::Start => Self::Stop,
            Self::Stop => Self::Start,
            Self::Promote => Self::Demote,
            Self::Demote => Self::Promote,
        }
    }

    pub fn goes_up(self) -> bool {
        matches!(self, Self::Start | Self::Promote)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Stop => "stop",
            Self::Promote => "promotion",
            Self::Demote => "demotion",
        }
    }
}
