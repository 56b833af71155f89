//! azurerm's arguments with their variables applied. An argument beats its variable.

use std::collections::BTreeMap;

use super::arguments::{connection, variables};
use crate::plan;
use crate::schema::{Field, Shape};
use crate::value::{Diagnostic, Diagnostics, Value};

/// What AKS workload identity sets in a pod.
const AKS_VARIABLES: [&str; 3] = ["AZURE_FEDERATED_TOKEN_FILE", "AZURE_CLIENT_ID", "AZURE_TENANT_ID"];

pub struct Inputs {
    values: Value,
    aks: BTreeMap<&'static str, String>,
}

impl Inputs {
    pub fn resolve(config: &Value, environment: &dyn Fn(&str) -> Option<String>) -> Result<Self, Diagnostics> {
        let lookup = |name: &str| environment(name).filter(|text| !text.trim().is_empty());
        let mut diagnostics = Diagnostics::default();
        let mut values = Value::object::<&str>([]);
        for field in connection() {
            let variable = variables(field.name).into_iter().find_map(|name| Some((lookup(&name)?, name)));
            let value = match variable {
                Some((text, name)) if config[field.name].is_empty() => {
                    from_variable(&field, &name, &text, &mut diagnostics)
                }
                _ => field.or_default(&config[field.name]).clone(),
            };
            values.set(field.name, value);
        }
        if values["auxiliary_tenant_ids"].items().len() > 3 {
            diagnostics
                .error("auxiliary_tenant_ids", "has more than the three tenants that Azure takes. Remove the rest.");
        }
        diagnostics.into_result()?;

        let aks = AKS_VARIABLES.into_iter().filter(|_| values["use_aks_workload_identity"].is_true());
        Ok(Self { aks: aks.filter_map(|name| Some((name, lookup(name)?.trim().to_owned()))).collect(), values })
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.values[name].as_str().filter(|text| !text.is_empty())
    }

    pub fn flag(&self, name: &str) -> bool {
        self.values[name].is_true()
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        super::strings(&self.values[name])
    }

    /// One of AKS's variables, if `use_aks_workload_identity` is set.
    pub fn aks(&self, name: &str) -> Option<String> {
        self.aks.get(name).cloned()
    }

    /// The error for an argument that is needed. `when` completes "is needed ...".
    pub fn missing(&self, name: &'static str, when: &str) -> Diagnostic {
        let detail = format!(
            "`{name}` is needed {when}. Set it in the provider block, or set {}.",
            variables(name).join(" or ")
        );
        Diagnostic::error(format!("Missing {name}"), detail)
    }
}

fn from_variable(field: &Field, variable: &str, text: &str, diagnostics: &mut Diagnostics) -> Value {
    let value = match field.shape {
        Shape::Bool => match text.trim().to_lowercase().as_str() {
            "true" | "t" | "1" => true.into(),
            "false" | "f" | "0" => false.into(),
            _ => {
                let detail =
                    format!("{variable} stands for `{}`, and must be true or false. It is {text:?}.", field.name);
                diagnostics.push(Diagnostic::error(format!("Invalid {variable}"), detail));
                Value::Null
            }
        },
        Shape::List => text.split(';').map(str::trim).filter(|item| !item.is_empty()).map(Value::from).collect(),
        _ if field.name == "client_certificate_password" => text.into(),
        // A variable from a file with Windows line ends has a carriage return at its end.
        _ => text.trim().into(),
    };
    let problems = plan::validate(std::slice::from_ref(field), &Value::object([(field.name, value.clone())]));
    let blame = |problem: Diagnostic| {
        Diagnostic::error(format!("Invalid {variable}"), format!("{} It comes from {variable}.", problem.detail))
    };
    diagnostics.extend(problems.into_iter().map(blame));
    value
}
