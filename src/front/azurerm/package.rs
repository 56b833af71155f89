//! The package that `init` has installed, and its hash. The CLI checks no hash of a provider that is reattached.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use aws_lc_rs::digest::{Context, SHA256};
use base64::prelude::{BASE64_STANDARD, Engine};

use super::files;
use super::lock_file::{self, Locked};
use crate::front::Refusal;
use crate::install;

const PROGRAM: &str = "terraform-provider-azurerm";

pub(crate) struct Package {
    locked: Locked,
    folder: PathBuf,
    /// Relative to `folder`, in the order that the hash takes them.
    files: Vec<PathBuf>,
    pub program: PathBuf,
    /// Where its schema is cached.
    pub cache: PathBuf,
}

impl Package {
    /// `cli` is the CLI's name, for advice.
    pub(crate) fn find(locked: Locked, cli: &str) -> Result<Self, Refusal> {
        Self::find_in(&files::data_folder(), locked, cli)
    }

    fn find_in(data: &Path, locked: Locked, cli: &str) -> Result<Self, Refusal> {
        let Locked { address, version, .. } = &locked;
        if locked.major() < 4 {
            return Err(format!(
                "azfix follows the arguments and defaults of azurerm 4, and would plan changes that azurerm {version} \
                 does not: upgrade azurerm, or run without `exec`"
            )
            .into());
        }
        let folder = data.join("providers").join(address).join(version).join(install::platform());
        let missing = || format!("azurerm {version} is not installed in {}: run `{cli} init` first", data.display());
        let mut files = files_below(&folder, Path::new("")).map_err(|_| missing())?;
        files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        let program = folder.join(files.iter().find(|file| is_program(file)).ok_or_else(missing)?);
        let cache = data.join("azfix").join(address).join("schema");
        Ok(Self { locked, folder, files, program, cache })
    }

    /// Text that changes whenever a file does. It holds the time of each inode's last change, which no one can set.
    pub(crate) fn stamp(&self) -> io::Result<String> {
        let stamp = |file: &PathBuf| {
            let it = fs::metadata(self.folder.join(file))?;
            Ok(format!("{} {} {} {}.{}\n", file.display(), it.ino(), it.len(), it.ctime(), it.ctime_nsec()))
        };
        self.files.iter().map(stamp).collect()
    }

    /// The `h1:` hash: the SHA-256 of a list of the files with the SHA-256 of each.
    pub(crate) fn hash(&self) -> io::Result<String> {
        let mut list = Context::new(&SHA256);
        for file in &self.files {
            let digits = sha256_of(&self.folder.join(file))?;
            list.update(&[digits.as_bytes(), b"  ", file.as_os_str().as_bytes(), b"\n"].concat());
        }
        Ok(format!("h1:{}", BASE64_STANDARD.encode(list.finish())))
    }

    /// Like the CLI, this accepts any package if the lock file has no hash for it.
    pub(crate) fn check(&self, hash: &str) -> Result<(), Refusal> {
        if self.locked.hashes.is_empty() || self.locked.hashes.iter().any(|locked| locked == hash) {
            return Ok(());
        }
        let (folder, lock_file) = (self.folder.display(), lock_file::NAME);
        Err(format!("the azurerm in {folder} matches no hash in {lock_file}: delete it, and run `init` again").into())
    }
}

/// With a plugin cache, `root` is a symbolic link.
fn files_below(root: &Path, below: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(below))? {
        let entry = entry?;
        let path = below.join(entry.file_name());
        files.extend(if entry.file_type()?.is_dir() { files_below(root, &path)? } else { vec![path] });
    }
    Ok(files)
}

fn is_program(file: &Path) -> bool {
    let rest = file.to_str().and_then(|name| name.strip_prefix(PROGRAM));
    rest.is_some_and(|rest| !rest.contains('/') && (rest.is_empty() || rest.starts_with(['_', '.'])))
}

fn sha256_of(file: &Path) -> io::Result<String> {
    let (mut reader, mut digest) = (BufReader::with_capacity(1 << 16, File::open(file)?), Context::new(&SHA256));
    while let chunk @ [_, ..] = reader.fill_buf()? {
        digest.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(data: &Path, version: &str) -> Result<Package, Refusal> {
        let locked = Locked { address: "host/hashicorp/azurerm".into(), version: version.into(), hashes: Vec::new() };
        Package::find_in(data, locked, "tofu")
    }

    #[test]
    fn the_program_is_told_from_its_neighbours_and_any_edit_changes_the_stamp_and_the_hash() {
        let data = tempfile::tempdir().unwrap();
        let folder = data.path().join("providers/host/hashicorp/azurerm/4.1.0").join(install::platform());
        fs::create_dir_all(folder.join("docs")).unwrap();
        for name in ["LICENSE.txt", "docs/index", "terraform-provider-azurerm-old", "terraform-provider-azurerm_v4"] {
            fs::write(folder.join(name), name).unwrap();
        }
        let package = find(data.path(), "4.1.0").unwrap();
        assert_eq!(package.program, folder.join("terraform-provider-azurerm_v4"));

        let (stamp, hash) = (package.stamp().unwrap(), package.hash().unwrap());
        fs::write(folder.join("docs/index"), "edited").unwrap();
        assert_ne!(package.stamp().unwrap(), stamp);
        assert_ne!(package.hash().unwrap(), hash);
    }
}
