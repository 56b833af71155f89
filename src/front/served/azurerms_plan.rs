//! What azurerm itself would plan for one of azfix's types. A colleague without azfix gets that plan.

use std::collections::BTreeSet;

use bytes::Bytes;

use crate::explain;
use crate::front::azurerm::Fault;
use crate::front::wire::methods;
use crate::front::wire::protobuf::decode;
use crate::schema::{Field, Omitted, Resource, Role};
use crate::server::proto::tfplugin6::attribute_path::step::Selector;
use crate::server::proto::tfplugin6::{AttributePath, plan_resource_change};
use crate::server::wire::decode_untyped;
use crate::value::{Diagnostic, Value};

pub(crate) enum AzurermsPlan {
    Planned {
        value: Value,
        requires_replace: Vec<AttributePath>,
    },
    /// Its errors, in its own words.
    Refused(Vec<String>),
}

impl AzurermsPlan {
    /// From azurerm's reply to the same `PlanResourceChange`.
    pub(crate) fn new(reply: Result<Bytes, Fault>) -> Self {
        Self::read(reply).unwrap_or_else(|fault| match fault {
            Fault::Status(status) => Self::Refused(vec![status.message().to_owned()]),
            Fault::Diagnostics(errors) => {
                Self::Refused(errors.into_iter().map(|it| format!("{} {}", it.summary, it.detail)).collect())
            }
        })
    }

    fn read(reply: Result<Bytes, Fault>) -> Result<Self, Fault> {
        let reply = reply?;
        if let errors @ [_, ..] = &methods::errors("PlanResourceChange", &reply)[..] {
            return Ok(Self::Refused(errors.to_vec()));
        }
        let plan_resource_change::Response { planned_state, requires_replace, .. } = decode(&reply)?;
        Ok(Self::Planned { value: decode_untyped(planned_state)?, requires_replace })
    }

    /// The arguments for which azurerm would replace the resource. As for the CLI, only one that changes counts.
    pub(super) fn replacing(&self, prior: &Value) -> BTreeSet<String> {
        let Self::Planned { value, requires_replace } = self else { return BTreeSet::new() };
        let changed = requires_replace.iter().filter(|path| !prior.is_null() && at(prior, path) != at(value, path));
        // The SDK adds `id` to every replacement.
        changed.map(name).filter(|name| name != "id").collect()
    }

    /// What a user should know before going back to azurerm, if azfix's own plan goes ahead and replaces nothing.
    pub(super) fn warning(&self, prior: &Value) -> Option<Diagnostic> {
        if let Self::Refused(errors) = self {
            let detail = format!(
                "azfix accepts this configuration, and a run without azfix stops with:\n\n{}\n\nChange the \
                 configuration to suit, or have every run go through azfix.",
                errors.join("\n\n")
            );
            return Some(Diagnostic::warning("azurerm alone would refuse this plan", detail));
        }
        let arguments = Vec::from_iter(self.replacing(prior)).join("`, `");
        let detail = format!(
            "azfix keeps {}. A run without azfix would destroy it and create it anew, because of `{arguments}`.\n\nIf \
             this plan shows that change as an update, apply it through azfix. If it shows none, make the \
             configuration say what state has, or list the argument in `ignore_changes`.",
            prior.get("id").text()
        );
        let summary = format!("azurerm alone would replace this resource, for `{arguments}`");
        (!arguments.is_empty()).then(|| Diagnostic::warning(summary, detail))
    }

