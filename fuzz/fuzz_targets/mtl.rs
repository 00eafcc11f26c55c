#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| abtview_fuzz::load_and_build(abtview_fuzz::OBJ, data));
