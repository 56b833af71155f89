//! API Management under each thing that Azure may do, and with what the prerequisites lack: domains, a vault, regions.

mod certificates;
mod hostnames;
mod moves;
mod regions;
mod soft_delete;
mod tiers;
mod updates;

const SERVICES: &str = "service/*";
