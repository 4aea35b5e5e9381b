//! Checks, lineage and unit tests of scripts.
