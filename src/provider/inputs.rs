//! azurerm's arguments with their variables applied. An argument beats its variable.

use super::arguments;
use super::variables::{self, Environment};
use crate::value::{Diagnostic, Diagnostics, Value};

pub(super) struct Inputs<'a> {
    values: Value,
    environment: Environment<'a>,
}

impl<'a> Inputs<'a> {
    pub(super) fn resolve(config: &Value, environment: Environment<'a>) -> Result<Self, Diagnostics> {
        let mut diagnostics = Diagnostics::default();
        let mut values = Value::object::<&str>([]);
        for field in arguments::azurerms() {
            let given = &config[field.name];
            let names = if given.is_empty() { variables::of_azurerm(field.name) } else { Vec::new() };
            let from_variable = environment.value(&field, &names, &mut diagnostics);
            values.set(field.name, from_variable.unwrap_or_else(|| field.or_default(given).clone()));
        }
        if values["auxiliary_tenant_ids"].items().len() > 3 {
            diagnostics
                .error("auxiliary_tenant_ids", "has more than the three tenants that Azure takes. Remove the rest.");
        }
        diagnostics.into_result()?;
        Ok(Self { values, environment })
    }

    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.values[name].as_str().filter(|text| !text.is_empty())
    }

    pub(super) fn flag(&self, name: &str) -> bool {
        self.values[name].is_true()
    }

    pub(super) fn list(&self, name: &str) -> Vec<String> {
        super::strings(&self.values[name])
    }

    pub(super) fn is_known(&self, name: &str) -> bool {
        !self.values[name].has_unknown()
    }

    /// A variable that stands for no argument.
    pub(super) fn variable(&self, name: &str) -> Option<String> {
        self.environment.get(name).map(|text| text.trim().to_owned())
    }

    /// One of AKS's variables, if `use_aks_workload_identity` is set.
    pub(super) fn aks(&self, name: &str) -> Option<String> {
        self.variable(name).filter(|_| self.flag("use_aks_workload_identity"))
    }

    /// The error for an argument that is needed. `when` completes "is needed ...".
    pub(super) fn missing(&self, name: &'static str, when: &str) -> Diagnostic {
        let detail = format!(
            "`{name}` is needed {when}. Set it in the provider block, or set {}.",
            variables::of_azurerm(name).join(" or ")
        );
        Diagnostic::error(format!("Missing {name}"), detail)
    }
}
