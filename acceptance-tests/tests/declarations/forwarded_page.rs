//! `docs/forwarded-types.md`, from the table of forwarded types.

use azfix::front::{FAMILIES, Family, Fix, OTHER_TAGS, Row, fixes};

const HEAD: &str = "\
---
page_title: \"What each forwarded type gets\"
description: |-
  The azurerm resource types for which `exec` waits while Azure is busy, keeps creates in state, or sends tags alone.
---

<!-- Made from src/front/forwarded/table.rs by acceptance-tests/tests/declarations/forwarded_page.rs. -->

# What each forwarded type gets

[The guide](guides/forwarded.md) says what each fix does. A type that is not on this page is forwarded once, and gets only
`ignore_tags`. In an ID, braces hold an argument, and `Network/...` is short for that path under `Microsoft.Network` in the
group `resource_group_name`. `#N` is an issue of [azurerm](https://github.com/hashicorp/terraform-provider-azurerm/issues).
";

pub fn page() -> String {
    let other_tags = format!(
        "\n## Types without `ignore_tags`\n\nTheir `tags` are not their own ARM tags: {}, any type whose `tags` is a \
         list, and any type whose `id` is not under `/subscriptions/`, such as a Key Vault secret.\n",
        quoted(OTHER_TAGS)
    );
    HEAD.to_owned() + &FAMILIES.iter().map(section).collect::<String>() + &other_tags
}

fn section(family: &Family) -> String {
    let codes = match family.busy_codes {
        [] => String::new(),
        codes => format!("Busy codes: {}.\n\n", quoted(codes)),
    };
    let rows: String = family.rows.iter().map(line).collect();
    let head = "| Type | Waits while busy | No orphans | Tags alone | ID |\n|---|---|---|---|---|";
    format!("\n## {}\n\n{}\n\n{codes}{head}\n{rows}", family.title, family.evidence)
}

fn line(row: &Row) -> String {
    let type_name = format!("azurerm_{}", row.name);
    let cell = |fix| if fixes(&type_name).contains(&fix) { "yes" } else { "" };
    let cells = [Fix::WaitWhileBusy, Fix::NoOrphans, Fix::TagsAlone].map(cell).join(" | ");
    let other_parent = row.other_parent.map(|argument| format!(", with `{argument}` as a second parent"));
    format!("| `{type_name}` | {cells} | `{}`{} |\n", row.id.replace('|', "\\|"), other_parent.unwrap_or_default())
}

fn quoted(names: &[&str]) -> String {
    format!("`{}`", names.join("`, `"))
}
