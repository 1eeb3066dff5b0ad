//! `check --kubernetes`, beside the API server and the tools whose verdict it gives in advance.

mod cluster;
mod differential;
mod invent;
mod mutate;
mod recipes;
