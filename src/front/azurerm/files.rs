//! Reading the CLI's own files.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use regex_lite::Regex;

/// Where `init` puts providers and modules.
pub(super) fn data_folder() -> PathBuf {
    env::var_os("TF_DATA_DIR").filter(|folder| !folder.is_empty()).map_or_else(|| ".terraform".into(), PathBuf::from)
}

/// The CLI takes a byte order mark, and any bytes in a comment.
pub(super) fn text(file: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&fs::read(file)?).0.into_owned())
}

/// For a file that has no heredoc and no template.
pub(super) fn without_comments(hcl: &str) -> Result<String, regex_lite::Error> {
    Ok(Regex::new(r#"("[^"\n]*")|#.*|//.*|/\*(?s:.*?)\*/"#)?.replace_all(hcl, "$1").into_owned())
}
