//! `terraform-provider-azfix install`: copies the running executable into the user's local plugin mirror.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use hcl::{Block, Body, Expression};

use crate::VERSION;
use crate::arm::files;

pub const SOURCE: &str = "terraform.local/azfix/azfix";

/// Installs the provider, and returns what to tell the user. No CLI configuration is edited.
pub fn install() -> Result<String, String> {
    let home = if cfg!(windows) { variable("APPDATA") } else { env::home_dir() };
    let home = home.ok_or("there is no home directory to install into; set HOME (on Windows, APPDATA)")?;
    let data = home.join(if cfg!(windows) { "terraform.d" } else { ".terraform.d" });
    let mirror = data.join("plugins");
    let folder = mirror.join(SOURCE).join(VERSION).join(platform());
    let target = folder.join(format!("terraform-provider-azfix_v{VERSION}{EXE_SUFFIX}"));

    let is_other_build =
        copy_self(&folder, &target).map_err(|error| format!("cannot write {}: {error}", target.display()))?;
    let mut report = format!(
        "Installed {}\n\nUse it in any folder:\n\n  terraform {{\n    required_providers {{\n      \
         azfix = {{ source = \"{SOURCE}\" }}\n    }}\n  }}\n",
        target.display()
    );
    if is_other_build {
        report += "\nThis replaces another build of the same version. Where a .terraform.lock.hcl pins that one, delete \
                   its azfix entry and run `terraform init`.\n";
    }
    for file in cli_configurations(&home, &data) {
        let Ok(text) = files::read_text(&file) else { continue };
        report += &advice(&text, &mirror).map(|lines| format!("\n{} {lines}", file.display())).unwrap_or_default();
    }
    Ok(report)
}

/// Says whether another build was there. A rename puts the copy in place, as the old file may be running.
fn copy_self(folder: &Path, target: &Path) -> io::Result<bool> {
    let source = env::current_exe()?;
    let is_other_build = fs::read(target).is_ok_and(|old| fs::read(&source).is_ok_and(|new| old != new));
    fs::create_dir_all(folder)?;
    let staged = folder.join(".incoming");
    fs::copy(source, &staged)?;
    fs::rename(staged, target)?;
    Ok(is_other_build)
}

/// The platform as Go names it.
fn platform() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{os}_{arch}")
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The files that Terraform and OpenTofu read their settings from.
fn cli_configurations(home: &Path, data: &Path) -> Vec<PathBuf> {
    if let Some(file) = variable("TF_CLI_CONFIG_FILE").or_else(|| variable("TERRAFORM_CONFIG")) {
        return vec![file];
    }
    let names = if cfg!(windows) { ["terraform.rc", "tofu.rc"] } else { [".terraformrc", ".tofurc"] };
    let in_data = fs::read_dir(data).into_iter().flatten().flatten().map(|entry| entry.path());
    let xdg = variable("XDG_CONFIG_HOME").map(|folder| folder.join("opentofu/tofurc"));
    let in_data = in_data.filter(|path| path.extension().is_some_and(|extension| extension == "tfrc"));
    names.iter().map(|name| home.join(name)).chain(xdg).chain(in_data).collect()
}

/// What to add to a CLI configuration that would hide the provider. Any `provider_installation` block turns off the
/// search of the local mirror, and every method in it that takes our address is asked for it.
fn advice(configuration: &str, mirror: &Path) -> Option<String> {
    let lines = format!(
        "  filesystem_mirror {{\n    path    = {}\n    include = [\"{SOURCE}\"]\n  }}\n\n\
         and in each `direct` or `network_mirror` block there:\n\n  exclude = [\"{SOURCE}\"]\n",
        Expression::from(mirror.display().to_string())
    );
    let is_hidden = match hcl::parse(configuration) {
        Ok(body) => hides(&body, mirror),
        // The CLI reads an older dialect, so a file that does not parse here may still be valid.
        Err(_) => configuration.contains("provider_installation") && !configuration.contains(SOURCE),
    };
    is_hidden
        .then(|| format!("has a `provider_installation` block that hides this provider. Add to that block:\n\n{lines}"))
}

fn hides(configuration: &Body, mirror: &Path) -> bool {
    let Some(installation) = configuration.blocks().find(|block| block.identifier() == "provider_installation") else {
        return false;
    };
    let methods: Vec<&Block> = installation.body().blocks().filter(|method| takes_our_address(method)).collect();
    let is_ours = |method: &&Block| strings(method, "path").iter().any(|path| Path::new(path) == mirror);
    !methods.iter().any(is_ours)
        || methods.iter().any(|method| matches!(method.identifier(), "direct" | "network_mirror"))
}

fn takes_our_address(method: &Block) -> bool {
    let matches = |pattern: &String| {
        pattern.split('/').count() == 3
            && pattern.split('/').zip(SOURCE.split('/')).all(|(part, own)| part == "*" || part == own)
    };
    let included = strings(method, "include");
    (included.is_empty() || included.iter().any(matches)) && !strings(method, "exclude").iter().any(matches)
}

fn strings(block: &Block, name: &str) -> Vec<String> {
    let expression = block.body().attributes().find(|attribute| attribute.key() == name).map(hcl::Attribute::expr);
    let items = match expression {
        Some(Expression::Array(items)) => items.iter().collect(),
        other => Vec::from_iter(other),
    };
    items
        .into_iter()
        .filter_map(|item| if let Expression::String(text) = item { Some(text.clone()) } else { None })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_hidden_by(methods: &str) -> bool {
        advice(&format!("provider_installation {{\n{methods}\n}}"), Path::new("/plugins")).is_some()
    }

    #[test]
    fn a_configuration_without_the_block_hides_nothing() {
        assert_eq!(advice("# provider_installation {}\nplugin_cache_dir = \"/cache\"", Path::new("/plugins")), None);
    }

    #[test]
    fn the_mirror_must_be_named_and_the_network_must_not_be_asked() {
        let mirror = "filesystem_mirror { path = \"/plugins\" }\n";
        assert!(is_hidden_by("direct {}"));
        assert!(is_hidden_by("filesystem_mirror { path = \"/other\" }"));
        assert!(is_hidden_by(&format!("{mirror}direct {{}}")));
        assert!(!is_hidden_by(mirror));
        assert!(!is_hidden_by(&format!("{mirror}direct {{ exclude = [\"terraform.local/*/*\"] }}")));
        assert!(!is_hidden_by(&format!("{mirror}direct {{ include = [\"hashicorp/*\"] }}")));
    }
}
