//! API Management and its custom domain.

mod arguments;
mod custom_domain;
mod hostnames;
mod portal;
mod restores;
