//! A plan, read from its JSON form. Attributes are named by dotted paths, such as `monitor_config.0.path`.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value;

use super::Run;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    NoOp,
    Create,
    Read,
    Update,
    /// Delete and create, in either order.
    Replace,
    Delete,
    Forget,
}

/// What is planned for one resource instance.
#[derive(Clone, Debug)]
pub struct Change {
    pub address: String,
    pub action: Action,
    pub before: Value,
    /// An unknown value is null here.
    pub after: Value,
    /// The paths of the values that are known only after apply.
    pub unknowns: Vec<String>,
    /// The paths that force replacement.
    pub replace_paths: Vec<String>,
}

impl Change {
    fn read(json: &Value) -> Self {
        let change = &json["change"];
        let action = match change["actions"][0].as_str().unwrap_or_default() {
            _ if !change["actions"][1].is_null() => Action::Replace,
            "no-op" => Action::NoOp,
            "create" => Action::Create,
            "read" => Action::Read,
            "update" => Action::Update,
            "delete" => Action::Delete,
            "forget" => Action::Forget,
            other => panic!("the plan has the unknown action {other:?}"),
        };
        let step = |step: &Value| step.as_str().map_or_else(|| step.to_string(), String::from);
        let path = |steps: &Value| steps.as_array().into_iter().flatten().map(step).collect::<Vec<_>>().join(".");
        let unknowns = leaves(&change["after_unknown"]).into_iter().filter(|(_, unknown)| *unknown == true);
        Self {
            address: json["address"].as_str().unwrap_or_default().into(),
            action,
            before: change["before"].clone(),
            after: change["after"].clone(),
            unknowns: unknowns.map(|(path, _)| path).collect(),
            replace_paths: change["replace_paths"].as_array().into_iter().flatten().map(path).collect(),
        }
    }

    /// Whether the value at `path`, or one that holds it, is unknown.
    pub fn is_unknown(&self, path: &str) -> bool {
        self.unknowns.iter().any(|unknown| holds(unknown, path))
    }

    #[track_caller]
    pub fn assert_unknown(&self, path: &str) -> &Self {
        assert!(
            self.is_unknown(path),
            "expected {path} to be unknown, but it is {} in:\n{self}",
            at(&self.after, path)
        );
        self
    }

    /// Asserts that the value exists and that no part of it is unknown, and gives it.
    #[track_caller]
    pub fn assert_known(&self, path: &str) -> &Value {
        let known = !self.unknowns.iter().any(|unknown| holds(unknown, path) || holds(path, unknown));
        match self.after.pointer(&pointer(path)) {
            Some(value) if known => value,
            _ => panic!("expected {path} to be known, but it is unknown or missing in:\n{self}"),
        }
    }

    /// A line for each value that changes: `tags.team: "a" -> "b"`.
    pub fn differences(&self) -> Vec<String> {
        let paths = leaves(&self.before).into_iter().chain(leaves(&self.after)).map(|(path, _)| path);
        let paths: BTreeSet<_> = paths.filter(|path| !self.is_unknown(path)).chain(self.unknowns.clone()).collect();
        let describe = |path: String| match (at(&self.before, &path), at(&self.after, &path)) {
            (before, _) if self.is_unknown(&path) => Some(format!("{path}: {before} -> (known after apply)")),
            (before, after) => (before != after).then(|| format!("{path}: {before} -> {after}")),
        };
        paths.into_iter().filter(|path| !path.is_empty()).filter_map(describe).collect()
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "  {}: {:?}", self.address, self.action)?;
        self.replace_paths.iter().try_for_each(|path| writeln!(f, "    {path} forces replacement"))?;
        if matches!(self.action, Action::Update | Action::Replace) {
            self.differences().iter().try_for_each(|line| writeln!(f, "    {line}"))?;
        }
        Ok(())
    }
}

pub struct Plan {
    /// The `plan` command, with its warnings and requests.
    pub run: Run,
    /// Every instance, changed or not.
    pub changes: Vec<Change>,
    /// All that `show -json` printed.
    pub json: Value,
}

impl Plan {
    pub(super) fn new(run: Run, json: Value) -> Self {
        let changes = json["resource_changes"].as_array().into_iter().flatten().map(Change::read).collect();
        Self { run, changes, json }
    }

    /// The instances that are not left as they are.
    pub fn pending(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.action != Action::NoOp)
    }

    #[track_caller]
    pub fn change(&self, address: &str) -> &Change {
        match self.changes.iter().find(|change| change.address == address) {
            Some(change) => change,
            None => panic!("expected {address} in the plan, which is:\n{self}"),
        }
    }

    #[track_caller]
    pub fn assert_action(&self, address: &str, action: Action) -> &Change {
        let change = self.change(address);
        assert!(change.action == action, "expected {action:?} of {address}, but the plan is:\n{self}");
        change
    }

    /// Asserts that this is the plan's only change.
    #[track_caller]
    pub fn assert_only(&self, address: &str, action: Action) -> &Change {
        assert!(self.pending().count() == 1, "expected only {action:?} of {address}, but the plan is:\n{self}");
        self.assert_action(address, action)
    }

    /// Asserts that no resource changes. Outputs, imports and moves do not count.
    #[track_caller]
    pub fn assert_empty(&self) -> &Self {
        assert!(self.pending().count() == 0, "expected an empty plan, but it is:\n{self}");
        self
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.pending().count() == 0 {
            writeln!(f, "  no changes to resources")?;
        }
        self.pending().try_for_each(|change| change.fmt(f))
    }
}

fn holds(outer: &str, inner: &str) -> bool {
    format!("{inner}.").starts_with(&format!("{outer}."))
}

fn pointer(path: &str) -> String {
    format!("/{}", path.replace('.', "/"))
}

fn at<'a>(value: &'a Value, path: &str) -> &'a Value {
    value.pointer(&pointer(path)).unwrap_or(&Value::Null)
}

/// Each scalar and empty collection, with its path.
fn leaves(value: &Value) -> Vec<(String, Value)> {
    let children: Vec<_> = match value {
        Value::Object(members) if !members.is_empty() => members.iter().map(|(name, it)| (name.clone(), it)).collect(),
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().map(|(n, it)| (n.to_string(), it)).collect()
        }
        _ => return vec![(String::new(), value.clone())],
    };
    let below = |(name, child): (String, &Value)| {
        let prefixed =
            move |(path, leaf): (String, Value)| (format!("{name}.{path}").trim_end_matches('.').into(), leaf);
        leaves(child).into_iter().map(prefixed)
    };
    children.into_iter().flat_map(below).collect()
}
