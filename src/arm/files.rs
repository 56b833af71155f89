//! Text files that users save for the provider: secrets, tokens and certificates.

use std::io;
use std::path::Path;

/// A byte order mark says how the file is encoded, as when Windows PowerShell wrote it; otherwise it is UTF-8. Other
/// bytes, such as those of a Latin-1 comment, become U+FFFD.
pub fn read_text(path: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path)?).0.into_owned())
}

/// The one value in a file, without surrounding white space. The error is a sentence that names the file.
pub fn read_value(path: &Path) -> Result<String, String> {
    let file = path.display();
    let text = read_text(path).map_err(|error| format!("{file} cannot be read: {error}"))?;
    match text.trim() {
        "" => Err(format!("{file} is empty")),
        text if text.contains(['\0', char::REPLACEMENT_CHARACTER]) => Err(format!("{file} must be saved as UTF-8")),
        text if text.contains(['\n', '\r']) => Err(format!("{file} has several lines, and must hold the value alone")),
        text => Ok(text.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value_of(bytes: &[u8]) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(file.path(), bytes).unwrap();
        read_value(file.path())
    }

    #[test]
    fn a_value_survives_windows_editors() {
        let utf16: Vec<u8> = "\u{feff}s3cr~t\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [b"s3cr~t".as_slice(), b" s3cr~t\r\n\r\n", b"\xef\xbb\xbfs3cr~t\n", &utf16] {
            assert_eq!(value_of(bytes).as_deref(), Ok("s3cr~t"));
        }
    }

    #[test]
    fn anything_but_one_value_is_refused_with_the_reason() {
        for (bytes, reason) in [(b"\n".as_slice(), "empty"), (b"a\nb", "several lines"), (b"a\0b\0", "UTF-8")] {
            assert!(value_of(bytes).unwrap_err().contains(reason));
        }
    }
}
