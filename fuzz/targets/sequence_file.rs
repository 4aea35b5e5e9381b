#![no_main]

skep_fuzz::program!(SEQUENCE_FILE);
