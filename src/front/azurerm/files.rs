//! Reading the CLI's own files: its settings, the lock file and the configuration.
//!
//! Only a few literal strings are wanted from each. A whole parser would have to take all that either CLI does, in HCL
//! 1 and 2, and `hcl-rs` refuses some expressions of public modules.

use std::env;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::arm::files::read_text;
use crate::front::Refusal;

/// Where `init` puts providers and modules.
pub(super) fn data_folder() -> PathBuf {
    env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty()).map_or_else(|| ".terraform".into(), PathBuf::from)
}

/// Each quoted string in a file of HCL or JSON, after the names that lead to it. `a "b" { c = ["d"] }` gives `[a, b]`
/// and `[a, b, c, d]`.
pub(super) fn strings(file: &Path) -> Result<Vec<Vec<String>>, Refusal> {
    let token = Regex::new(r#"#.*|//.*|/\*(?s:.*?)\*/|[=:]\s*|<<-?[\w-]+|["{}\[\],\n]|[^\s"{}\[\],=:#/<]+"#)?;
    let is_json = file.extension().is_some_and(|extension| extension == "json");
    let quoted = Regex::new(if is_json { r#"(\\.|[^"])*""# } else { r#"(\\.|\$\$\{|%%\{|[^"])*?("|[$%]\{)"# })?;

    // A file that cannot be read is the CLI's to report.
    let text = read_text(file).unwrap_or_default();
    let (mut rest, mut path, mut found) = (text.as_str(), Vec::new(), Vec::new());
    // For each open bracket: how long the path was, and whether the bracket is in a string, as that of `${` is.
    let mut open: Vec<(usize, bool)> = Vec::new();
    while let Some(token) = take(&token, &mut rest) {
        let is_in_string = match token {
            "\"" => true,
            "}" | "]" => open.pop().is_some_and(|(_, is_in_string)| is_in_string),
            _ => false,
        };
        if is_in_string {
            let part = take(&quoted, &mut rest).unwrap_or_default();
            if part.ends_with('{') {
                open.push((path.len(), true));
            } else {
                path.push(serde_json::from_str(&format!("\"{part}")).unwrap_or_default());
                found.push(path.clone());
            }
        } else if let Some(end) = token.strip_prefix("<<") {
            let lines = rest.split_inclusive('\n').take_while(|line| line.trim() != end.trim_start_matches('-'));
            rest = rest.get(lines.map(str::len).sum()..).unwrap_or_default();
        } else if matches!(token, "{" | "[") {
            open.push((path.len(), false));
        } else if matches!(token, "}" | "]" | "," | "\n") {
            path.truncate(open.last().map_or(0, |&(length, _)| length));
        } else if !token.starts_with(['#', '/', '=', ':']) {
            path.push(token.to_owned());
        }
    }
    Ok(found)
}

/// The first match, with `rest` moved past it.
fn take<'a>(pattern: &Regex, rest: &mut &'a str) -> Option<&'a str> {
    let found = pattern.find(rest)?;
    *rest = rest.get(found.end()..)?;
    Some(found.as_str())
}

/// For matching by a pattern.
pub(super) fn words(path: &[String]) -> Vec<&str> {
    path.iter().map(String::as_str).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_in(name: &str, text: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        strings(&folder.path().join(name)).unwrap().pop().unwrap().join("|")
    }

    #[test]
    fn no_bracket_in_a_comment_a_string_or_a_heredoc_counts() {
        for before in [
            "# {\n// [ \"\n/* {\n */",
            r#"a = "{ \" $${ %%{ ${ { b = "${"}"}" }["b"] } %{ if c }[%{ endif } \\""#,
            "a = <<-END\r\n  { \" ENDS\r\n  END\r",
            "a = { for k in b : k => k < 1 / 2 if c &&\n d }",
        ] {
            let text = format!("locals {{\n{before}\n}}\nmodule \"é\" {{ source = \"//a#b\" }}");
            assert_eq!(last_in("a.tf", &text), "module|é|source|//a#b", "{before}");
        }
    }

    #[test]
    fn json_gives_the_same_paths() {
        let text = r#"{"a": "${b(\"}\")}", "provider": {"azurerm": [{"alias": "a"}, {"version":
                      "\u003e= 4"}]}}"#;
        assert_eq!(last_in("a.tf.json", text), "provider|azurerm|version|>= 4");
    }
}
