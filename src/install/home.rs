//! Where Terraform and OpenTofu look in a user's home.

use std::path::PathBuf;
use std::{env, fs};

pub(super) struct Home(PathBuf);

impl Home {
    pub(super) fn find() -> Option<Self> {
        if cfg!(windows) { variable("APPDATA") } else { env::home_dir() }.map(Self)
    }

    /// A folder that both CLIs search for providers without being told.
    pub(super) fn mirror(&self) -> PathBuf {
        // OpenTofu keeps its credentials and plugins under these only while `~/.terraform.d` does not exist.
        let uses_xdg = ["XDG_CONFIG_HOME", "XDG_DATA_HOME"].iter().any(|name| variable(name).is_some());
        if cfg!(windows) || self.terraform_d().exists() || !uses_xdg {
            self.terraform_d().join("plugins")
        } else if cfg!(target_os = "macos") {
            self.0.join("Library/Application Support/io.terraform/plugins")
        } else {
            let data = variable("XDG_DATA_HOME").filter(|folder| folder.is_absolute());
            data.unwrap_or_else(|| self.0.join(".local/share")).join("terraform/plugins")
        }
    }

    /// The files that the CLIs may read their settings from.
    pub(super) fn cli_configurations(&self) -> Vec<PathBuf> {
        if let Some(file) = variable("TF_CLI_CONFIG_FILE").or_else(|| variable("TERRAFORM_CONFIG")) {
            return vec![file];
        }
        let names = if cfg!(windows) { ["terraform.rc", "tofu.rc"] } else { [".terraformrc", ".tofurc"] };
        let mut files = Vec::from(names.map(|name| self.0.join(name)));
        let xdg = variable("XDG_CONFIG_HOME").map(|folder| folder.join("opentofu"));
        files.extend(xdg.as_ref().map(|folder| folder.join("tofurc")));
        for folder in xdg.into_iter().chain([self.terraform_d()]) {
            let inside = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
            files.extend(inside.filter(|path| path.extension().is_some_and(|extension| extension == "tfrc")));
        }
        files
    }

    fn terraform_d(&self) -> PathBuf {
        self.0.join(if cfg!(windows) { "terraform.d" } else { ".terraform.d" })
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
