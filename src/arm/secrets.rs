//! Keeping secrets out of messages. azfix prints no header and no body of its own, but an error from Azure or from a
//! proxy may quote the request, so each one passes through here.

use std::sync::LazyLock;

use regex_lite::Regex;

const MASK: &str = "[redacted]";
/// Masking anything shorter would garble every message, and so give it away.
const SHORTEST: usize = 4;

/// What is secret by its form: the query of a URL, which may be a signature; a connection string's key; a JWT.
static FORMS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(https?://[^\s?"']+\?|SharedAccessKey=)[^\s"';]+|eyJ[\w-]+(?:\.[\w-]*)*"#).ok());

/// Texts that may not be shown.
#[derive(Clone, Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    /// The first `limit` characters of `text`, without any secret.
    pub fn mask(&self, text: &str, limit: usize) -> String {
        let text = self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK));
        let start: String = text.trim().chars().take(limit).collect();
        FORMS.as_ref().map_or_else(|| MASK.into(), |forms| forms.replace_all(&start, format!("${{1}}{MASK}")).into())
    }

    /// `text` without any of these that stands alone in it. The tag value `prod` goes, and the name `rg-prod` stays.
    pub fn mask_words(&self, text: &str) -> String {
        let joins = |next: char| next.is_alphanumeric() || "-_/".contains(next);
        self.0.iter().fold(text.to_owned(), |text, word| {
            let mut pieces = text.split(word.as_str());
            let mut masked = pieces.next().unwrap_or_default().to_owned();
            for piece in pieces {
                let stands_alone = !masked.ends_with(joins) && !piece.starts_with(joins);
                masked += if stands_alone { MASK } else { word };
                masked += piece;
            }
            masked
        })
    }
}

impl<T: Into<String>> Extend<T> for Secrets {
    fn extend<I: IntoIterator<Item = T>>(&mut self, secrets: I) {
        for secret in secrets.into_iter().map(Into::into).filter(|secret: &String| secret.len() >= SHORTEST) {
            // A quoted body spells it as JSON does.
            let quoted = serde_json::json!(secret).to_string();
            self.0.extend(quoted.get(1..quoted.len() - 1).filter(|&escaped| escaped != secret).map(str::to_owned));
            self.0.push(secret);
        }
        // A key must not be masked before the connection string that holds it.
        self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
    }
}

impl<T: Into<String>> FromIterator<T> for Secrets {
    fn from_iter<I: IntoIterator<Item = T>>(secrets: I) -> Self {
        let mut all = Self::default();
        all.extend(secrets);
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_before_the_text_is_cut() {
        assert_eq!(Secrets::from_iter(["a-long-password", "a"]).mask("Bad: a-long-password.", 12), "Bad: [redact");
    }

    #[test]
    fn a_configured_text_is_masked_only_where_it_stands_alone() {
        let masked = Secrets::from_iter(["prod"]).mask_words("'prod' is no product of rg-prod, nor is prod.");
        assert_eq!(masked, "'[redacted]' is no product of rg-prod, nor is [redacted].");
    }

    #[test]
    fn some_secrets_are_known_by_their_form() {
        let text = "GET https://arm.test/op?t=1&s=abc with eyJ0eXAi.e30.c2ln for Name=root;SharedAccessKey=a+b=;x";
        assert_eq!(
            Secrets::default().mask(text, 200),
            "GET https://arm.test/op?[redacted] with [redacted] for Name=root;SharedAccessKey=[redacted];x"
        );
    }
}