    /// For `explain`: how this plan of an existing resource differs from azfix's, which is `ours`.
    pub(super) fn differences(&self, of: &Resource, prior: &Value, ours: &Value, replaces: bool) -> Option<Diagnostic> {
        let Self::Planned { value: theirs, .. } = self else { return None };
        if prior.is_null() || ours.is_null() || replaces {
            return None;
        }
        let names = |has: fn([&Value; 3]) -> bool| {
            let found = prior.entries().filter(|(name, before)| has([before, ours.get(name), theirs.get(name)]));
            found.map(|(name, _)| name.to_owned()).collect::<BTreeSet<_>>()
        };
        let replacing = self.replacing(prior);
        let findings = match replacing.is_empty() {
            false => vec![("destroy it and create it anew, because of", replacing)],
            true => vec![
                (
                    "show a change, where azfix sees none, of",
                    names(|[before, ours, theirs]| is_alike(before, ours) && !is_alike(before, theirs)),
                ),
                (
                    "plan the old value, which this change may make stale, of",
                    names(|[before, ours, theirs]| ours.is_unknown() && is_alike(before, theirs)),
                ),
            ],
        };
        let line = |(what, names): (&str, BTreeSet<String>)| {
            (!names.is_empty()).then(|| format!("azurerm would {what} `{}`.", Vec::from_iter(names).join("`, `")))
        };
        let lines: Vec<String> = findings.into_iter().filter_map(line).collect();
        let summary = format!("How azurerm alone would plan {}", explain::subject(of.noun, prior.get("name").as_str()));
        (!lines.is_empty())
            .then(|| explain::warning(summary, format!("{}\n\n{}", prior["id"].text(), lines.join("\n"))))
    }

    /// azfix's `planned`, with null for each omitted argument that azurerm plans as null. azfix has `""`, `0` or
    /// `false` there, which a test's or a policy's `!= null` would take for a value.
    pub(super) fn with_its_nulls(&self, fields: &[Field], prior: &Value, planned: Value) -> Value {
        match self {
            Self::Planned { value, .. } => with_nulls(fields, prior, planned, value),
            Self::Refused(_) => planned,
        }
    }
}

/// Equal to azurerm's SDK, for which null is the same as an empty value. It plans a null that it computes as unknown.
fn is_alike(before: &Value, after: &Value) -> bool {
    let is_blank = |it: &Value| it.is_empty() || it.as_bool() == Some(false) || it.as_int() == Some(0);
    match (before, after) {
        (Value::List(old), Value::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_alike(old, new))
        }
        (Value::Map(old), Value::Map(new)) => {
            old.keys().chain(new.keys()).all(|key| is_alike(before.get(key), after.get(key)))
        }
        _ => before == after || (is_blank(before) && is_blank(after)) || (before.is_null() && after.is_unknown()),
    }
}

/// The apply reads null as the default again. A value that stays as in `prior` is left, so that no diff is made.
fn with_nulls(fields: &[Field], prior: &Value, mut planned: Value, theirs: &Value) -> Value {
    for field in fields.iter().filter(|_| !theirs.is_null()) {
        let [before, own, their] = [prior, &planned, theirs].map(|object| object.get(field.name));
        if own == before || own.is_unknown() {
            continue;
        }
        let has_default = matches!(field.role, Role::Optional(Omitted::Default | Omitted::Kept));
        if let Some(nested) = field.nested().filter(|_| own.is_set()) {
            let items = nested.paired(own, before).zip(nested.paired(own, their));
            let items = items.map(|((own, before), (_, their))| with_nulls(&nested.fields, before, own.clone(), their));
            planned.set(field.name, items.collect::<Value>());
        } else if has_default && their.is_null() && *own == field.default {
            planned.set(field.name, Value::Null);
        }
    }
    planned
}

fn selectors(path: &AttributePath) -> impl Iterator<Item = &Selector> {
    path.steps.iter().filter_map(|step| step.selector.as_ref())
}

fn at<'a>(value: &'a Value, path: &AttributePath) -> &'a Value {
    selectors(path).fold(value, |value, selector| match selector {
        Selector::AttributeName(name) => value.get(name),
        Selector::ElementKeyInt(position) => &value[usize::try_from(*position).unwrap_or(usize::MAX)],
    })
}

/// As a user would write it: `private_service_connection[0].name`.
fn name(path: &AttributePath) -> String {
    let steps = selectors(path).map(|selector| match selector {
        Selector::AttributeName(name) => format!(".{name}"),
        Selector::ElementKeyInt(position) => format!("[{position}]"),
    });
    steps.collect::<String>().trim_start_matches('.').to_owned()
}
