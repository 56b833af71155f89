//! Advice that was written for azfix as a provider of its own, put right for `exec`.

use crate::provider;
use crate::schema::Shape;
use crate::value::{Diagnostic, Diagnostics};

pub(super) fn for_exec(diagnostics: Diagnostics) -> Diagnostics {
    let mut reworded = Diagnostics::default();
    reworded.extend(diagnostics.into_iter().map(|it| Diagnostic { detail: reword(&it.detail), ..it }));
    reworded
}

fn reword(detail: &str) -> String {
    // An `import` block names no provider here.
    let mut reworded = detail.replace("    provider = azfix\n", "");
    for field in provider::own_fields().iter().filter(|field| detail.contains(&format!("`{}", field.name))) {
        let name = match field.nested().and_then(|nested| nested.fields.first()) {
            // A map, such as the default tags, has no variable.
            Some(member) if matches!(member.shape, Shape::Map) => continue,
            Some(member) => format!("{}_{}", field.name, member.name),
            None => field.name.to_owned(),
        };
        reworded += &format!("\n\nUnder `exec`, `{}` is the variable AZFIX_{}.", field.name, name.to_uppercase());
    }
    reworded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_argument_that_azurerms_block_would_refuse_comes_with_its_variable() {
        assert!(reword("Set `store_access_keys = false`.").ends_with("is the variable AZFIX_STORE_ACCESS_KEYS."));
        assert!(reword("Name it in `ignore_tags`.").ends_with("is the variable AZFIX_IGNORE_TAGS_KEYS."));
        assert_eq!(reword("See `default_tags` and `features`."), "See `default_tags` and `features`.");
    }
}
