//! Environment variables that stand in for arguments: azurerm's `ARM_*`, and `AZFIX_*` for azfix's own.

use crate::plan;
use crate::schema::{Field, Shape};
use crate::value::{Diagnostic, Diagnostics, Value};

const OWN_PREFIX: &str = "AZFIX";

/// Looks a variable up.
#[derive(Clone, Copy)]
pub(super) struct Environment<'a>(pub &'a (dyn Fn(&str) -> Option<String> + Sync));

impl Environment<'_> {
    pub(super) const PROCESS: Self =
        Self(&|name| std::env::var_os(name).map(|text| text.to_string_lossy().into_owned()));

    /// A blank variable counts as unset, since that is what a CI system makes of a setting that nobody gave.
    pub(super) fn get(self, name: &str) -> Option<String> {
        self.0(name).filter(|text| !text.trim().is_empty())
    }

    /// The checked value of the first of these variables that is set.
    pub(super) fn value(self, field: &Field, names: &[String], diagnostics: &mut Diagnostics) -> Option<Value> {
        let (text, name) = names.iter().find_map(|name| Some((self.get(name)?, name)))?;
        let invalid = |detail| Diagnostic::error(format!("Invalid {name}"), detail);
        let value = parse(field, &text).unwrap_or_else(|form| {
            diagnostics
                .push(invalid(format!("{name} stands for `{}`, and must be {form}. It is {text:?}.", field.name)));
            Value::Null
        });
        for problem in plan::validate(std::slice::from_ref(field), &Value::object([(field.name, value.clone())])) {
            diagnostics.push(invalid(format!("{} It comes from {name}.", problem.detail)));
        }
        Some(value)
    }
}

/// The error says what form the text must have.
fn parse(field: &Field, text: &str) -> Result<Value, &'static str> {
    match field.shape {
        Shape::Bool => match unquoted(text).to_lowercase().as_str() {
            "true" | "t" | "1" => Ok(true.into()),
            "false" | "f" | "0" => Ok(false.into()),
            _ => Err("true or false"),
        },
        Shape::List | Shape::Set => Ok(items(text)?.into_iter().map(Value::from).collect()),
        _ if field.name == "client_certificate_password" => Ok(text.into()),
        // A variable from a file with Windows line ends has a carriage return at its end.
        _ => Ok(text.trim().into()),
    }
}

fn items(text: &str) -> Result<Vec<String>, &'static str> {
    let items = unquoted(text).split([';', ',', '\n']).map(unquoted).filter(|item| !item.is_empty());
    // The form that a `TF_VAR_` variable has, or a stray quote, would be taken for items with odd names.
    if unquoted(text).starts_with('[') || items.clone().any(|item| item.starts_with(['"', '\'']) || item.ends_with('"'))
    {
        return Err("a plain list such as a;b, without brackets or stray quotes");
    }
    Ok(items.map(str::to_owned).collect())
}

/// An env file, as Docker reads it, keeps the quotes around a value.
fn unquoted(text: &str) -> &str {
    let inside = |quote| text.trim().strip_prefix(quote)?.strip_suffix(quote).filter(|it| !it.contains(quote));
    inside('"').or_else(|| inside('\'')).unwrap_or(text).trim()
}

/// A list from a variable that stands for no argument.
pub fn list_variable(name: &str) -> Result<Vec<String>, String> {
    let text = Environment::PROCESS.get(name).unwrap_or_default();
    items(&text).map_err(|form| format!("{name} must be {form}. It is {text:?}."))
}

/// The variables for one of azurerm's arguments, in order of precedence.
pub(super) fn of_azurerm(argument: &str) -> Vec<String> {
    let own = name("ARM", argument);
    let with = |others: &[&str]| std::iter::once(own.clone()).chain(others.iter().map(ToString::to_string)).collect();
    match argument {
        "metadata_host" => vec!["ARM_METADATA_HOSTNAME".into()],
        "resource_providers_to_register" => Vec::new(),
        "oidc_request_url" => with(&["ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"]),
        "oidc_request_token" => with(&["ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"]),
        "ado_pipeline_service_connection_id" => with(&["ARM_OIDC_AZURE_SERVICE_CONNECTION_ID"]),
        _ => with(&[]),
    }
}

/// The variable for one of azfix's own arguments. Each switch and each list of strings has one.
fn own(prefix: &str, field: &Field) -> Vec<String> {
    Vec::from_iter(matches!(field.shape, Shape::Bool | Shape::List | Shape::Set).then(|| name(prefix, field.name)))
}

fn name(prefix: &str, argument: &str) -> String {
    format!("{prefix}_{}", argument.to_uppercase())
}

/// One of azurerm's arguments, with its variables in its description.
pub(super) fn describe_azurerms(field: Field) -> Field {
    let names = of_azurerm(field.name);
    mention(field, &names)
}

/// The same for one of azfix's own, and for the members of a block.
pub(super) fn describe_own(field: Field) -> Field {
    describe_under(OWN_PREFIX, field)
}

fn describe_under(prefix: &str, field: Field) -> Field {
    let (names, inner) = (own(prefix, &field), name(prefix, field.name));
    mention(field, &names).with_nested(|nested| {
        nested.fields = nested.fields.drain(..).map(|member| describe_under(&inner, member)).collect();
    })
}

