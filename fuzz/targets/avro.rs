#![no_main]

skep_fuzz::program!(AVRO);
