//! Getting the provider onto a user's machine: the release files, `install`, `cargo install`, and a real `init`.

mod install;
mod machine;
mod release_files;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod static_linux;
mod team;
