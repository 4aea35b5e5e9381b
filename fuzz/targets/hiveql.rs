#![no_main]

skep_fuzz::program!(HIVEQL);

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    match skep_fuzz::hiveql::mutate(&data[..size], seed).filter(|script| script.len() <= max_size) {
        Some(script) => {
            data[..script.len()].copy_from_slice(script.as_bytes());
            script.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});