fn mention(mut field: Field, names: &[String]) -> Field {
    if !names.is_empty() {
        field.description += &format!(" Variable: `{}`.", names.join("`, then `"));
    }
    field
}

/// The provider block, with each of `fields` that it leaves out taken from its `AZFIX_*` variable.
pub(super) fn apply_own(fields: &[Field], config: &Value, environment: Environment) -> Result<Value, Diagnostics> {
    let (mut config, mut diagnostics) = (config.clone(), Diagnostics::default());
    fill(OWN_PREFIX, fields, &mut config, environment, &mut diagnostics);
    diagnostics.into_result().map(|()| config)
}

fn fill(prefix: &str, fields: &[Field], object: &mut Value, environment: Environment, diagnostics: &mut Diagnostics) {
    for field in fields {
        let given = object.get(field.name);
        if let Some(block) = field.as_block() {
            let blank = || Value::object(block.fields.iter().map(|member| (member.name, Value::Null)));
            let before = if given.is_empty() { blank() } else { given[0].clone() };
            let mut after = before.clone();
            fill(&name(prefix, field.name), &block.fields, &mut after, environment, diagnostics);
            if after != before {
                object.set(field.name, Value::List(vec![after]));
            }
        } else if given.is_null()
            && let Some(value) = environment.value(field, &own(prefix, field), diagnostics)
        {
            object.set(field.name, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::provider::arguments;
    use crate::schema::object_type;
    use crate::value::Json;

    fn block(json: &Json) -> Value {
        Value::from_json(json, &object_type(arguments::fields())).unwrap()
    }

    fn apply(config: &Value, variables: &[(&str, &str)]) -> Result<Value, Diagnostics> {
        let lookup = |name: &str| variables.iter().find(|(it, _)| *it == name).map(|(_, text)| text.to_string());
        apply_own(&arguments::own(), config, Environment(&lookup))
    }

    #[test]
    fn a_variable_fills_in_only_what_the_block_leaves_out() {
        let variables = [
            ("AZFIX_STORE_ACCESS_KEYS", "False\r"),
            ("AZFIX_ADDITIONAL_RETRYABLE_ERROR_CODES", "A; B,C;"),
            ("AZFIX_ALLOW_TRAFFIC_MANAGER_PUT", " "),
            ("AZFIX_IGNORE_TAGS_KEYS", "Cost Center"),
        ];
        let filled = json!({
            "store_access_keys": false,
            "additional_retryable_error_codes": ["A", "B", "C"],
            "ignore_tags": [{"keys": ["Cost Center"]}],
        });
        assert_eq!(apply(&block(&json!({})), &variables), Ok(block(&filled)));

        let mut given = json!({
            "store_access_keys": true,
            "additional_retryable_error_codes": [],
            "ignore_tags": [{"key_prefixes": ["policy-"]}],
        });
        let applied = apply(&block(&given), &variables);
        given["ignore_tags"][0]["keys"] = json!(["Cost Center"]);
        assert_eq!(applied, Ok(block(&given)));
    }

    #[test]
    fn the_quotes_that_an_env_file_keeps_are_no_part_of_a_name() {
        let keys = |text| apply(&block(&json!({})), &[("AZFIX_IGNORE_TAGS_KEYS", text)]);
        for text in ["\"a,b c\"\r", "'a;b c'", r#""a", "b c""#] {
            assert_eq!(keys(text), Ok(block(&json!({"ignore_tags": [{"keys": ["a", "b c"]}]}))), "{text}");
        }
        assert_eq!(keys("owners'"), Ok(block(&json!({"ignore_tags": [{"keys": ["owners'"]}]}))));
        for text in [r#""a,b","c""#, r#""a,b"#, r#"'["a"]'"#] {
            assert!(keys(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_unknown_argument_beats_its_variable_too() {
        let mut config = block(&json!({}));
        config.set("store_access_keys", Value::Unknown);
        config.set("ignore_tags", Value::Unknown);
        let variables = [("AZFIX_STORE_ACCESS_KEYS", "true"), ("AZFIX_IGNORE_TAGS_KEYS", "a")];
        assert_eq!(apply(&config, &variables), Ok(config));
    }

    #[test]
    fn each_bad_value_names_its_variable() {
        let variables = [("AZFIX_IGNORE_TAGS_KEYS", r#"["a"]"#), ("AZFIX_STORE_ACCESS_KEYS", "no")];
        let errors = apply(&block(&json!({})), &variables).unwrap_err();
        let summaries: Vec<_> = errors.into_iter().map(|error| error.summary).collect();
        assert_eq!(summaries, ["Invalid AZFIX_IGNORE_TAGS_KEYS", "Invalid AZFIX_STORE_ACCESS_KEYS"]);
    }

    #[test]
    fn the_variables_of_the_tests_stand_for_no_argument() {
        let variables = ["AZFIX_CLI", "AZFIX_PROVIDER", "AZFIX_RECORDINGS"].map(|name| (name, "1"));
        assert_eq!(apply(&block(&json!({})), &variables), Ok(block(&json!({}))));
    }
}
