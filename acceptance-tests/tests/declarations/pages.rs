//! The reference pages in `docs/` are made from the declarations and the examples.
//! `UPDATE_DOCS=1 cargo test --workspace reference_pages` rewrites them.

use std::{env, fs};

use acceptance_tests::harness::tools::repository;
use azfix::schema::identity;
use azfix::schema::{ChangedBy, DataSource, Field, Omitted, Removal, Replace, Resource, Role, Shape};
use azfix::{provider, resources};

#[test]
fn the_reference_pages_are_current() {
    let resources =
        resources::all().iter().map(|resource| (format!("resources/{}.md", resource.name), resource_page(resource)));
    let sources =
        resources::data_sources().iter().map(|source| (format!("data-sources/{}.md", source.name), data_page(source)));
    let others = [
        ("index.md".into(), provider_page()),
        #[cfg(unix)]
        ("forwarded-types.md".into(), super::forwarded_page::page()),
    ];
    for (name, page) in resources.chain(sources).chain(others) {
        let path = repository().join("docs").join(&name);
        if env::var_os("UPDATE_DOCS").is_some() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, &page).unwrap();
        }
        let is_current = fs::read_to_string(&path).is_ok_and(|text| text.replace("\r\n", "\n") == page);
        assert!(is_current, "docs/{name} is stale. Run `UPDATE_DOCS=1 cargo test --workspace reference_pages`.");
    }
}

fn head(title: &str, description: &str, example: &str) -> String {
    let example = fs::read_to_string(repository().join("examples").join(example)).unwrap().replace("\r\n", "\n");
    format!(
        "---\npage_title: \"{title}\"\ndescription: |-\n  {description}\n---\n\n\
         <!-- Made from the declaration by acceptance-tests/tests/declarations/pages.rs. -->\n\n\
         # {title}\n\n{description}\n\n## Example\n\n```terraform\n{example}```\n"
    )
}

fn provider_page() -> String {
    let manifest = include_str!("../../../Cargo.toml");
    let description = manifest.lines().find_map(|line| line.strip_prefix("description = ")).unwrap().trim_matches('"');
    let mut page = head("azfix provider", &format!("{description}."), "provider/provider.tf");
    page += "\nAn argument beats its variable. In a variable, a switch is `true` or `false`, and `;` or `,` parts the \
             items of a list.\n[Signing in](guides/sign-in.md) says which arguments go together.\n";
    let mut fields = provider::fields().to_vec();
    fields.iter_mut().for_each(|field| {
        *field = field
            .clone()
            .with_nested(|nested| nested.fields.retain(|member| member.description != provider::NO_EFFECT));
    });
    page + &reference(&fields)
}

fn data_page(source: &DataSource) -> String {
    let name = format!("azfix_{}", source.name);
    let page =
        head(&format!("{name} (data source)"), source.description, &format!("data-sources/{name}/data-source.tf"));
    page + &reference(&source.fields) + "\n## Timeouts\n\nThe `timeouts` block takes `read`, which is 5m by default.\n"
}

fn resource_page(resource: &Resource) -> String {
    let name = format!("azfix_{}", resource.name);
    let mut page = head(&format!("{name} (resource)"), resource.description, &format!("resources/{name}/resource.tf"));
    page += &reference(&resource.fields);
    let has_update = |field: &Field| matches!(field.shape, Shape::Timeouts(keys) if keys.contains(&"update"));
    let writes = if resource.fields.iter().any(has_update) {
        "`create`, `update` and `delete`"
    } else {
        "`create` and `delete`"
    };
    let listing = match resource.slice() {
        Some(_) => "There is no `list` block.",
        None => "A `list` block takes `subscription_id` and `resource_group_name`, both optional.",
    };
    page + &format!(
        "\n## Timeouts\n\n\
         The `timeouts` block takes {writes}, which are {minutes}m by default, and `read`, \
         which is 5m. Each includes retries and waits.\n\n\
         ## Import\n\n\
         ```terraform\nimport {{\n  to = {name}.example\n  id = \"{id}\"\n}}\n```\n\n\
         The ID may be in any letter case. The identity has `{identity}`. {listing}\n",
        minutes = resource.timeout.as_secs() / 60,
        id = resource.id_pattern(),
        identity = identity::attributes(resource).join("`, `"),
    )
}

