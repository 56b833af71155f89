//! `--only` and `--except`: the types that azfix may touch.

use super::Refusal;
use crate::provider;

const PREFIX: &str = "azurerm_";
const VARIABLES: [&str; 2] = ["AZFIX_ONLY", "AZFIX_EXCEPT"];

/// A name stands for both the resource type and the data source. The default selects every type.
#[derive(Default)]
pub(super) struct Selection {
    only: Vec<String>,
    except: Vec<String>,
}

impl Selection {
    pub(super) fn new(only: Vec<String>, except: Vec<String>) -> Self {
        let in_full = |name: String| if name.starts_with(PREFIX) { name } else { format!("{PREFIX}{name}") };
        let [only, except] = [only, except].map(|names| names.into_iter().map(in_full).collect());
        Self { only, except }
    }

    pub(super) fn from_variables() -> Result<Self, Refusal> {
        let [only, except] = VARIABLES.map(provider::list_variable);
        Ok(Self::new(only?, except?))
    }

    /// The variables that stand for the options that were given.
    pub(super) fn variables(&self) -> impl Iterator<Item = (&'static str, String)> {
        let lists = VARIABLES.into_iter().zip([&self.only, &self.except]);
        lists.filter(|(_, names)| !names.is_empty()).map(|(variable, names)| (variable, names.join(",")))
    }

    /// `type_name` is any of azurerm's, such as `azurerm_subnet`.
    pub(super) fn has(&self, type_name: &str) -> bool {
        let is_in = |names: &[String]| names.iter().any(|name| name == type_name);
        (self.only.is_empty() || is_in(&self.only)) && !is_in(&self.except)
    }

    /// Refuses a misspelt name, which would hand nothing back, or everything.
    pub(super) fn check(&self, exists: impl Fn(&str) -> bool) -> Result<(), Refusal> {
        for (option, names) in [("--only (AZFIX_ONLY)", &self.only), ("--except (AZFIX_EXCEPT)", &self.except)] {
            if let Some(name) = names.iter().find(|name| !exists(name)) {
                return Err(
                    format!("{option} names {name:?}, and this azurerm has no such type: correct the name").into()
                );
            }
        }
        Ok(())
    }
}
