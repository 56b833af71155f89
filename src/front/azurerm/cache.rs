//! azurerm's schema on disk, which saves starting it and asking. The file is a SHA-256 and then a protobuf message.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use aws_lc_rs::digest::{SHA256, SHA256_OUTPUT_LEN, digest};
use bytes::Bytes;
use prost::Message;
use tempfile::NamedTempFile;

/// The replies are kept as azurerm gave them, so the file means the same to every version of azfix.
#[derive(Clone, PartialEq, Message)]
pub(super) struct Cached {
    /// The `h1:` hash of the package that gave the replies.
    #[prost(string, tag = "1")]
    pub hash: String,
    /// The package's stamp when it had that hash.
    #[prost(string, tag = "2")]
    pub stamp: String,
    #[prost(bytes = "bytes", tag = "3")]
    pub schema: Bytes,
    #[prost(bytes = "bytes", tag = "4")]
    pub identities: Bytes,
    /// The variables that chose among the package's schemas.
    #[prost(btree_map = "string, string", tag = "5")]
    pub betas: BTreeMap<String, String>,
}

impl Cached {
    /// `None` if the file is missing or damaged.
    pub(super) fn load(file: &Path) -> Option<Self> {
        let bytes = Bytes::from(fs::read(file).ok()?);
        let (checksum, message) = bytes.split_at_checked(SHA256_OUTPUT_LEN)?;
        (digest(&SHA256, message).as_ref() == checksum).then(|| Self::decode(bytes.slice_ref(message)).ok())?
    }

    /// A rename puts the file in place, so another run reads either the old one or the new one.
    pub(super) fn store(&self, file: &Path) -> io::Result<()> {
        let (folder, message) = (file.parent().unwrap_or(file), self.encode_to_vec());
        fs::create_dir_all(folder)?;
        let mut staged = NamedTempFile::new_in(folder)?;
        staged.write_all(digest(&SHA256, &message).as_ref())?;
        staged.write_all(&message)?;
        staged.persist(file)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cached(filling: u8) -> Cached {
        Cached { hash: "h1:a".into(), schema: vec![filling; 100_000].into(), ..Cached::default() }
    }

    #[test]
    fn a_damaged_file_is_no_cache() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/schema");
        cached(1).store(&file).unwrap();
        assert_eq!(Cached::load(&file), Some(cached(1)));

        let whole = fs::read(&file).unwrap();
        let mut flipped = whole.clone();
        flipped[5000] ^= 1;
        for damaged in [&flipped[..], &whole[..5000], &whole[..7], &[]] {
            fs::write(&file, damaged).unwrap();
            assert!(Cached::load(&file).is_none());
        }
    }

    #[test]
    fn runs_that_store_at_once_always_read_a_whole_file() {
        let folder = tempfile::tempdir().unwrap();
        let file = &folder.path().join("schema");
        std::thread::scope(|scope| {
            for filling in 0..4 {
                scope.spawn(move || {
                    for _ in 0..25 {
                        cached(filling).store(file).unwrap();
                        assert!(Cached::load(file).is_some());
                    }
                });
            }
        });
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
