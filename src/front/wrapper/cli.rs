//! Telling a CLI from a launcher, and finding the CLI that a link stands for.

use std::ffi::{OsStr, OsString};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, iter};

use crate::front::Refusal;

const NAMES: [&str; 2] = ["terraform", "tofu"];

/// A mark for each start of a CLI on the way to this process, parted by commas.
const TRAIL: &str = "AZFIX_TRAIL";
/// More scripts and nested runs than anyone has on purpose.
const LONGEST_TRAIL: usize = 8;

/// Whether this names Terraform or OpenTofu. A version may follow, as in Atlantis's `terraform1.9.8`.
pub fn is_cli(program: &OsStr) -> bool {
    let name = Path::new(program).file_name().and_then(OsStr::to_str).unwrap_or_default();
    NAMES.contains(&name.trim_end_matches(|it: char| it.is_ascii_digit() || "v._-".contains(it)))
}

/// The command that runs `program`, or else the next program of its name on `PATH`. That is never this executable.
/// Nor is it a script or a shim that was given the same arguments in the same folder, and has called azfix again.
pub(super) fn command(program: &OsStr, arguments: &[OsString]) -> Result<Command, Refusal> {
    let trail = env::var(TRAIL).unwrap_or_default();
    let name = Path::new(program).file_name().unwrap_or(program);
    if trail.matches(',').count() >= LONGEST_TRAIL {
        return Err(format!(
            "{0} keeps starting azfix again: replace the script of that name with a link to azfix, or give the script \
             the real {0} by its full path",
            name.display()
        )
        .into());
    }

    let mark = |candidate: &Path| {
        let mut hasher = DefaultHasher::new();
        (identity(candidate), env::current_dir().ok(), arguments).hash(&mut hasher);
        format!("{:016x},", hasher.finish())
    };
    let given = (name != program).then(|| PathBuf::from(program));
    let found = given.into_iter().chain(on_path(name)).find(|it| !is_azfix(it) && !trail.contains(&mark(it)));
    let found = found.ok_or_else(|| format!("cannot run {0}: put the real {0} on PATH", name.display()))?;
    let mut command = Command::new(&found);
    command.args(arguments).env(TRAIL, format!("{trail}{}", mark(&found)));
    Ok(command)
}

/// `PATH` for a launcher, with links to this executable first. They are made in `folder`, and only for the CLIs that
/// are installed, since Terragrunt chooses its CLI by what it finds.
pub(super) fn path_with_links(folder: &Path) -> Result<OsString, Refusal> {
    let links = folder.join("links");
    fs::create_dir(&links)?;
    for name in NAMES.into_iter().filter(|name| on_path(name.as_ref()).any(|it| !is_azfix(&it))) {
        symlink(env::current_exe()?, links.join(name))?;
    }
    Ok(env::join_paths(iter::once(links).chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())))?)
}

fn on_path(name: &OsStr) -> impl Iterator<Item = PathBuf> {
    which::which_all(name).into_iter().flatten()
}

fn is_azfix(program: &Path) -> bool {
    env::current_exe().is_ok_and(|own| identity(&own) == identity(program))
}

/// What all links to one file have in common.
fn identity(file: &Path) -> Option<(u64, u64)> {
    fs::metadata(file).ok().map(|it| (it.dev(), it.ino()))
}
