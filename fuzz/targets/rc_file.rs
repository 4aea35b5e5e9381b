#![no_main]

skep_fuzz::program!(RC_FILE);
