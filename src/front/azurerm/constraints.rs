//! The configuration's version constraints on azurerm. The CLI checks none for a provider that is reattached.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::files;
use super::lock_file::{self, Locked};
use crate::arm::files::read_text;
use crate::front::Refusal;
use crate::value::Json;

/// Refuses a locked version that the root module, or a module that it calls, does not allow.
pub(crate) fn check_constraints(locked: &Locked, cli: &str) -> Result<(), Refusal> {
    let manifest = read_text(&files::data_folder().join("modules/modules.json")).unwrap_or_default();
    let manifest: Json = serde_json::from_str(&manifest).unwrap_or_default();
    // The manifest also has modules that are no longer called, so the calls are followed.
    let mut to_read = vec![(String::new(), PathBuf::from("."))];
    while let Some((key, folder)) = to_read.pop() {
        let module = Module::read(&folder, cli.starts_with("tofu"))?;
        if let Some(constraint) = module.constraints_on(&locked.address).find(|it| !allows(it, &locked.version)) {
            let (file, version, folder) = (lock_file::NAME, &locked.version, folder.display());
            return Err(format!(
                "{file} selects azurerm {version}, and the module in `{folder}` requires {constraint:?}: run `{cli} \
                 init -upgrade`"
            )
            .into());
        }
        for name in module.calls {
            let key = if key.is_empty() { name } else { format!("{key}.{name}") };
            let record = manifest["Modules"].as_array().into_iter().flatten().find(|record| record["Key"] == key);
            to_read.extend(record.and_then(|record| Some((key, record["Dir"].as_str()?.into()))));
        }
    }
    Ok(())
}

/// What a module's files say of providers and of other modules.
#[derive(Default)]
struct Module {
    /// The entries of `required_providers`, by local name.
    required: BTreeMap<String, Required>,
    /// The deprecated `version` of a provider block, by local name.
    in_blocks: BTreeMap<String, String>,
    calls: BTreeSet<String>,
}

#[derive(Default)]
struct Required {
    source: Option<String>,
    version: String,
}

impl Module {
    fn read(folder: &Path, is_tofu: bool) -> Result<Self, Refusal> {
        let mut module = Self::default();
        for file in configuration_files(folder, is_tofu) {
            // An override file's entry takes the place of the whole earlier one.
            let mut required = BTreeMap::<String, Required>::new();
            for path in files::strings(&file)? {
                match files::words(&path)[..] {
                    ["terraform", "required_providers", name, "source", source] => {
                        required.entry(name.into()).or_default().source = Some(source.into());
                    }
                    ["terraform", "required_providers", name, "version", version]
                    | ["terraform", "required_providers", name, version]
                        if version.contains(char::is_numeric) =>
                    {
                        required.entry(name.into()).or_default().version = version.into();
                    }
                    ["provider", name, "version", version] => {
                        drop(module.in_blocks.insert(name.into(), version.into()))
                    }
                    ["module", name, ..] => drop(module.calls.insert(name.into())),
                    _ => {}
                }
            }
            module.required.extend(required);
        }
        Ok(module)
    }

    fn constraints_on(&self, address: &str) -> impl Iterator<Item = &String> {
        let is_it = move |name: &String| {
            let source = self.required.get(name).and_then(|entry| entry.source.as_ref()).unwrap_or(name);
            format!("/{address}").ends_with(&format!("/{}", source.to_lowercase()))
        };
        let required = self.required.iter().map(|(name, entry)| (name, &entry.version));
        required.chain(&self.in_blocks).filter(move |(name, _)| is_it(name)).map(|(_, version)| version)
    }
}

/// Override files come last. For OpenTofu, `a.tofu` takes the place of `a.tf`.
fn configuration_files(folder: &Path, is_tofu: bool) -> Vec<PathBuf> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let Some((stem, extension)) = name.strip_suffix(".json").unwrap_or(&name).rsplit_once('.') else { continue };
        let is_override = stem == "override" || stem.ends_with("_override");
        let place = (is_override, stem.to_owned(), name.ends_with(".json"));
        match extension {
            _ if name.starts_with('.') => {}
            "tf" => drop(files.entry(place).or_insert(path)),
            "tofu" if is_tofu => drop(files.insert(place, path)),
            _ => {}
        }
    }
    files.into_values().collect()
}

/// `constraint` is a list such as `>= 4.1, != 4.3.0`. The CLI reports a part that is malformed.
fn allows(constraint: &str, version: &str) -> bool {
    let numbers = |text: &str| -> Vec<u64> { text.split(['.', '-']).map_while(|it| it.parse().ok()).take(3).collect() };
    let have = numbers(version);
    constraint.split(',').all(|part| {
        let (operator, bound) = part.split_at(part.find(|it: char| it.is_ascii_digit()).unwrap_or_default());
        let mut bound = numbers(bound.trim());
        // `~> 4.74.1` holds two numbers fixed. Both `~> 4.74` and `~> 4` hold one.
        let fixed = if bound.len() == 3 { 2 } else { 1 };
        let is_malformed = bound.is_empty();
        bound.resize(3, 0);
        match operator.trim() {
            _ if is_malformed => true,
            "!=" => have != bound,
            ">" => have > bound,
            ">=" => have >= bound,
            "<" => have < bound,
            "<=" => have <= bound,
            "~>" => have >= bound && have.get(..fixed) == bound.get(..fixed),
            _ => have == bound,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_constraint_means_what_it_does_to_the_cli() {
        let allowed = ["", "4.74", "=4.74.0", "~> 4", "~> 4.8", "~> 4.74.0", "> 4", "!= 4", ">= 4.9 , < 5.0.0-beta1"];
        let refused = ["4", ">= 4.80", "~> 3", "~> 4.75", "~> 4.73.0", "> 4.74", "<= 4", ">= 4, != 4.74.0"];
        assert_eq!(allowed.map(|it| allows(it, "4.74.0")), [true; 9]);
        assert_eq!(refused.map(|it| allows(it, "4.74.0")), [false; 8]);
    }

    #[test]
    fn constraints_come_from_the_files_that_the_cli_reads() {
        let folder = tempfile::tempdir().unwrap();
        let required = |entry: &str| format!("\u{feff}terraform {{\r\nrequired_providers {{\r\n{entry}\r\n}}\r\n}}");
        for (name, text) in [
            ("versions.tf", required("azurerm = { version = \"9\" }\nrandom = { version = \"8\" }")),
            ("a_override.tf", required("azurerm = \"1\"")),
            (
                "b.tf",
                required("az = { source = \"HashiCorp/azurerm\", version = \"2\", configuration_aliases = [az.a] }"),
            ),
            ("b.tofu", required("az = { source = \"acme/azurerm\", version = \"7\" }")),
            ("c.tf.json", r#"{"provider": {"azurerm": [{"alias": "a"}, {"version": "3"}]}}"#.into()),
            (".hidden.tf", required("hidden = { source = \"hashicorp/azurerm\", version = \"6\" }")),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let found = |is_tofu| {
            let module = Module::read(folder.path(), is_tofu).unwrap();
            module.constraints_on("host/hashicorp/azurerm").cloned().collect::<Vec<_>>().join(" ")
        };
        assert_eq!([false, true].map(found), ["2 1 3", "1 3"]);
    }
}
