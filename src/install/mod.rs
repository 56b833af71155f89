//! `terraform-provider-azfix install`: copies the running executable into a filesystem mirror.

mod home;

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use self::home::Home;
use crate::VERSION;
use crate::arm::files;

const HOST: &str = "terraform.local";
pub const SOURCE: &str = "terraform.local/azfix/azfix";
/// A lock file's hash covers every file of a package, so an installed one holds just what a release's zip holds.
const LICENCE: &[u8] = include_bytes!("../../LICENSE");

/// Installs into `shared`, or else into the user's own mirror, and returns what to tell the user. No CLI configuration
/// is edited.
pub fn install(shared: Option<&Path>) -> Result<String, String> {
    match shared {
        Some(mirror) => install_shared(mirror),
        None => install_own(),
    }
}

fn install_own() -> Result<String, String> {
    let home = Home::find().ok_or("there is no home directory to install into; set HOME (on Windows, APPDATA)")?;
    let mirror = home.mirror();
    let package = Package::in_mirror(&mirror)?;
    let mut report = package.write()?;
    if package.replaces_other_build {
        report += "\nThis replaces another build of the same version. Where a .terraform.lock.hcl pins that one, \
                   delete its azfix entry and run `terraform init`.\n";
    }
    for file in home.cli_configurations() {
        if files::read_text(&file).is_ok_and(|configuration| may_hide(&configuration, &mirror)) {
            report += &format!(
                "\n{} has a `provider_installation` block, which can hide this provider. If `init` does not find it, \
                 add to that block:\n\n{}",
                file.display(),
                methods(&mirror)
            );
        }
    }
    Ok(report)
}

fn install_shared(mirror: &Path) -> Result<String, String> {
    let mirror = std::path::absolute(mirror).map_err(|error| format!("--dir must name a folder: {error}"))?;
    let package = Package::in_mirror(&mirror)?;
    if package.replaces_other_build {
        return Err(format!(
            "{} holds another build of version {VERSION}, and replacing it would break each lock file that pins it. \
             Give this build a version of its own, or delete that folder if nobody uses it.",
            package.folder.display()
        ));
    }
    let advice = "Unless the CLI searches this folder by itself, add to the `provider_installation` block of each \
                  user's CLI configuration:";
    Ok(format!("{}\n{advice}\n\n{}", package.write()?, methods(&mirror)))
}

/// This build's place in a mirror.
struct Package {
    folder: PathBuf,
    executable: PathBuf,
    source: PathBuf,
    replaces_other_build: bool,
}

impl Package {
    fn in_mirror(mirror: &Path) -> Result<Self, String> {
        let mut folder = mirror.to_owned();
        folder.extend(SOURCE.split('/').chain([VERSION, &platform()]));
        let executable = folder.join(format!("terraform-provider-azfix_v{VERSION}{EXE_SUFFIX}"));
        let source = env::current_exe().map_err(|error| format!("cannot find this executable: {error}"))?;
        let replaces_other_build = fs::read(&executable).is_ok_and(|old| fs::read(&source).is_ok_and(|new| old != new));
        Ok(Self { folder, executable, source, replaces_other_build })
    }

    fn write(&self) -> Result<String, String> {
        let executable = self.executable.display();
        self.copy().map_err(|error| format!("cannot write {executable}: {error}"))?;
        Ok(format!(
            "Installed {executable}\n\nUse it in any folder:\n\n  terraform {{\n    required_providers {{\n      \
             azfix = {{ source = \"{SOURCE}\" }}\n    }}\n  }}\n"
        ))
    }

    /// A rename puts the copy in place, as the old file may be running.
    fn copy(&self) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join("LICENSE"), LICENCE)?;
        let staged = self.folder.join(".incoming");
        let copied = fs::copy(&self.source, &staged).and_then(|_| fs::rename(&staged, &self.executable));
        // A file that stayed behind would change the package's hash.
        copied.inspect_err(|_| drop(fs::remove_file(&staged)))
    }
}

/// The platform as Go names it.
pub(crate) fn platform() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    let arch = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        "x86" => "386",
        other => other,
    };
    format!("{os}_{arch}")
}

/// Any `provider_installation` block turns off the search of the user's own mirror. One that names both the mirror and
/// our host is taken to be right.
fn may_hide(configuration: &str, mirror: &Path) -> bool {
    let lines =
        || configuration.lines().map(str::trim).filter(|line| !line.starts_with('#') && !line.starts_with("//"));
    let mentions = |words: &str| lines().any(|line| line.contains(words));
    mentions("provider_installation") && !(mentions(&quoted(mirror)) && mentions(HOST))
}

/// Every method that takes our address is asked for it, so those on the network have to exclude it.
fn methods(mirror: &Path) -> String {
    format!(
        "  filesystem_mirror {{\n    path    = {}\n    include = [\"{SOURCE}\"]\n  }}\n\n\
         and in each `direct` or `network_mirror` block there:\n\n  exclude = [\"{SOURCE}\"]\n",
        quoted(mirror)
    )
}

/// A CLI configuration escapes its strings as JSON does.
fn quoted(path: &Path) -> String {
    serde_json::json!(path.to_string_lossy()).to_string()
}

/// The files that the CLIs may read their settings from.
#[cfg(unix)]
pub(crate) fn cli_configurations() -> Vec<PathBuf> {
    Home::find().map(|home| home.cli_configurations()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_block_that_lacks_our_lines_may_hide_the_provider() {
        let mirror = Path::new(r"C:\plugins");
        let block = |methods: &str| format!("provider_installation {{\n{methods}\n}}");
        assert!(!may_hide("# provider_installation {}\nplugin_cache_dir = \"/cache\"", mirror));
        assert!(may_hide(&block("direct {}"), mirror));
        assert!(may_hide(&block(&methods(Path::new("/other"))), mirror));
        assert!(!may_hide(&block(&methods(mirror)), mirror));
    }
}
