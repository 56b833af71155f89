//! What the CLI's arguments mean for the front.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// What a command asks of a provider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    /// It starts none. `init` must be among these, since it does not install a provider that is reattached.
    Nothing,
    /// It reads the schema, which the cache has.
    Schema,
    Calls,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Invocation {
    /// The folder of `-chdir`.
    pub folder: Option<PathBuf>,
    pub need: Need,
    /// Whether the CLI alone would hold the lock file to the configuration's version constraints.
    pub checks_constraints: bool,
}

const WITHOUT_PROVIDERS: [&str; 13] = [
    "env",
    "fmt",
    "force-unlock",
    "get",
    "init",
    "login",
    "logout",
    "metadata",
    "modules",
    "output",
    "taint",
    "untaint",
    "workspace",
];

impl Invocation {
    /// `arguments` are those after the CLI's own name.
    pub(crate) fn parse(arguments: &[OsString]) -> Self {
        let is_option = |argument: &&OsString| argument.as_bytes().starts_with(b"-");
        let mut global_options = arguments.iter().take_while(is_option);
        let folder = global_options.find_map(|option| option.as_bytes().strip_prefix(b"-chdir="));

        let words: Vec<_> = arguments.iter().filter(|it| !is_option(it)).map(|it| it.to_str().unwrap_or("")).collect();
        let only_prints = |option: &OsString| {
            matches!(option.to_str(), Some("-h" | "-help" | "--help" | "-v" | "-version" | "--version"))
        };
        let need = match words[..] {
            _ if arguments.iter().any(only_prints) => Need::Nothing,
            ["show", ..] | ["state", "show", ..] | ["providers", "schema", ..] => Need::Schema,
            [] | ["version" | "state" | "providers", ..] => Need::Nothing,
            [command, ..] if WITHOUT_PROVIDERS.contains(&command) => Need::Nothing,
            // A command that is newer than this list is served, which is harmless if it starts no provider.
            _ => Need::Calls,
        };
        let checks_constraints = !matches!(words[..], ["show" | "state" | "validate" | "test", ..]);
        Self { folder: folder.map(|folder| OsStr::from_bytes(folder).into()), need, checks_constraints }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Invocation {
        Invocation::parse(&line.split_whitespace().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn only_a_command_that_starts_a_provider_is_served() {
        let passed =
            ["", "init -upgrade", "-chdir=plan init", "fmt", "state list", "providers lock", "plan -help", "-v"];
        let needs = [
            (Need::Nothing, &passed[..]),
            (Need::Schema, &["show -json saved", "state show a.b", "providers schema -json"]),
            (Need::Calls, &["plan -out init", "-chdir=init apply", "import a.b id", "test", "query", "newer"]),
        ];
        for (need, lines) in needs {
            lines.iter().for_each(|line| assert_eq!(parse(line).need, need, "{line}"));
        }
    }

    #[test]
    fn chdir_counts_only_before_the_command() {
        assert_eq!(parse("-chdir=envs/prod plan").folder, Some("envs/prod".into()));
        assert_eq!(parse("plan -var -chdir=x").folder, None);
    }
}
