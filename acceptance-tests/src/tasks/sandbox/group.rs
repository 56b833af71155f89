//! The run's resource group: making it, deleting it, and sweeping up those of killed runs.

use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context as _, Result, ensure};
use serde_json::{Value, json};

use super::{Account, attempt};
use crate::harness::{Arm, Tool};
use crate::{Context, Prerequisites};

const PREFIX: &str = "azfix-sandbox-";
/// The tag that marks a group as ours to delete, with its value.
const MARK: (&str, &str) = ("azfix-sandbox", "disposable");
/// The tag that says when the group was made, in Unix seconds. A group's own GET does not tell.
const CREATED: &str = "azfix-sandbox-created";

/// A new subscription has none of these registered, and neither azurerm nor the probes register them.
const RESOURCE_PROVIDERS: [&str; 7] =
    ["ApiManagement", "Cache", "EventHub", "KeyVault", "ManagedIdentity", "Network", "ServiceBus"];

/// The only lock that the suite makes. A group cannot be deleted while it is there.
pub fn lock_of(group_id: &str) -> String {
    format!("{group_id}/providers/Microsoft.Authorization/locks/azfix-probe?api-version=2020-05-01")
}

pub struct Group<'a> {
    account: &'a Account,
    pub name: String,
    suffix: String,
}

impl<'a> Group<'a> {
    /// Picks a name, and makes nothing yet.
    pub fn unique(account: &'a Account) -> Self {
        let suffix = uuid::Uuid::new_v4().simple().to_string()[..10].to_owned();
        Self { account, name: format!("{PREFIX}{suffix}"), suffix }
    }

    /// Has azurerm make the group and the prerequisites in it.
    pub fn fill(&self, location: &str, redis: bool) -> Result<Context> {
        self.register_resource_providers()?;
        let (resource_group_name, suffix) = (self.name.clone(), self.suffix.clone());
        let wanted = Prerequisites { resource_group_name, suffix, location: location.into(), ..Default::default() };
        let mut tf = self.context(wanted)?.workspace();
        tf.use_azurerm(Tool::AZURERM_4).without_azfix().keep_objects();
        tf.config(include_str!("../../../prerequisites/main.tf")).var("redis", redis);
        let run = tf.var("tags", json!({MARK.0: MARK.1, CREATED: now().as_secs().to_string()})).try_apply();
        ensure!(run.succeeded(), "azurerm could not make the prerequisites: {run}");
        self.context(serde_json::from_value(tf.output("prerequisites"))?)
    }

    fn context(&self, prerequisites: Prerequisites) -> Result<Context> {
        Ok(Context::sandbox(prerequisites, self.account.arm()?, self.account.environment.clone().into_iter().collect()))
    }

    fn register_resource_providers(&self) -> Result<()> {
        let (arm, deadline) = (self.account.arm()?, Instant::now() + Duration::from_mins(20));
        let ids = RESOURCE_PROVIDERS.map(|name| format!("{}/providers/Microsoft.{name}", self.account.scope()));
        let is_missing =
            |id: &&String| arm.get(&format!("{id}?api-version=2022-09-01"))["registrationState"] != "Registered";
        for id in ids.iter().filter(is_missing) {
            println!("Registering {id}");
            arm.write("POST", &format!("{id}/register?api-version=2022-09-01"), &Value::Null).context(id.clone())?;
        }
        while let Some(id) = ids.iter().find(is_missing) {
            ensure!(Instant::now() < deadline, "{id} is still not registered");
            std::thread::sleep(Duration::from_secs(5));
        }
        Ok(())
    }

    /// One DELETE of the group, not `terraform destroy`: it also takes what a failure has left outside any state.
    pub fn delete(&self) -> Result<()> {
        attempt(|| {
            let arm = self.account.arm_for_clean_up()?;
            let Some(group) = arm.find(&format!("{}/resourceGroups/{}", self.account.scope(), self.name)) else {
                return Ok(());
            };
            ensure!(is_marked(&group), "it lacks the tag {}, so it may be someone else's", MARK.0);
            delete(&arm, &group)
        })
    }
}

/// Lists the groups that have our prefix, our tag and the minimum age, and then deletes them.
pub fn sweep(account: &Account, minimum_age: Duration, only_list: bool) -> Result<()> {
    let arm = account.arm_for_clean_up()?;
    let mut doomed = Vec::new();
    for group in arm.list(&format!("{}/resourceGroups", account.scope())) {
        let hours = age(&group).map(|age| age.as_secs() / 3600).unwrap_or_default();
        let reason_to_spare = match (name(&group).starts_with(PREFIX), is_marked(&group), age(&group)) {
            (false, false, _) => continue,
            (false, true, _) => format!("its name does not begin with {PREFIX}"),
            (true, false, _) => format!("it lacks the tag {} = {}", MARK.0, MARK.1),
            (true, true, None) => format!("the tag {CREATED} does not give its age"),
            (true, true, Some(age)) if age < minimum_age => format!("it is only {hours} h old"),
            (true, true, Some(_)) => {
                println!("To delete: {} ({hours} h old)", name(&group));
                doomed.push(group);
                continue;
            }
        };
        println!("Spared: {}, as {reason_to_spare}", name(&group));
    }
    if only_list || doomed.is_empty() {
        println!("Nothing was deleted.");
        return Ok(());
    }
    let failure = |group| delete(&arm, group).err().map(|error| format!("{}: {error:#}", name(group)));
    let failures: Vec<_> = doomed.iter().filter_map(failure).collect();
    ensure!(failures.is_empty(), "these groups are still there:\n{}", failures.join("\n"));
    Ok(())
}

fn delete(arm: &Arm, group: &Value) -> Result<()> {
    let id = group["id"].as_str().context("the group has no ID")?;
    println!("Deleting {}.", name(group));
    // Mostly there is none. If one stays, the group's own refusal says so.
    let _ = arm.write("DELETE", &lock_of(id), &Value::Null);
    let deleted = arm.write("DELETE", id, &Value::Null);
    if arm.find(id).is_some() {
        return deleted.and_then(|()| anyhow::bail!("it outlived its deletion"));
    }
    println!("Deleted {}.", name(group));
    Ok(())
}

fn name(group: &Value) -> &str {
    group["name"].as_str().unwrap_or_default()
}

fn is_marked(group: &Value) -> bool {
    group["tags"][MARK.0] == MARK.1
}

fn age(group: &Value) -> Option<Duration> {
    Some(now().saturating_sub(Duration::from_secs(group["tags"][CREATED].as_str()?.parse().ok()?)))
}

fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}
