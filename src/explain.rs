//! How `explain` speaks: one warning for each resource, since a warning is all that a provider can have Terraform show.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use crate::value::Diagnostic;

/// Stands for the resource's ID in a line.
pub(crate) const ID: &str = "{id}";

/// A numbered list. `id` is `None` until an apply has made it known.
pub(crate) fn listing(summary: String, id: Option<&str>, lines: &[String]) -> Diagnostic {
    let mut detail = String::new();
    for (number, line) in (1..).zip(lines) {
        // Terraform wraps no line that begins with a space.
        detail += &format!("{number:>3}. {}\n", shortened(line, id).replace('\n', "\n     "));
    }
    if lines.is_empty() {
        detail += "No write.\n";
    }
    warning(summary, format!("{ID} is {}\n\n{}", id.unwrap_or("known after apply."), detail.trim_end()))
}

/// Terraform shows only the first of the warnings that share a summary. So the second resource that is called "web"
/// gets "(2)", unless its warning says just the same.
pub(crate) fn warning(summary: String, detail: String) -> Diagnostic {
    static DETAILS: Mutex<BTreeMap<String, Vec<String>>> = Mutex::new(BTreeMap::new());
    let mut by_summary = DETAILS.lock();
    let details = by_summary.entry(summary.clone()).or_default();
    let position = details.iter().position(|it| *it == detail).unwrap_or_else(|| {
        details.push(detail.clone());
        details.len() - 1
    });
    Diagnostic::warning(if position == 0 { summary } else { format!("{summary} ({})", position + 1) }, detail)
}

/// Such as `the subnet "web"`.
pub(crate) fn subject(noun: &str, name: Option<&str>) -> String {
    name.map_or(format!("a {noun}"), |name| format!("the {noun} {name:?}"))
}

/// The line with `{id}` for the ID, and without API versions.
fn shortened(line: &str, id: Option<&str>) -> String {
    let shorten = |word: &str| {
        let rest = id.and_then(|id| word.strip_prefix(id));
        let is_whole = |rest: &&str| ["", ".", ":"].contains(rest) || rest.starts_with(['/', '?', '\n']);
        let word = rest.filter(is_whole).map_or(word.to_owned(), |rest| format!("{ID}{rest}"));
        match word.split_once("?api-version=") {
            Some((path, version)) => {
                path.to_owned() + version.trim_start_matches(|c: char| c.is_alphanumeric() || c == '-')
            }
            None => word,
        }
    };
    line.split(' ').map(shorten).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_id_is_shortened() {
        let line = "PUT /a/web?api-version=2024-01-01: and /a/web/child, not /a/web2";
        assert_eq!(shortened(line, Some("/a/web")), "PUT {id}: and {id}/child, not /a/web2");
    }

    #[test]
    fn two_warnings_share_a_summary_only_if_they_say_the_same() {
        let summaries = ["a", "b", "a"].map(|detail| warning("Twins".into(), detail.into()).summary);
        assert_eq!(summaries, ["Twins", "Twins (2)", "Twins"]);
    }
}