fn reference(fields: &[Field]) -> String {
    let listed = fields.iter().filter(|field| !matches!(field.shape, Shape::Timeouts(_)));
    let (attributes, arguments): (Vec<&Field>, _) = listed.partition(|field| field.is_computed());
    let section = |title: &str, fields: Vec<&Field>| match fields.is_empty() {
        true => String::new(),
        false => format!("\n## {title}\n\n{}{}", table(&fields), members("", &fields)),
    };
    section("Arguments", arguments) + &section("Attributes", attributes)
}

/// A table for each field that has members. Siblings whose members are alike share one.
fn members(parent: &str, fields: &[&Field]) -> String {
    let mut sections: Vec<(Vec<String>, String, Vec<&Field>)> = Vec::new();
    for (field, nested) in fields.iter().filter_map(|field| Some((field, field.nested()?))) {
        let (path, inner) = (format!("{parent}{}", field.name), nested.fields.iter().collect::<Vec<_>>());
        match sections.iter_mut().find(|(_, text, _)| *text == table(&inner)) {
            Some((paths, ..)) => paths.push(path),
            None if inner.is_empty() => {}
            None => sections.push((vec![path], table(&inner), inner)),
        }
    }
    let section = |(paths, text, inner): &(Vec<String>, String, Vec<&Field>)| {
        format!("\n### `{}`\n\n{text}{}", paths.join("`, `"), members(&format!("{}.", paths[0]), inner))
    };
    sections.iter().map(section).collect()
}

fn table(fields: &[&Field]) -> String {
    let row = |field: &&Field| format!("| `{}` | {} | {} |\n", field.name, kind(field), notes(field).join(" "));
    "| Name | Type | Description |\n|---|---|---|\n".to_owned() + &fields.iter().map(row).collect::<String>()
}

fn kind(field: &Field) -> String {
    let shape = match &field.shape {
        Shape::String => "string".into(),
        Shape::Number => "number".into(),
        Shape::Bool => "bool".into(),
        Shape::List => "list of strings".into(),
        Shape::Set => "set of strings".into(),
        Shape::Map | Shape::Entries | Shape::Timeouts(_) => "map of strings".into(),
        Shape::Objects(_) if field.is_computed() => "list of objects".into(),
        Shape::Objects(nested) => match nested.max {
            Some(1) => "block".into(),
            Some(max) => format!("up to {max} blocks"),
            None => "blocks".to_owned(),
        },
    };
    let marks = [
        (matches!(field.role, Role::Required), ", required"),
        (field.is_computed(), ", read-only"),
        (field.sensitive, ", sensitive"),
        (field.deprecated, ", deprecated"),
    ];
    marks.into_iter().filter(|(applies, _)| *applies).fold(shape, |text, (_, mark)| text + mark)
}

fn notes(field: &Field) -> Vec<String> {
    let mut notes = vec![field.description.clone()];
    match field.role {
        Role::Computed(ChangedBy::Fields(names)) => {
            notes.push(format!("Unknown when `{}` changes.", names.join("` or `")))
        }
        Role::Optional(Omitted::Default) if !field.default_is_unset => {
            notes.push(format!("Default `{}`.", field.default))
        }
        Role::Optional(Omitted::Kept) if field.lens.is_some() && !matches!(field.replace, Replace::Never) => {
            notes.push("If omitted, whatever Azure has stays.".into());
        }
        Role::Optional(Omitted::Assigned) => notes.push("If omitted, Azure chooses, and its value stays.".into()),
        Role::Optional(Omitted::DerivedFrom(source)) => {
            notes.push(format!("If omitted, Azure works it out from `{source}`."))
        }
        Role::CreateOnly => notes.push("Sent at create, and ignored afterwards.".into()),
        _ => {}
    }
    if field.is_computed() {
        return notes;
    }
    if !field.choices.is_empty() {
        notes.push(format!("One of `{}`.", field.choices.join("`, `")));
    }
    let subject = if matches!(field.shape, Shape::List | Shape::Set) { "Each must" } else { "Must" };
    notes.extend(field.checks.iter().map(|check| format!("{subject} be {}.", check.expects)));
    notes.extend(field.requirement.map(|requirement| format!("Needs {}.", requirement.needs)));
    notes.extend(field.effective_with.map(|requirement| format!("Has no effect without {}.", requirement.needs)));
    notes.extend(matches!(field.replace, Replace::Always).then(|| "A change replaces the resource.".into()));
    notes.extend(field.choice_to_manage().map(|choice| {
        let removal = match choice.removal {
            Removal::Deletes { .. } => "removing it deletes what it stood for",
            Removal::Resets(_) => "removing it resets what it stood for",
            Removal::Refused(_) => "it cannot be removed",
        };
        format!("Left alone if absent; once azfix has applied it, {removal}.")
    }));
    notes
}
