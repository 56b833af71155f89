//! A workspace's state, read from its file.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use super::Workspace;

/// State.
impl Workspace {
    /// The whole file, or null before there is one.
    pub fn raw_state(&self) -> Value {
        serde_json::from_slice(&fs::read(self.path("terraform.tfstate")).unwrap_or_default()).unwrap_or_default()
    }

    /// The current instances by address, such as `azfix_private_endpoint.db[0]` or `data.azfix_api_management.main`.
    pub fn instances(&self) -> BTreeMap<String, Value> {
        let state = self.raw_state();
        let mut instances = BTreeMap::new();
        for resource in state["resources"].as_array().into_iter().flatten() {
            let mode = (resource["mode"] == "data").then_some("data");
            let parts = [resource["module"].as_str(), mode, resource["type"].as_str(), resource["name"].as_str()];
            let address = parts.into_iter().flatten().collect::<Vec<_>>().join(".");
            for instance in resource["instances"].as_array().into_iter().flatten().filter(|it| it["deposed"].is_null())
            {
                let index = instance.get("index_key").map(|key| format!("[{key}]")).unwrap_or_default();
                instances.insert(format!("{address}{index}"), instance.clone());
            }
        }
        instances
    }

    pub fn has(&self, address: &str) -> bool {
        self.instances().contains_key(address)
    }

    /// The attributes of one instance.
    #[track_caller]
    pub fn state(&self, address: &str) -> Value {
        self.instance(address)["attributes"].take()
    }

    #[track_caller]
    pub fn id(&self, address: &str) -> String {
        self.state(address)["id"].as_str().unwrap_or_else(|| panic!("{address} has no id in state")).into()
    }

    #[track_caller]
    pub fn is_tainted(&self, address: &str) -> bool {
        self.instance(address)["status"] == "tainted"
    }

    #[track_caller]
    pub fn output(&self, name: &str) -> Value {
        let outputs = self.raw_state()["outputs"].take();
        assert!(outputs.get(name).is_some(), "expected the output {name}, but the outputs are {outputs}");
        outputs[name]["value"].clone()
    }

    #[track_caller]
    fn instance(&self, address: &str) -> Value {
        let mut instances = self.instances();
        match instances.remove(address) {
            Some(instance) => instance,
            None => panic!("expected {address} in state, which has {:?}", instances.keys()),
        }
    }
}
