//! `explain`: each change without a fault sends the writes that its plan has explained, and says that it has.

use std::collections::BTreeSet;

use azfix::value::{Json, Value};
use regex_lite::Regex;
use serde_json::json;

use super::changes::{self, Change};
use super::trial::{Trial, members};
use crate::rig::{Mode, Provider, paused};

/// One numbered line of a plan's explanation, with the lines below it.
#[derive(Debug)]
struct Explained {
    text: String,
    /// Matches the method and the path of a request.
    request: Regex,
}

impl Explained {
    fn all(warnings: &str) -> Vec<Self> {
        let item = Regex::new(r"(?m)^\{id\} is (\S+)|^ +\d+\. (.*(?:\n {5}.*)*)").unwrap();
        let write = Regex::new(r"(PUT|PATCH|DELETE) \S+").unwrap();
        let (mut id, mut all) = (String::new(), Vec::new());
        for found in item.captures_iter(warnings) {
            let Some(text) = found.get(2).map(|it| it.as_str().replace("{id}", &id)) else {
                id = found[1].to_owned();
                continue;
            };
            let writes = write.find_iter(text.lines().next().unwrap()).map(|it| regex_lite::escape(it.as_str()));
            let pattern = writes.collect::<Vec<_>>().join("|").replace(r"\*", "[^/]+");
            all.push(Self { request: Regex::new(&format!("(?i)^({pattern})$")).unwrap(), text });
        }
        all
    }

    /// The names after "with" or "changing".
    fn members(&self) -> BTreeSet<&str> {
        let first = self.text.lines().next().unwrap();
        let names = first.split_once(" with ").or(first.split_once(" changing ")).map(|(_, names)| names);
        names.into_iter().flat_map(|names| names.split(", ")).collect()
    }
}

fn assert_as_explained(explained: &[Explained], writes: &[(String, Json)], story: &str) {
    let mut writes = writes.iter().peekable();
    for line in explained.iter().filter(|line| !line.text.starts_with("If ")) {
        let Some((_, body)) = writes.next_if(|(request, _)| line.request.is_match(request)) else {
            assert!(line.text.contains("this is not sent"), "not sent: {}\n{story}", line.text);
            continue;
        };
        while line.text.contains('*') && writes.next_if(|(request, _)| line.request.is_match(request)).is_some() {}
        let sent = members(body);
        let mut sent: BTreeSet<&str> = sent.split(',').filter(|name| !name.is_empty()).collect();
        // Which members the whole object has, and whether a region has zones, only Azure knows.
        if line.text.contains("as Azure has it") || line.members().contains("privateDnsZoneConfigs") {
            // Such a PUT clears a member by leaving it out.
            assert!(!sent.is_disjoint(&line.members()), "{}\n{story}", line.text);
            continue;
        }
        sent.retain(|name| !line.text.contains(&format!("also with {name}")));
        assert_eq!(line.members(), sent, "{}\n{story}", line.text);
    }
    assert_eq!(writes.next(), None, "not explained\n{story}");
}

/// The texts in a configuration that are neither a name nor part of an ID or of one of Azure's words.
fn values(value: &Value, found: &mut Vec<String>) {
    found
        .extend(value.as_str().filter(|text| text.contains(['.', '@', ' ']) && !text.starts_with('/')).map(Into::into));
    value.items().iter().chain(value.entries().map(|(_, member)| member)).for_each(|it| values(it, found));
}

async fn check(trial: Trial<'_>, change: &Change, mode: Mode) {
    let ((mut core, config), azure) = (trial.prepare().await, &trial.case.azure);
    core.provider = Provider::configured(azure, &json!({"explain": true}));
    core.mode = mode;
    let (plan, before) = (core.plan(&config, false).1.warnings, azure.request_count());
    let said = core.apply(&config).await;
    said.assert_success();

    let requests = azure.requests_after(before);
    let writes = requests.iter().filter(|it| !["GET", "POST"].contains(&&*it.method));
    let writes: Vec<_> = writes.map(|it| (format!("{} {}", it.method, it.path), it.body.clone())).collect();
    let story = format!("{} as {mode:?}\n{}", change.name, said.warnings);
    if change.name == "restore" {
        assert!(plan.contains("If a soft-deleted service has the name"), "{story}");
    } else {
        assert_as_explained(&Explained::all(&plan), &writes, &story);
    }

    let (_, report) = said.warnings.split_once("What azfix sent to").unwrap();
    let answers = Regex::new(r"\. (PUT|PATCH|DELETE) .*\n +Answer: 20\d, request ID [0-9a-f-]{36}").unwrap();
    assert_eq!(answers.find_iter(report).count(), writes.len(), "{story}");
    let mut hidden = Vec::new();
    values(&config, &mut hidden);
    let listings: String = said.warnings.lines().filter(|line| line.starts_with(' ')).collect();
    assert_eq!(hidden.iter().find(|text| text.len() > 4 && listings.contains(*text)), None, "{story}");
}

fn sends_what_its_plan_explained(kind: &str) {
    for change in changes::of(kind) {
        paused(check(Trial::new(kind, &change), &change, Mode::Own));
        paused(check(Trial::new(kind, &change), &change, Mode::Exec));
    }
}

crate::cases::test_each_resource!(sends_what_its_plan_explained);
crate::cases::test_each_slice!(sends_what_its_plan_explained);
