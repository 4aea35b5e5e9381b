//! Tests of the `skep` binary. They are one program, so that there is only one to link.

mod access;
mod catalog;
mod cli;
mod cluster;
mod example;
mod execution;
mod functions;
mod generated;
mod hooks;
mod inspect;
mod launcher;
mod manual;
mod metastore;
mod reuse;
mod safety;
mod sandbox;
mod saved_files;
mod scans;
mod scripts;
mod server;
mod stored;
mod stores;
mod terminal;
mod transactions;
