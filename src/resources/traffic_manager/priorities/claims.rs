//! Refusing, at plan, two endpoints of one profile with one priority. One provider process plans them all.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::ARGUMENT;
use crate::schema::{Change, Resource};
use crate::value::Diagnostics;

struct Claim {
    /// The endpoint's ID in lower case.
    key: String,
    name: String,
    priority: i64,
    /// Whether the plan gives it this priority, as opposed to leaving it there.
    is_new: bool,
}

/// What the plans so far have said, by profile.
#[derive(Default)]
pub(crate) struct Claims(Mutex<HashMap<String, Vec<Claim>>>);

impl Claims {
    pub(crate) fn check(&self, resource: &Resource, change: &Change, diagnostics: &mut Diagnostics) {
        // An endpoint takes its subscription from its profile's ID.
        let (Some(id), Some(priority)) = (resource.id_for("", change.planned), change.planned[ARGUMENT].as_int())
        else {
            return;
        };
        let (key, name) = (id.to_string().to_lowercase(), id.object.name().to_owned());
        let own = Claim { key, name, priority, is_new: change.touches(&[ARGUMENT]) };

        let mut by_profile = self.0.lock();
        let claims = by_profile.entry(id.object.outermost().to_string().to_lowercase()).or_default();
        claims.retain(|other| other.key != own.key);
        // Two that only stay where state has them are out of date, and write nothing.
        if let Some(other) = claims.iter().find(|other| other.priority == priority && (other.is_new || own.is_new)) {
            let problem = format!(
                "is {priority} for both {:?} and {:?}, and Azure takes each priority once in a profile. Give each its \
                 own. An endpoint that omits `{ARGUMENT}` keeps the one that it has.",
                other.name, own.name
            );
            diagnostics.error(ARGUMENT, problem);
        }
        claims.push(own);
    }
}
