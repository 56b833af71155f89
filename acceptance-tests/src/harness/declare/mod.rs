//! How a test writes a configuration: it gives the HCL that it is about, and what else a resource requires is added.

mod private_endpoint;
mod resources;

use std::fmt;

pub use self::private_endpoint::private_endpoint;
pub use self::resources::*;
use crate::Workspace;

const GROUP: &str = "resource_group_name = var.resource_group_name";
const LOCATION: &str = "location = var.location";

/// A resource named `{label}-{suffix}` in Azure. It displays as its `resource` block, and dereferences to its address.
#[derive(Clone, Debug)]
pub struct Declared {
    address: String,
    /// Its arguments and blocks, each beginning with its name.
    members: Vec<String>,
}

impl Declared {
    fn new(kind: &str, label: &str, required: &[&str]) -> Self {
        let name = format!(r#"name = "{label}-${{var.suffix}}""#);
        let members = required.iter().map(|text| text.to_string()).chain([name]).collect();
        Self { address: format!("azfix_{kind}.{label}"), members }
    }

    /// The same resource with the arguments and blocks in `hcl`, which replace any of the same name.
    pub fn and(&self, hcl: impl AsRef<str>) -> Self {
        Self { address: self.address.clone(), members: merged(&self.members, hcl.as_ref()) }
    }

    /// [`and`](Self::and), as text.
    pub fn with(&self, hcl: &str) -> String {
        self.and(hcl).to_string()
    }

    /// Like [`and`](Self::and), inside a block that the resource has already.
    fn inside(&self, name: &str, hcl: &str) -> Self {
        let present = self.members.iter().find(|member| first_word(member) == name);
        let body = present.and_then(|text| text.split_once('{')?.1.trim_end().strip_suffix('}'));
        let body = body.unwrap_or_else(|| panic!("{} has no block {name}", self.address));
        self.and(block(name, &[&merged(&members_of(body), hcl).join("\n")]))
    }

    /// `entries` is what stands between the braces.
    pub fn tags(&self, entries: &str) -> Self {
        self.and(format!("tags = {{ {entries} }}"))
    }

    pub fn timeout(&self, operation: &str, duration: &str) -> Self {
        self.and(format!("timeouts {{ {operation} = {duration:?} }}"))
    }

    pub fn address(&self) -> String {
        self.address.clone()
    }

    /// A `data` block that reads the resource. Its address is [`data_address`](Self::data_address).
    pub fn data(&self) -> String {
        format!("data {} {{\nname = {}.name\n{GROUP}\ndepends_on = [{1}]\n}}\n", self.labels(), self.address)
    }

    pub fn data_address(&self) -> String {
        format!("data.{}", self.address)
    }

    fn labels(&self) -> String {
        format!(r#""{}""#, self.address.replace('.', r#"" ""#))
    }
}

impl fmt::Display for Declared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "resource {} {{\n{}\n}}", self.labels(), self.members.join("\n"))
    }
}

impl std::ops::Deref for Declared {
    type Target = str;

    fn deref(&self) -> &str {
        &self.address
    }
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

/// The arguments and blocks at the top level of `hcl`.
fn members_of(hcl: &str) -> Vec<String> {
    let (mut members, mut member) = (Vec::new(), String::new());
    for line in hcl.lines().filter(|line| !line.trim().is_empty()) {
        member += line;
        if member.matches(['{', '[']).count() == member.matches(['}', ']']).count() {
            members.push(std::mem::take(&mut member));
        } else {
            member.push('\n');
        }
    }
    assert!(member.is_empty(), "a bracket is not closed in:\n{hcl}");
    members
}

fn merged(members: &[String], hcl: &str) -> Vec<String> {
    let given = members_of(hcl);
    let mut kept = members.to_vec();
    kept.retain(|member| given.iter().all(|other| first_word(other) != first_word(member)));
    [kept, given].concat()
}

/// A block with one argument or inner block on each line.
pub fn block(name: &str, members: &[&str]) -> String {
    format!("{name} {{\n{}\n}}\n", members.join("\n"))
}

/// Plans one resource for each case, and asserts that each gets an error with its words before anything is written.
#[track_caller]
pub fn assert_refused(tf: &mut Workspace, declare: impl Fn(&str) -> Declared, cases: &[(&str, &[&str])]) {
    let resources: Vec<_> = (0..cases.len()).map(|n| declare(&format!("refused-{n}"))).collect();
    let config: String = resources.iter().zip(cases).map(|(resource, (body, _))| resource.with(body)).collect();
    let run = tf.file("refused.tf", &config).try_plan();
    run.writes.assert_none();
    for (resource, (body, words)) in resources.iter().zip(cases) {
        let is_refused = run.errors.iter().any(|error| error.address == **resource && error.mentions(words));
        assert!(is_refused, "expected an error that mentions {words:?} for {}:\n{body}\nbut {run}", &**resource);
    }
    tf.file("refused.tf", "");
}

/// The `resource` blocks of several resources, each with the same `body`.
pub fn each_with(resources: &[Declared], body: &str) -> String {
    resources.iter().map(|resource| resource.with(body)).collect()
}

impl Workspace {
    /// Replaces `main.tf` with these declarations.
    pub fn declare(&mut self, declarations: impl IntoIterator<Item = impl fmt::Display>) -> &mut Self {
        self.config(declarations.into_iter().map(|declaration| format!("{declaration}\n")).collect::<String>())
    }
}
