//! azurerm's entries in `.terraform.lock.hcl`.

use std::io;

use regex_lite::Regex;

use super::files;
use crate::front::Refusal;

pub(super) const NAME: &str = ".terraform.lock.hcl";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Locked {
    /// `HOST/hashicorp/azurerm`
    pub address: String,
    pub version: String,
    /// Each with its scheme, such as `h1:`.
    pub hashes: Vec<String>,
}

impl Locked {
    pub(super) fn major(&self) -> u32 {
        self.version.split('.').next().and_then(|major| major.parse().ok()).unwrap_or_default()
    }

    /// What an omitted `resource_provider_registrations` means to this azurerm. A variable makes 4 act as 5.
    pub(crate) fn default_registrations(&self) -> &'static str {
        let acts_as_5 = std::env::var("ARM_FIVEPOINTZERO_BETA").is_ok_and(|it| it.eq_ignore_ascii_case("true"));
        if self.major() >= 5 || acts_as_5 { "none" } else { "legacy" }
    }
}

/// The entries in the current folder's lock file. There are none before `init`.
pub(crate) fn locked() -> Result<Vec<Locked>, Refusal> {
    match files::text(NAME.as_ref()) {
        Ok(text) => parse(&text),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(format!("cannot read {NAME}: {error}").into()),
    }
}

/// The CLI writes this file, and allows nothing in it but flat blocks of literal strings.
fn parse(text: &str) -> Result<Vec<Locked>, Refusal> {
    let text = files::without_comments(text)?;
    let block = Regex::new(r#"provider\s+"([\w.:-]+/hashicorp/azurerm)"\s*\{([^}]*)\}"#)?;
    let (version, hash) = (Regex::new(r#"\bversion\s*=\s*"([\w.+-]+)""#)?, Regex::new(r#""(\w+:[^"]*)""#)?);

    let entry = |block: regex_lite::Captures| {
        let (address, body) = (&block[1], &block[2]);
        let version = version.captures(body).ok_or_else(|| format!("{NAME} gives {address} no version; run `init`"))?;
        let hashes = hash.captures_iter(body).map(|hash| hash[1].to_owned()).collect();
        Ok(Locked { address: address.to_owned(), version: version[1].to_owned(), hashes })
    };
    block.captures_iter(&text).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn azurerm_is_found_under_any_host_among_other_providers_and_comments() {
        let text = r#"
            # provider "registry.terraform.io/hashicorp/azurerm" { version = "3.0.0" }
            provider "registry.opentofu.org/hashicorp/azuread" {
              version = "3.1.0"
              hashes  = ["h1:other="]
            }
            provider "registry.opentofu.org/hashicorp/azurerm" {
              /* version = "4.0.0"
              } */
              version     = "4.74.0"
              constraints = ">= 4.0.0"
              hashes = [
                "h1:a//b+c=", // "h1:dropped="
                "zh:0123",
              ]
            }"#;
        let expected = Locked {
            address: "registry.opentofu.org/hashicorp/azurerm".into(),
            version: "4.74.0".into(),
            hashes: vec!["h1:a//b+c=".into(), "zh:0123".into()],
        };
        assert_eq!(parse(&text.replace('\n', "\r\n")).unwrap(), [expected]);
    }

    #[test]
    fn azurerm_5_registers_nothing_by_default() {
        let default = |version: &str| {
            Locked { address: String::new(), version: version.into(), hashes: Vec::new() }.default_registrations()
        };
        assert_eq!(["4.81.0", "5.0.0-beta1", "10.2.0"].map(default), ["legacy", "none", "none"]);
    }

    #[test]
    fn a_version_cannot_lead_out_of_the_providers_folder() {
        let error = parse(r#"provider "example.com/hashicorp/azurerm" { version = "../../x" }"#).unwrap_err();
        assert!(error.to_string().contains("no version"), "{error}");
    }
}
