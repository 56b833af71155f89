//! Validation of a configuration by itself. It needs no credentials, and passes over what is unknown.

use crate::schema::{Field, Nested, Requirement, Resource, Role, Shape, tags};
use crate::value::{Diagnostic, Diagnostics, Path, Value};

/// Checks each field against its declaration.
pub fn validate(fields: &[Field], config: &Value) -> Diagnostics {
    let mut validator = Validator { resource: config, diagnostics: Diagnostics::default() };
    validator.object(fields, config, &Path::default());
    validator.diagnostics
}

/// Checks each field, the tags, and the rules across fields.
pub fn validate_resource(resource: &Resource, config: &Value) -> Diagnostics {
    let mut diagnostics = validate(&resource.fields, config);
    if resource.has_tags() {
        tags::validate(&config["tags"], &"tags".into(), &mut diagnostics);
    }
    resource.validators.iter().for_each(|validator| validator(config, &mut diagnostics));
    diagnostics
}

struct Validator<'a> {
    resource: &'a Value,
    diagnostics: Diagnostics,
}

impl Validator<'_> {
    fn object(&mut self, fields: &[Field], object: &Value, parent: &Path) {
        for field in fields {
            let (value, path) = (&object[field.name], parent.attribute(field.name));
            if field.is_computed() {
                // Terraform lets this through. An unknown value may yet turn out null.
                if value.is_set() {
                    self.diagnostics.error(path, format!("is read-only: Azure sets it. {}", field.advice_if_set));
                }
            } else if matches!(field.role, Role::Required) && value.is_null() {
                // Terraform checks this itself, except in the members of an attribute.
                self.diagnostics.error(path, "is required. Give it a value.");
            } else if !value.is_unknown() && (matches!(field.role, Role::Required) || !field.is_unset(value)) {
                self.requirement(field, value, &path);
                self.alias(field, object, &path);
                self.value(field, value, &path);
            }
        }
    }

    fn requirement(&mut self, field: &Field, value: &Value, path: &Path) {
        if let Some(Requirement { needs, .. }) = field.requirement
            && Requirement::fails(field.requirement, self.resource)
            && *value != field.default
        {
            let problem = format!("needs {needs}. Remove it, or change the configuration to suit.");
            self.diagnostics.error(path.clone(), problem);
        }
        if let Some(Requirement { needs, .. }) = field.effective_with
            && Requirement::fails(field.effective_with, self.resource)
        {
            let detail = format!("`{path}` has no effect without {needs}, so azfix does not send it until then.");
            self.diagnostics.push(Diagnostic::warning(format!("{path} has no effect"), detail).at(path.clone()));
        }
    }

    fn alias(&mut self, field: &Field, object: &Value, path: &Path) {
        if let Some(alias) = field.alias.filter(|_| field.deprecated)
            && object[alias].is_set()
            && !field.semantically_equal(&object[field.name], &object[alias])
        {
            let problem = format!("and `{alias}` are one setting, and they differ. Keep `{alias}` alone.");
            self.diagnostics.error(path.clone(), problem);
        }
    }

    fn value(&mut self, field: &Field, value: &Value, path: &Path) {
        match &field.shape {
            Shape::Objects(nested) => self.objects(nested, value, path),
            Shape::List | Shape::Set => value.items().iter().for_each(|item| self.scalar(field, item, path)),
            Shape::Timeouts(keys) => {
                let given = keys.iter().filter(|&&key| !value[key].is_null());
                given.for_each(|&key| self.scalar(field, &value[key], &path.attribute(key)));
            }
            Shape::Entries => value.entries().for_each(|(_, entry)| self.scalar(field, entry, path)),
            Shape::Map => {}
            Shape::String | Shape::Number | Shape::Bool => self.scalar(field, value, path),
        }
    }

    fn objects(&mut self, nested: &Nested, value: &Value, path: &Path) {
        let count = value.items().len();
        if let Some(max) = nested.max.filter(|&max| count > max) {
            let problem = format!("has {count} items, and takes at most {max}. Remove the rest.");
            self.diagnostics.error(path.clone(), problem);
        }
        for (position, item) in value.items().iter().enumerate() {
            self.object(&nested.fields, item, &nested.item_path(path, position));
        }
    }

    fn scalar(&mut self, field: &Field, value: &Value, path: &Path) {
        let expects = match value {
            Value::Unknown => return,
            Value::Null => return self.diagnostics.error(path.clone(), "holds a null. Remove it."),
            Value::Decimal(_) => "a whole number".to_owned(),
            _ if !field.choices.is_empty() && field.choice(value).is_none() => {
                format!("one of \"{}\"", field.choices.join("\", \""))
            }
            _ => match field.checks.iter().find(|check| !check.passes(value)) {
                Some(check) => check.expects.clone(),
                None => return,
            },
        };
        // Text that is no valid ID, or none of the choices, may be anything, and sensitive.
        let is_shown = field.is_name || value.as_str().is_none();
        let given = if is_shown { format!(" It is {value}.") } else { String::new() };
        self.diagnostics.error(path.clone(), format!("must be {expects}.{given}"));
    }
}
