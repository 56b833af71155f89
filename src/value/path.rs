//! The address of a value inside a resource.

use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Attribute(&'static str),
    Index(usize),
}

/// Displayed as a user would write it: `monitor_config[0].path`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Path(Vec<Step>);

impl Path {
    pub fn attribute(&self, name: &'static str) -> Self {
        self.then(Step::Attribute(name))
    }

    pub fn index(&self, position: usize) -> Self {
        self.then(Step::Index(position))
    }

    pub fn steps(&self) -> &[Step] {
        &self.0
    }

    pub fn is_below(&self, other: &Path) -> bool {
        self != other && self.0.starts_with(&other.0)
    }

    fn then(&self, step: Step) -> Self {
        Self(self.0.iter().cloned().chain([step]).collect())
    }
}

impl From<&'static str> for Path {
    fn from(name: &'static str) -> Self {
        Self::default().attribute(name)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Attribute(name) if depth == 0 => f.write_str(name),
            Step::Attribute(name) => write!(f, ".{name}"),
            Step::Index(position) => write!(f, "[{position}]"),
        })
    }
}
