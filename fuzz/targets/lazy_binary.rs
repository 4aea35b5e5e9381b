#![no_main]

skep_fuzz::program!(LAZY_BINARY);
